// Captured tables, consumer groups, stateful stages, and the disk.
import {get, repeat} from './api.js';
import {bytes, count, field, fill, h, link, table, whole} from './dom.js';
import {badge, span} from './drawing.js';
import {reconcile} from './reconcile.js';
import {TABLE_HEADS, tableRows, validate} from './tables.js';

const REFRESH_MILLIS = 3000;
const MOST_ROWS = 50;

const limits = ({bytes: size, seconds}) => [seconds && span(seconds), size && bytes(size)].filter(Boolean).join(', at most ');

function groupRows({groups = {}}) {
  return Object.entries(groups).map(([name, group]) => [`${name} ${Object.keys(group.streams).join(' ')}`,
    h('strong', name), whole(group.members), whole(group.waitingRecords),
    Object.entries(group.streams).map(([stream, {offsets, waitingRecords}]) =>
      h('div', `${stream}: ${whole(waitingRecords)} waiting, ${count(offsets.length, 'partition')}`)),
    group.holdsRetention ? 'Waits for it' : 'Does not wait']);
}

function stageRows({stages, flows}) {
  return stages.map(({flow, id, type, records, emitted, counts}) => {
    const {state = 'starting', stageState} = flows[flow] ?? {};
    return [`${flow} ${id}`,
      [h('strong', id), h('div.muted', type)], [flow, ' ', badge(state)], `${whole(records)} in, ${whole(emitted)} out`,
      Object.entries(counts).filter(([, number]) => number).map(([name, number]) => `${name}: ${whole(number)}`).join(', ') || 'None',
      stageState?.bytes ? `${bytes(stageState.bytes)}, about ${whole(stageState.entries)} entries and timers, at sequence ${whole(stageState.snapshotSeq)}` : 'None yet'];
  });
}

function streamRows({streams, retain, nowMillis}) {
  const largest = Math.max(1, ...streams.map(stream => stream.bytes));
  return streams.toSorted((a, b) => b.bytes - a.bytes).map(stream => [stream.name,
    h('a', {href: link('journal', {stream: stream.name})}, stream.name),
    [h('progress', {max: largest, value: stream.bytes, 'aria-hidden': 'true'}), h('div', bytes(stream.bytes))],
    whole(stream.records),
    stream.sinceMillis ? `Up to ${span(Math.max(1, (nowMillis - stream.sinceMillis) / 1000))}` : '–',
    limits(stream.retain) || (retain.bytes ? 'Within the journal’s limit' : 'For ever')]);
}

function disk({journal, retain, unindexedBytes, warnings}) {
  const figures = {'Journal size': bytes(journal.bytes), 'Disk free': bytes(journal.freeBytes), 'Segments': whole(journal.segments), 'Journal’s retention': limits(retain) || 'No limit'};
  return h('div.stack', {'data-key': 'disk'},
    ['disk', 'retention', 'compression', 'errors'].filter(name => warnings[name]).map(name => h('p.notice.warn', warnings[name])),
    h('div.tiles', Object.entries(figures).map(([name, figure]) => h('div', h('div.muted', name), h('div.figure', figure)))),
    h('p.muted', 'The open segment’s records are not compressed yet. The journal also holds the server’s own bookkeeping, so it is larger than its streams.',
      unindexedBytes > 0 && ` ${bytes(unindexedBytes)} are in segments that await their index, and count towards no stream below.`));
}

export function system(main, {parameters, signal, report}) {
  const attempts = new Map();
  const find = h('input', {name: 'find', type: 'search', value: parameters.find, placeholder: 'any name', oninput: narrow});
  const sections = h('div.stack', {onclick: act}, h('p.muted', 'Loading…'));
  let now;

  /** A row is the text that identifies it, and then its cells. */
  function section(title, heads, rows, otherwise, lead) {
    const found = rows.filter(([names]) => names.toLowerCase().includes(find.value.trim().toLowerCase()));
    return h('section.card.stack', {'aria-label': title, 'data-key': title}, h('h2', title), lead,
      found.length ? table('.sheet', heads, h('tbody', found.slice(0, MOST_ROWS).map(([names, ...cells]) =>
        h('tr', {'data-key': names}, cells.map((cell, i) => h('td', {'data-label': heads[i]}, h('div', cell)))))))
        : h('p.muted', rows.length ? 'None matches.' : otherwise),
      found.length > MOST_ROWS && h('p.muted', `And ${whole(found.length - MOST_ROWS)} more. Use Find to see them.`));
  }

  function render() {
    if (now) {
      reconcile(sections,
        section('Captured tables', TABLE_HEADS, tableRows(now, attempts), 'No source captures tables.'),
        section('Consumer groups', ['Group', 'Members', 'Waiting records', 'Streams', 'Retention'], groupRows(now), 'No group or cursor has stored an offset.'),
        section('Stateful stages', ['Stage', 'Flow', 'Records since the start', 'Counts', 'The flow’s last snapshot'], stageRows(now), 'No flow has a stateful stage.'),
        section('Disk and retention', ['Stream', 'On disk', 'Records ever stored', 'Age of the oldest', 'Kept'], streamRows(now), 'No records yet.', disk(now)));
    }
  }

  function narrow() {
    history.replaceState(null, '', link('system', {find: find.value}));
    render();
  }

  async function refresh() {
    try {
      now = await get('system', {}, signal);
      report();
      render();
    } catch (failure) {
      report(failure);
    }
  }

  async function act(event) {
    const key = event.target.closest('button')?.dataset.key;
    if (key && !attempts.get(key)?.isRunning) {
      attempts.set(key, {isRunning: true});
      render();
      attempts.set(key, await validate(...JSON.parse(key)).then(refresh).then(() => ({}), failure => ({failure: failure.message})));
      render();
    }
  }

  fill(main, h('div.stack', h('div.row.toolbar', field('Find', find)), sections));
  repeat(REFRESH_MILLIS, signal, refresh);
}
