// Sources, streams and flows as a graph, with live figures.
import {control, get, repeat} from './api.js';
import {bytes, count, fill, h, link, time, whole} from './dom.js';
import {rewind} from './rewind.js';

const REFRESH_MILLIS = 2000;
const MOST_STREAMS = 25;
const TONES = {running: '.good', paused: '.warn', erasing: '.warn', retrying: '.bad', stuck: '.bad', stopped: '.bad'};
const SVG = 'http://www.w3.org/2000/svg';

/** The sum of a metric's series that have this label. */
function metric(server, name, label = '') {
  return server.metrics.split('\n')
    .filter(line => (line.startsWith(`${name} `) || line.startsWith(`${name}{`)) && line.includes(label))
    .reduce((sum, line) => sum + Number(line.slice(line.lastIndexOf(' '))), 0);
}

export function overview(main, {server, signal, report}) {
  let now = server;
  let before = server;
  let edges = [];
  const refused = h('p.notice.bad', {role: 'alert', hidden: true});
  const growth = read => Math.max(0, read(now) - read(before));
  const rate = read => now === before ? 0 : growth(read) * 1000 / (now.millis - before.millis);
  const counted = (name, label) => sample => metric(sample, name, label);
  const perSecond = read => now === before ? '…' : `${whole(rate(read))}/s`;
  const badge = state => h(`span.badge${TONES[state] ?? ''}`, state);
  const notes = state => [state.reason && h('p.notice.bad', state.reason), state.warning && h('p.notice.warn', state.warning)];

  function tiles({journal}) {
    const syncs = growth(counted('headrace_journal_syncs_total'));
    const figures = {
      'Records a second': now === before ? '…' : whole(rate(sample => sample.status.journal.durableSeq)),
      'Time for a sync': syncs ? time(growth(counted('headrace_journal_sync_seconds_total')) / syncs) : '–',
      'Last sequence': whole(journal.durableSeq),
      'Journal size': bytes(journal.bytes),
      'Disk free': bytes(journal.freeBytes),
    };
    return h('div.tiles', Object.entries(figures).map(([name, figure]) => h('div.card', h('div.muted', name), h('div.figure', figure))));
  }

  function source({id, type}, journal) {
    const state = now.status.sources[id] ?? {state: 'running'};
    const stored = counted('headrace_source_records_total', `source="${id}"`);
    const refusals = metric(now, 'headrace_source_refusals_total', `source="${id}"`);
    const card = h(`section.card${state.reason ? '.stalled' : ''}`, {'aria-label': `Source ${id}`},
      h('div.row', h('strong.grow', id), badge(state.state)),
      h('p.muted', [type, now.status.listeners[id]].filter(Boolean).join(' on ')),
      h('div', perSecond(stored), refusals > 0 && ` · ${whole(refusals)} refused`),
      notes(state));
    edges.push([card, journal, rate(stored)]);
    return card;
  }

  function stream(name) {
    return h('div.row',
      h('a.grow', {href: link('journal', {stream: name}), 'data-key': `stream ${name}`}, name),
      h('span.muted', `${whole(now.status.streams[name])} · ${perSecond(sample => sample.status.streams[name] ?? 0)}`));
  }

  async function act(id, action) {
    try {
      await control(id, action);
      refused.hidden = true;
      await refresh();
    } catch (failure) {
      fill(refused, failure.message).hidden = false;
    }
  }

  function controls(id, state) {
    const action = state === 'paused' || state === 'stopped' ? 'Resume' : 'Pause';
    return [
      h('button', {'data-key': `toggle ${id}`, 'aria-label': `${action} ${id}`, onclick: () => act(id, action.toLowerCase())}, action),
      h('button', {'data-key': `rewind ${id}`, 'aria-label': `Rewind ${id}`, onclick: () => rewind(id)}, 'Rewind…'),
    ];
  }

  function flow([id, state], rows) {
    const shape = now.flows[id] ?? {reads: [], stages: [], targets: []};
    const written = sample => Math.max(0, ...shape.targets.map(each => metric(sample, 'headrace_flow_records_total', `flow="${id}",target="${each.id}"`)));
    const failed = metric(now, 'headrace_flow_errors_total', `flow="${id}"`);
    const step = (each, kind) => h(`span.step${kind}`, each.id, each.id !== each.type && h('span.muted', ` ${each.type}`), each.stream && ` → ${each.stream}`);
    const figures = [
      perSecond(written),
      state.lag !== undefined && `lag ${whole(state.lag)}`,
      state.latencyMillis !== undefined && `latency ${time(state.latencyMillis / 1000)}`,
      state.waitingRecords > 0 && `${count(state.waitingRecords, 'record')} waiting for ${time(state.oldestWaitingMillis / 1000)}`,
      state.generation > 1 && `generation ${state.generation}`,
      state.partitions && `${count(state.partitions.length, 'partition')} here`,
    ];
    const card = h(`section.card${state.reason ? '.stalled' : ''}`, {'aria-label': `Flow ${id}`},
      h('div.row', h('strong', id), badge(state.state), h('span.grow'), shape.targets.length > 0 && !state.partitions && controls(id, state.state)),
      h('div.row.steps', shape.from && h('span.muted', `from ${shape.from}`),
        shape.stages.map(each => ['→', step(each, '')]), shape.targets.length > 0 && '→', shape.targets.map(each => step(each, '.target'))),
      h('div', figures.filter(Boolean).join(' · '), failed > 0 && [' · ', h('a', {href: '#errors', 'data-key': `errors ${id}`}, `${count(failed, 'failure')} since the start`)]),
      notes(state));
    shape.reads.filter(name => rows.has(name)).forEach(name => edges.push([rows.get(name), card, rate(written)]));
    return card;
  }

  function drawEdges() {
    const svg = main.querySelector('.graph > svg');
    const frame = svg.getBoundingClientRect();
    fill(svg, edges.map(([from, to, busy]) => {
      const [a, b] = [from, to].map(element => element.getBoundingClientRect());
      const [x1, x2] = [a.right - frame.left, b.left - frame.left];
      const [y1, y2] = [a, b].map(box => box.top + Math.min(box.height / 2, 20) - frame.top);
      const path = document.createElementNS(SVG, 'path');
      path.setAttribute('d', `M${x1} ${y1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`);
      path.classList.toggle('busy', busy > 0);
      return path;
    }));
  }

  function firstSteps() {
    const http = now.sources.find(each => each.type === 'http');
    return h('div', h('p.muted', 'No records yet.'),
      http && ['Send one:', h('pre', `curl -d '{"id":1}' ${now.status.listeners[http.id]}/v1/records/orders`)]);
  }

  function render() {
    const {status} = now;
    const names = Object.keys(status.streams).filter(name => !name.startsWith('_')).sort((a, b) => status.streams[b] - status.streams[a]);
    const rows = new Map(names.slice(0, MOST_STREAMS).sort().map(name => [name, stream(name)]));
    const journal = h('div.card.streams', h('strong.row', 'Journal'), [...rows.values()], !names.length && firstSteps(),
      names.length > MOST_STREAMS && h('div.muted', `and ${whole(names.length - MOST_STREAMS)} smaller ones`));
    const column = (title, cards, otherwise) => h('div.stack', h('h2', title), cards.length ? cards : h('p.card.muted', otherwise));
    edges = [];
    fill(main, h('div.stack', refused,
      Object.values(status.warnings).map(text => h('p.notice.warn', text)),
      tiles(status),
      h('div.graph', document.createElementNS(SVG, 'svg'),
        column('Sources', now.sources.map(each => source(each, journal)), 'The config has no sources.'),
        column('Streams', [journal]),
        column('Flows', Object.entries(status.flows).map(each => flow(each, rows)), 'No flows yet. ‘headrace init’ writes a config that has one.'))));
    drawEdges();
  }

  async function refresh() {
    try {
      const next = await get('overview', {}, signal);
      // A sample that follows the last too closely would give a wild rate.
      [before, now] = [next.millis - now.millis > REFRESH_MILLIS / 2 ? now : before, next];
      report();
      if (!signal.aborted && !document.querySelector('dialog') && getSelection().isCollapsed) {
        render();
      }
    } catch (failure) {
      report(failure);
    }
  }

  render();
  addEventListener('resize', drawEdges, {signal});
  setTimeout(() => repeat(REFRESH_MILLIS, signal, refresh), REFRESH_MILLIS / 2);
}
