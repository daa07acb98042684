// The panel below the graph: a node's charts, or the records on an edge.
import {get, repeat} from './api.js';
import {charts} from './charts.js';
import {count, h, link, problem, table, whole} from './dom.js';
import {reconcile} from './reconcile.js';

const CHART_MILLIS = 5000;

export const nameOf = node => `${node.kind} ${node.name}`;

export const titleOf = ({from, to}) => `Records from ${nameOf(from)} to ${nameOf(to)}`;

/** Fills an element until the signal ends it. */
export function showCharts(body, node, signal) {
  repeat(CHART_MILLIS, signal, async () => {
    const content = await get('charts', {node: node.key}, signal).then(history => charts(node.kind, history), failure => problem(failure.message));
    if (!signal.aborted) {
      reconcile(body, content);
    }
  });
}

async function records({from, to}, signal) {
  const stream = [from, to].find(node => node.kind === 'stream')?.name;
  const {rows, inputs, isStateful} = await (stream
    ? get('stored', {stream, source: from.kind === 'source' ? from.name : ''}, signal)
    : get('passed', {flow: from.flow.id, from: from.key, to: to.key}, signal));
  const origin = stream
    ? `The latest records of stream ${stream}${from.kind === 'source' ? ` from ${from.name}` : ''}, as they are stored.`
    : `The flow’s latest ${count(inputs, 'delivered record')}, run through the stages again with the current config. Nothing is delivered.${isStateful ? ' Stateful stages start empty, read no lookup stream and close their windows at once, so the results can differ from what passed.' : ''}`;
  return [
    h('p.muted', origin),
    rows.length ? table('.passed', ['Sequence', 'Received (UTC)', 'Value'], h('tbody', rows.map(({seq, receivedAt, value}) =>
      h('tr', h('td', h('a', {href: link('journal', {from: seq, seq})}, whole(seq))), h('td', receivedAt.slice(0, 19).replace('T', ' ')), h('td.mono', value)))))
      : h('p', 'None of them takes this edge.'),
  ];
}

/** Fills an element once, since each look runs the flow's stages. */
export async function showRecords(body, edge, signal) {
  const content = await records(edge, signal).catch(failure => problem(failure.message));
  if (!signal.aborted) {
    reconcile(body, content);
  }
}
