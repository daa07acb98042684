// Draws a placed graph with its figures.
import {count, whole} from './dom.js';
import {percent, perSecond, s, span, toneOf} from './drawing.js';
import {nameOf, titleOf} from './inspector.js';

const clip = (text, most) => text.length > most ? `${text.slice(0, most - 1)}…` : text;
const capital = text => text[0].toUpperCase() + text.slice(1);

/** The step that has taken the most time lately. */
function slowestOf(flow, read) {
  const busy = key => read(key).busy ?? 0;
  return Object.keys(flow.steps).filter(key => busy(key) > 0 && read(key).rate > 0).sort((a, b) => busy(b) - busy(a))[0];
}

const costOf = ({busy, rate}) => rate > 0 && busy > 0 && span(busy / rate);

/** The server counts the waiting records only for a flow that is not running. */
const waitingIn = ({state, latencyMillis, waitingRecords, oldestWaitingMillis}) => state === 'running'
  ? latencyMillis > 0 && `latency ${span(latencyMillis / 1000)}`
  : waitingRecords > 0 && `${whole(waitingRecords)} waiting for ${span(oldestWaitingMillis / 1000)}`;

/** A node's figures in words, for the panel and for screen readers. */
export function summary(node, read) {
  if (node.flow?.isCluster) {
    return 'The steps of a cluster flow are not counted.';
  }
  const figures = read(node.key);
  return [
    node.type,
    perSecond(figures.rate),
    `${count(figures.records, 'record')}${node.kind === 'stream' ? '' : ' since the start'}`,
    node.kind === 'stage' && `${whole(figures.emitted)} passed on`,
    figures.errors > 0 && count(figures.errors, node.kind === 'source' ? 'refusal' : 'error'),
    costOf(figures) && `${costOf(figures)} a record`,
    figures.busy > 0 && `busy ${percent(figures.busy)}`,
    node.kind === 'flow' && waitingIn(node.flow.status),
  ].filter(Boolean).join(' · ');
}

/** `read` gives a node's figures by its key, and `chosen` is the id of the node or edge that the panel shows. */
export function picture({bands, nodes, edges, width, height}, read, chosen) {
  const slowest = new Map(bands.map(({flow}) => [flow.id, slowestOf(flow, read)]));
  const control = (id, label) => ({'data-key': id, tabindex: 0, role: 'button', 'aria-label': label, 'aria-pressed': id === chosen});

  function band(node) {
    const {id, name, flow, x, y, input} = node;
    const step = slowest.get(name);
    const notes = [
      waitingIn(flow.status),
      step && `slowest: ${clip(step.split('/')[2], 20)}, ${costOf(read(step))} a record`,
      flow.moreStreams > 0 && `reads ${count(flow.moreStreams, 'more stream')}`,
      flow.isCluster && 'cluster flow, not counted',
    ];
    return s(`g.band${flow.status.reason ? '.stalled' : ''}`, control(id, `Flow ${name}`),
      s('rect', {x, y, width: node.width, height: node.height, rx: 8}),
      s('text', {x: x + 12, y: y + 21},
        s('tspan.name', {}, clip(name, 28)), s(`tspan${toneOf(flow.status.state)}`, {dx: 10}, flow.status.state),
        s('tspan.note', {dx: 10}, notes.filter(Boolean).join(' · '))),
      s('circle', {cx: input.x + 4, cy: input.y + 4, r: 4}));
  }

  function box(node) {
    const {id, key, kind, name, type, flow, status, x, y} = node;
    const figures = read(key);
    const isSlowest = slowest.get(flow?.id) === key;
    const trouble = status?.reason ? status.state : figures.errors > 0 && count(figures.errors, kind === 'source' ? 'refusal' : 'error');
    return s(`g.node.is-${kind}${isSlowest ? '.slowest' : ''}${status?.reason ? '.stalled' : ''}`,
      {...control(id, capital(nameOf(node))), transform: `translate(${x} ${y})`},
      s('title', {}, `${name}: ${summary(node, read)}`),
      s('rect', {width: node.width, height: node.height, rx: kind === 'lane' || kind === 'stream' ? 18 : 6}),
      s('text.name', {x: 11, y: 18}, clip(name, 15)),
      s('text.note', {x: 11, y: 33}, clip(type ? `${type} ${kind}` : kind, 21)),
      s('text.rate', {x: 11, y: 49}, flow?.isCluster ? '–' : perSecond(figures.rate)),
      s(`text.note${trouble ? '.bad' : ''}`, {x: node.width - 9, y: 49, 'text-anchor': 'end'}, clip(trouble || costOf(figures) || '', 12)));
  }

  function line(edge) {
    const isBusy = read(edge.from.key).rate > 0 && read(edge.to.key).rate > 0 || edge.from.kind === 'flow' && read(edge.to.key).rate > 0;
    return s(`g.edge${isBusy ? '.busy' : ''}`, control(edge.id, titleOf(edge)),
      s('title', {}, titleOf(edge)), s('path.reach', {d: edge.path}), s('path', {d: edge.path}));
  }

  // In this order the Tab key follows the records: each node comes after the edges that lead to it.
  const into = node => edges.filter(edge => edge.to.id === node.id).map(line);
  const withEdges = node => [into(node), box(node)];
  const owner = node => node.flow ?? edges.find(edge => edge.to === node)?.from.flow;
  return s('svg', {width, height, viewBox: `0 0 ${width} ${height}`, role: 'group', 'aria-label': 'The running system'},
    nodes.filter(node => !owner(node)).map(withEdges),
    bands.map(each => [band(each), into(each), nodes.filter(node => owner(node) === each.flow).map(withEdges)]));
}
