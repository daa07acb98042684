// Sources, streams and flows as a graph, with live figures.
import {action, isBusy, outcome} from './actions.js';
import {control, get, pauseAfter, repeat} from './api.js';
import {bytes, clock, count, fill, h, link, patch, time, whole} from './dom.js';
import {rewind} from './rewind.js';

/** Samples that are closer together than this would give a wild rate. */
const SAMPLE_MILLIS = 1000;
const MOST_STREAMS = 25;
const TONES = {running: '.good', paused: '.warn', erasing: '.warn', retrying: '.bad', stuck: '.bad', stopped: '.bad'};
const SVG = 'http://www.w3.org/2000/svg';

/** A member by a name that a user chose, which may be one that every object has, such as "constructor". */
const own = (members, name) => Object.hasOwn(members, name) ? members[name] : undefined;

/** Adds the sums of each metric's series: over all of them, by the first label, and by the first two. */
function indexed(sample) {
  const sums = new Map();
  for (const [, name, labels, value] of sample.metrics.matchAll(/^(\w+)(?:\{(.*)\})? (\S+)$/gm)) {
    const [first, second] = labels?.match(/\w+="(?:[^"\\]|\\.)*"/g) ?? [];
    for (const key of [`${name} `, first && `${name} ${first}`, second && `${name} ${first},${second}`].filter(Boolean)) {
      sums.set(key, (sums.get(key) ?? 0) + Number(value));
    }
  }
  return {...sample, sums};
}

const metric = (sample, name, labels = '') => sample.sums.get(`${name} ${labels}`) ?? 0;

export function overview(main, {server, signal, report}) {
  const page = h('div.stack');
  let now = indexed(server);
  let before = now;
  let edges = [];
  const growth = read => Math.max(0, read(now) - read(before));
  const rate = read => now === before ? 0 : growth(read) * 1000 / (now.millis - before.millis);
  const counted = (name, label) => sample => metric(sample, name, label);
  const speed = figure => now === before ? '…' : `${figure > 0 && figure < 1 ? figure.toFixed(1) : whole(figure)}/s`;
  const perSecond = read => speed(rate(read));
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

  function source({id, type}) {
    const state = own(now.status.sources, id) ?? {state: 'running'};
    const stored = counted('headrace_source_records_total', `source="${id}"`);
    const refusals = metric(now, 'headrace_source_refusals_total', `source="${id}"`);
    const card = h(`section.card${state.reason ? '.stalled' : ''}`, {'aria-label': `Source ${id}`, 'data-id': `source ${id}`},
      h('div.row', h('strong.grow', id), badge(state.state)),
      h('p.muted', [type, own(now.status.listeners, id)].filter(Boolean).join(' on ')),
      h('div', perSecond(stored), refusals > 0 && ` · ${whole(refusals)} refused`),
      notes(state));
    edges.push([`source ${id}`, 'journal', rate(stored)]);
    return card;
  }

  function stream(name) {
    return h('div.row', {'data-id': `stream ${name}`},
      h('a.grow', {href: link('journal', {stream: name}), 'data-key': `stream ${name}`}, name),
      h('span.muted', `${whole(now.status.streams[name])} · ${perSecond(sample => own(sample.status.streams, name) ?? 0)}`));
  }

  async function act(id, verb) {
    await control(id, verb);
    await refresh();
    return verb === 'pause' ? 'Paused.' : 'Resumed.';
  }

  function controls(id, state) {
    const key = `toggle ${id}`;
    const [verb, doing] = state === 'paused' || state === 'stopped' ? ['Resume', 'Resuming…'] : ['Pause', 'Pausing…'];
    const onclick = action(key, doing, () => act(id, verb.toLowerCase()), 'The flow first finishes what it is writing, and gets up to 50 s for that.');
    return [
      h('button', {'data-key': key, 'aria-label': `${verb} ${id}`, 'aria-disabled': String(isBusy(key)), onclick}, verb),
      h('button', {'data-key': `rewind ${id}`, 'aria-label': `Rewind ${id}`, onclick: () => rewind(id, refresh)}, 'Rewind…'),
    ];
  }

  /** The metric counts every attempt. So a flow that is or was stalled is credited with no more than its position has moved. */
  function delivery(id, state, targets) {
    const written = sample => Math.max(0, ...targets.map(each => metric(sample, 'headrace_flow_records_total', `flow="${id}",target="${each.id}"`)));
    const wasStalled = state.reason || own(before.status.flows, id)?.reason;
    return Math.min(rate(written), wasStalled ? rate(sample => own(sample.status.flows, id)?.deliveredSeq ?? 0) : Infinity);
  }

  /** Lag counts the sequences of all streams, so it is shown only for a cluster flow, which has no other figure. */
  function backlog({waitingRecords, oldestWaitingMillis, lag}) {
    return waitingRecords === undefined ? lag !== undefined && `lag ${whole(lag)}`
      : !waitingRecords ? 'none waiting'
      : `${count(waitingRecords, 'record')} waiting since ${clock(now.epochMillis - oldestWaitingMillis)} (${time(oldestWaitingMillis / 1000)})`;
  }

  function flow([id, state], rows) {
    const shape = own(now.flows, id) ?? {reads: [], stages: [], targets: []};
    const delivered = delivery(id, state, shape.targets);
    const failed = metric(now, 'headrace_flow_errors_total', `flow="${id}"`);
    const step = (each, kind) => h(`span.step${kind}`, each.id, each.id !== each.type && h('span.muted', ` ${each.type}`), each.stream && ` → ${each.stream}`);
    const figures = [
      speed(delivered),
      backlog(state),
      state.latencyMillis !== undefined && !state.reason && `latency ${time(state.latencyMillis / 1000)}`,
      state.generation > 1 && `generation ${state.generation}`,
      state.partitions && `${count(state.partitions.length, 'partition')} here`,
    ];
    const card = h(`section.card${state.reason ? '.stalled' : ''}`, {'aria-label': `Flow ${id}`, 'data-id': `flow ${id}`},
      h('div.row', h('strong', id), badge(state.state), h('span.grow'), shape.targets.length > 0 && !state.partitions && h('span.row', controls(id, state.state))),
      outcome(`toggle ${id}`),
      h('div.row.steps', shape.from && h('span.muted', `from ${shape.from}`),
        shape.stages.map(each => ['→', step(each, '')]), shape.targets.length > 0 && '→', shape.targets.map(each => step(each, '.target'))),
      h('div', figures.filter(Boolean).map((figure, index) => [index > 0 && ' · ', figure]), failed > 0 && [' · ', h('a', {href: '#errors', 'data-key': `errors ${id}`}, `${count(failed, 'failure')} since the start`)]),
      notes(state));
    shape.reads.filter(name => rows.has(name)).forEach(name => edges.push([`stream ${name}`, `flow ${id}`, delivered]));
    return card;
  }

  function drawEdges() {
    const svg = page.querySelector('.graph > svg');
    const frame = svg.getBoundingClientRect();
    const boxes = new Map([...page.querySelectorAll('[data-id]')].map(element => [element.dataset.id, element.getBoundingClientRect()]));
    fill(svg, edges.map(([from, to, busy]) => {
      const [a, b] = [boxes.get(from), boxes.get(to)];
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
    const journal = h('div.card.streams', {'data-id': 'journal'}, h('strong.row', 'Journal'), [...rows.values()], !names.length && firstSteps(),
      names.length > MOST_STREAMS && h('div.muted', `and ${whole(names.length - MOST_STREAMS)} smaller ones`));
    const column = (title, cards, otherwise) => h('div.stack', h('h2', title), cards.length ? cards : h('p.card.muted', otherwise));
    edges = [];
    patch(page,
      Object.values(status.warnings).map(text => h('p.notice.warn', text)),
      tiles(status),
      h('div.graph', document.createElementNS(SVG, 'svg'),
        column('Sources', now.sources.map(source), 'The config has no sources.'),
        column('Streams', [journal]),
        column('Flows', Object.entries(status.flows).map(each => flow(each, rows)), 'No flows yet. ‘headrace init’ writes a config that has one.')));
    drawEdges();
  }

  async function refresh() {
    try {
      const next = indexed(await get('overview', {metrics: 'totals'}, signal));
      if (next.status.startedAt !== now.status.startedAt) {
        [before, now] = [next, next];
      } else if (next.millis >= now.millis) {
        [before, now] = [next.millis - now.millis >= SAMPLE_MILLIS ? now : before, next];
      }
      report();
      page.classList.remove('stale');
      render();
    } catch (failure) {
      page.classList.add('stale');
      report(failure);
    }
  }

  fill(main, page);
  render();
  addEventListener('resize', drawEdges, {signal});
  addEventListener('outcome', render, {signal});
  setTimeout(() => repeat(() => pauseAfter(now), signal, refresh), SAMPLE_MILLIS);
}
