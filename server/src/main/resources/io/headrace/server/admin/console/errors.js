// Open error records, grouped by cause. It reads back from the end of the journal until it has met them all, and then reads only what is new.
import {action, hasOutcome, isBusy, outcome} from './actions.js';
import {control, get, pauseAfter, repeat} from './api.js';
import {count, fill, h, link, patch, table, whole} from './dom.js';

/** It stops after this many requests, some ten million records, until it is told to go on. */
const MOST_STEPS = 40;

const total = ({streams}, prefix) => Object.entries(streams).reduce((sum, [name, records]) => sum + (name.startsWith(prefix) ? records : 0), 0);

/** It changes when error records may have been closed: by a redrive, a rewind or a new config. */
const closings = ({status, flows}) => JSON.stringify([status.journal.id, total(status, '_redrive.'),
  Object.entries(status.flows).map(([id, flow]) => [id, flow.generation, flows[id]?.targets])]);

export function errors(main, {server, signal, report}) {
  const list = h('div.stack');
  let now = server;
  let found;
  let isSearching = false;
  let work = Promise.resolve();

  /** One step at a time, so that no stretch is counted twice. */
  const queue = step => work = work.then(step).then(() => report(), report);

  async function redrive(flow) {
    const {redriven} = await control(flow, 'redrive');
    await queue(refresh);
    const {state} = now.status.flows[flow] ?? {};
    return !redriven ? `${flow} had no open error records left to send back.`
      : `${count(redriven, 'record')} sent back to ${flow}. ${state === 'running' ? '' : `The flow is ${state}, so they wait. `}Any that fail again show here.`;
  }

  function owner(id, own) {
    const key = `redrive ${id}`;
    const rows = own.sort((a, b) => b.count - a.count).map(cause => h('tr', {'data-id': `${cause.stage} ${cause.code}`},
      h('td', whole(cause.count)), h('td', cause.stage), h('td', h('code', cause.code)), h('td', cause.message),
      h('td.mono', h('a', {href: link('journal', {stream: `errors.${id}`, from: cause.seq, seq: cause.seq})}, cause.seq))));
    return h('section.card', {'aria-label': `Errors of ${id}`, 'data-id': id},
      h('div.row', h('h2.grow', id), Object.hasOwn(now.flows, id)
        ? h('button', {'data-key': key, 'aria-disabled': String(isBusy(key)), onclick: action(key, 'Sending them back…', () => redrive(id))}, `Redrive all of ${id}`)
        : h('span.muted', 'Only a flow’s errors can be redriven. Correct these and send them again.')),
      outcome(key),
      rows.length ? table('.causes', ['Records', 'At', 'Code', 'Latest message', 'Latest'], h('tbody', rows))
        : found.isWhole && h('p.muted', 'No open error records.'));
  }

  function render() {
    if (!found) {
      return;
    }
    const owners = Map.groupBy(found.causes.values(), cause => cause.owner);
    const ids = [...new Set([...owners.keys(), ...Object.keys(now.flows).filter(id => hasOutcome(`redrive ${id}`))])].sort();
    patch(list, ids.map(id => owner(id, owners.get(id) ?? [])),
      found.isWhole ? !ids.length && h('p.card.muted', 'No open error records.')
        : h('p.row.muted', `Searched back to sequence ${whole(found.first)}.`, !isSearching && h('button', {onclick: () => queue(() => searchBack(found))}, 'Search further')));
  }

  function add(tally, page) {
    for (const cause of page.causes) {
      const key = JSON.stringify([cause.owner, cause.stage, cause.code]);
      const known = tally.causes.get(key) ?? {seq: 0, count: 0};
      tally.causes.set(key, {...(known.seq > cause.seq ? known : cause), count: known.count + cause.count});
      tally.earliest = Math.min(tally.earliest, cause.firstSeq);
    }
  }

  async function searchBack(tally) {
    try {
      for (let step = 1; step <= MOST_STEPS && !tally.isWhole; step++) {
        const page = await get('errors', {before: tally.first}, signal);
        add(tally, page);
        tally.first = page.first;
        tally.unseen -= page.seen;
        tally.isWhole = tally.unseen <= 0 || page.first <= page.oldest;
        [found, isSearching] = [tally, true];
        render();
      }
    } finally {
      isSearching = false;
      render();
    }
  }

  async function update() {
    const {durableSeq, firstSeq} = now.status.journal;
    const errorRecords = total(now.status, 'errors.');
    if (found?.closings !== closings(now) || firstSeq > found.earliest) {
      return searchBack({causes: new Map(), closings: closings(now), earliest: Infinity, first: durableSeq + 1, last: durableSeq,
        unseen: errorRecords, errorRecords, durableSeq, hasGrown: true});
    }
    // The totals and the last sequence are not read at one instant, so a stretch is passed over only after two quiet samples.
    const hasGrown = errorRecords !== found.errorRecords;
    if (hasGrown || found.hasGrown) {
      while (found.last < durableSeq) {
        const page = await get('errors', {after: found.last, before: durableSeq + 1}, signal);
        add(found, page);
        found.last = Math.max(found.last + 1, page.last);
      }
    }
    Object.assign(found, {last: Math.max(found.last, found.durableSeq), errorRecords, durableSeq, hasGrown});
    render();
  }

  async function refresh() {
    now = await get('overview', {metrics: 'none'}, signal);
    await update();
  }

  const inCluster = Object.keys(server.status.flows).filter(id => server.status.flows[id].partitions);
  fill(main, h('div.stack', h('h2', 'Open error records, by cause'), list,
    inCluster.length > 0 && h('p.notice', `The errors of cluster flows (${inCluster.join(', ')}) are in their error topics, and not here.`)));
  addEventListener('outcome', render, {signal});
  repeat(() => pauseAfter(now), signal, () => queue(found || now !== server ? refresh : update));
}
