// Open error records, grouped by cause. It reads back from the end of the journal until it has met them all.
import {control, get} from './api.js';
import {count, fill, h, link, problem, table, whole} from './dom.js';

/** It stops after this many requests, some ten million records, until it is told to go on. */
const MOST_STEPS = 40;

export function errors(main, {server, signal}) {
  const outcome = h('div', {role: 'status', tabindex: -1});
  const list = h('div.stack');
  const inCluster = Object.keys(server.status.flows).filter(id => server.status.flows[id].partitions);
  let causes;
  let unseen;
  let page;

  async function redrive(flow) {
    try {
      const {redriven} = await control(flow, 'redrive');
      fill(outcome, h('p.notice.good', `${count(redriven, 'record')} sent back to ${flow}. Any that fail again will show here as new.`)).focus();
      start(await get('overview', {}, signal));
    } catch (failure) {
      fill(outcome, problem(failure.message));
    }
  }

  function owner(id, own) {
    const rows = own.sort((a, b) => b.count - a.count).map(cause => h('tr',
      h('td', whole(cause.count)), h('td', cause.stage), h('td', h('code', cause.code)), h('td', cause.message),
      h('td.mono', h('a', {href: link('journal', {stream: `errors.${id}`, from: cause.seq, seq: cause.seq}), 'data-key': cause.seq}, cause.seq))));
    return h('section.card', {'aria-label': `Errors of ${id}`},
      h('div.row', h('h2.grow', id),
        id in server.flows ? h('button', {'data-key': `redrive ${id}`, onclick: () => redrive(id)}, `Redrive all of ${id}`) : h('span.muted', 'Only a flow’s errors can be redriven. Correct these and send them again.')),
      table('.causes', ['Records', 'At', 'Code', 'Latest message', 'Latest'], h('tbody', rows)));
  }

  function render(isDone, isSearching) {
    const owners = Map.groupBy(causes.values(), cause => cause.owner);
    fill(list, [...owners].map(([id, own]) => owner(id, own)),
      isDone ? !owners.size && h('p.card.muted', 'No open error records.')
        : h('p.row.muted', `Searched back to sequence ${whole(page.first)}.`, !isSearching && h('button', {onclick: search}, 'Search further')));
  }

  async function search() {
    try {
      for (let step = 1, isDone = false; step <= MOST_STEPS && !isDone; step++) {
        page = await get('errors', {before: page.first}, signal);
        for (const cause of page.causes) {
          const key = JSON.stringify([cause.owner, cause.stage, cause.code]);
          causes.set(key, {...cause, ...causes.get(key), count: cause.count + (causes.get(key)?.count ?? 0)});
        }
        unseen -= page.seen;
        isDone = unseen <= 0 || page.first <= page.oldest;
        render(isDone, step < MOST_STEPS);
      }
    } catch (failure) {
      fill(outcome, !signal.aborted && problem(failure.message));
    }
  }

  function start({status}) {
    causes = new Map();
    unseen = Object.entries(status.streams).reduce((sum, [name, total]) => sum + (name.startsWith('errors.') ? total : 0), 0);
    page = {first: status.journal.durableSeq + 1};
    search();
  }

  fill(main, h('div.stack', h('h2', 'Open error records, by cause'), outcome, list,
    inCluster.length > 0 && h('p.notice', `The errors of cluster flows (${inCluster.join(', ')}) are in their error topics, and not here.`)));
  start(server);
}
