// Places the graph's nodes and edges. It measures nothing, so an update costs no extra layout of the page.

export const NODE = {width: 148, height: 58};
const COLUMN = NODE.width + 36;
const ROW = NODE.height + 16;
const HEADING = 34;
const BAND_X = 2 * COLUMN;
const STEPS_X = BAND_X + 44;
const LEAST_BAND = 640;
const MARGIN = 4;

const middle = node => node.y + node.height / 2;

/** A curve from one node to another. One that skips a column runs between the rows. */
function path(from, to) {
  const [x1, y1, x2, y2] = [from.x + from.width, middle(from), to.x, middle(to)];
  const bend = (ax, ay, bx, by) => `C${(ax + bx) / 2} ${ay} ${(ax + bx) / 2} ${by} ${bx} ${by}`;
  if (x2 - x1 < COLUMN) {
    return `M${x1} ${y1}${bend(x1, y1, x2, y2)}`;
  }
  const y = y2 > y1 ? y2 - ROW / 2 : y2 + ROW / 2;
  return `M${x1} ${y1}${bend(x1, y1, x1 + 30, y)}H${x2 - 30}${bend(x2 - 30, y, x2, y2)}`;
}

/** A flow's steps, each to the right of all that feed it. A stream that it writes is drawn again behind its target. */
function placeFlow(flow, top, figures) {
  const input = {id: `flow/${flow.id}`, x: BAND_X + 6, y: top + HEADING + NODE.height / 2 - 4, width: 8, height: 8, column: -1, row: 0};
  const placed = new Map([[input.id, input]]);
  const links = [...flow.edges];
  const freeRows = [];
  const place = (id, node) => {
    const feeders = links.filter(([, to]) => to === id).map(([from]) => placed.get(from)).filter(Boolean);
    const column = Math.max(-1, ...feeders.map(each => each.column)) + 1;
    const row = Math.max(freeRows[column] ?? 0, feeders.length ? Math.min(...feeders.map(each => each.row)) : 0);
    freeRows[column] = row + 1;
    placed.set(id, {...node, ...NODE, id, column, row, x: STEPS_X + column * COLUMN, y: top + HEADING + row * ROW});
  };
  for (const [key, step] of Object.entries(flow.steps)) {
    const [kind, , name] = key.split('/');
    place(key, {key, kind, name, type: step.type, flow});
    if (`stream/${step.stream}` in figures) {
      links.push([key, `written/${key}`]);
      place(`written/${key}`, {key: `stream/${step.stream}`, kind: 'stream', name: step.stream});
    }
  }
  const band = {
    id: input.id, key: input.id, kind: 'flow', name: flow.id, flow, input, x: BAND_X, y: top,
    width: STEPS_X - BAND_X + freeRows.length * COLUMN - 20, height: HEADING + Math.max(1, ...freeRows.filter(Boolean)) * ROW,
  };
  Object.assign(input, {key: input.id, kind: 'flow', name: flow.id, flow});
  return {band, nodes: [...placed.values()].slice(1), edges: links.map(([from, to]) => ({from: placed.get(from), to: placed.get(to)}))};
}

/** Stacks nodes in a column, each as near as it can be to the height that it wants. */
function stack(nodes, x) {
  let free = MARGIN + HEADING;
  return nodes.toSorted((a, b) => (a.wanted ?? 1e9) - (b.wanted ?? 1e9)).map(node => {
    const y = Math.max(free, node.wanted ?? 0);
    free = y + ROW;
    return {...node, ...NODE, id: node.key, x, y};
  });
}

export function layout({sources, streams, flows, figures}) {
  let top = MARGIN;
  const parts = flows.map(flow => {
    const part = placeFlow(flow, top, figures);
    top += part.band.height + 12;
    return part;
  });
  const bands = parts.map(part => part.band);
  const readers = name => bands.filter(band => band.flow.reads.includes(name));
  const streamNodes = stack(streams.map(({name, sources: writers}) =>
    ({key: `stream/${name}`, kind: 'stream', name, writers, wanted: readers(name).map(band => band.y + HEADING)[0]})), MARGIN + COLUMN);
  const written = id => streamNodes.filter(node => node.writers.includes(id));
  const sourceNodes = stack(sources.map(({id, type, status}) =>
    ({key: `source/${id}`, kind: 'source', name: id, type, status, wanted: written(id)[0]?.y})), MARGIN);
  const edges = [
    ...sourceNodes.flatMap(from => written(from.name).map(to => ({from, to}))),
    ...streamNodes.flatMap(from => readers(from.name).map(band => ({from, to: band.input}))),
    ...parts.flatMap(part => part.edges),
  ].map(edge => ({...edge, id: `${edge.from.id}>${edge.to.id}`, path: path(edge.from, edge.to)}));
  const widest = Math.max(LEAST_BAND, ...bands.map(band => band.width));
  bands.forEach(band => Object.assign(band, {width: widest}));
  const nodes = [...sourceNodes, ...streamNodes, ...parts.flatMap(part => part.nodes)];
  const all = [...bands, ...nodes];
  return {
    bands, nodes, edges,
    width: Math.max(0, ...all.map(each => each.x + each.width)) + MARGIN,
    height: Math.max(0, ...all.map(each => each.y + each.height)) + MARGIN,
  };
}
