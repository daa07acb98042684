// The journal browser. Each request reads a bounded stretch, so a search goes on in steps and can be left at any time.
import {get, repeat} from './api.js';
import {count, field, fill, h, link, problem, table, whole} from './dom.js';
import {openRecord} from './record.js';

const PAGE = 50;
const FOLLOW_MILLIS = 1000;

/** A search stops after this many requests, a few million records, until it is told to go on. */
const MOST_STEPS = 100;

export function journal(main, {server, parameters, signal, report}) {
  const streams = h('datalist', {id: 'streams'}, Object.keys(server.status.streams).map(name => h('option', {value: name})));
  const stream = h('input', {name: 'stream', list: 'streams', value: parameters.stream, placeholder: 'all', size: 16});
  const from = h('input', {name: 'from', value: parameters.from, placeholder: 'sequence, time or 15m', size: 22});
  const where = h('input.mono', {name: 'where', value: parameters.where, placeholder: "record:value('/total') > 100", spellcheck: 'false'});
  const follow = h('button', {type: 'button', 'aria-pressed': 'false', onclick: toggleFollowing}, 'Follow live');
  const newer = h('button', {onclick: () => search({from: range.last + 1})}, 'Newer');
  const older = h('button', {onclick: () => range.first > range.oldest && search({before: range.first})}, 'Older');
  const body = h('tbody', {onkeydown: moveFocus});
  const summary = h('span.muted.grow', {role: 'status'});
  const mistake = h('div');
  const panel = h('aside.card', {hidden: true, 'aria-label': 'Record'});
  let filter = {stream: parameters.stream, where: parameters.where};
  let chosen = parameters.seq;
  let rows = [];
  let range = {first: 0, last: 0, oldest: 0};
  let task = new AbortController();

  function begin(following) {
    task.abort();
    task = new AbortController();
    follow.ariaPressed = following;
    fill(mistake);
    return AbortSignal.any([signal, task.signal]);
  }

  function remember() {
    history.replaceState(null, '', link('journal', {...filter, from: from.value, seq: chosen}));
  }

  function choose(seq) {
    chosen = seq;
    remember();
    render();
    if (seq) {
      openRecord(panel, seq, server, () => {
        choose();
        body.querySelector(`[data-key="${seq}"]`)?.focus();
      });
    }
    panel.hidden = !seq;
  }

  function render() {
    fill(body, rows.map(row => h('tr', {onclick: event => { event.preventDefault(); choose(row.seq); }},
      h('td.mono', h('a', {href: link('journal', {...filter, seq: row.seq}), 'data-key': row.seq, 'aria-current': String(row.seq) === String(chosen) && 'true'}, row.seq)),
      h('td.mono.muted', row.receivedAt.slice(0, 19).replace('T', ' ')),
      h('td', {title: row.stream}, row.stream),
      h('td.mono', row.mark && [h(`span.badge${row.stream.startsWith('errors.') ? '.bad' : ''}`, row.mark), ' '], row.value))));
  }

  function describe(more) {
    fill(summary, range.last < range.first || !range.last ? 'No records here.'
      : `${count(rows.length, 'record')} in sequences ${whole(range.first)} to ${whole(range.last)}.`, more);
  }

  /** Fills a page, forward from a position or back from before a sequence. */
  async function search(start, until = begin(false)) {
    const isForward = 'from' in start;
    let found = [];
    let failure = '';
    try {
      for (let step = 0, next = start; step < MOST_STEPS; step++) {
        const page = await get('records', {...filter, ...next, limit: PAGE - found.length}, until);
        found = [...found, ...page.rows].sort((a, b) => b.seq - a.seq);
        failure ||= page.failure;
        range = {...page, first: step && isForward ? range.first : page.first, last: step && !isForward ? range.last : page.last};
        rows = isForward ? found.toReversed() : found;
        const isDone = found.length === PAGE || (isForward ? page.last >= page.newest : page.first <= page.oldest);
        render();
        describe(isDone ? '' : step + 1 < MOST_STEPS ? ' Searching…' : ` Press ${isForward ? 'Newer' : 'Older'} to search on.`);
        fill(mistake, failure && h('p.notice.warn', `Records for which the filter fails are left out. ${failure}`));
        older.ariaDisabled = range.first <= range.oldest;
        if (isDone) {
          break;
        }
        next = isForward ? {from: page.last + 1} : {before: page.first};
      }
    } catch (refusal) {
      fill(mistake, !until.aborted && problem(refusal.message));
    }
  }

  async function toggleFollowing() {
    const until = begin(follow.ariaPressed !== 'true');
    if (follow.ariaPressed !== 'true') {
      return;
    }
    from.value = '';
    await search({}, until);
    repeat(FOLLOW_MILLIS, until, async () => {
      try {
        const page = await get('records', {...filter, after: range.last, limit: PAGE}, until);
        const hasGap = page.first > range.last + 1;
        const all = [...page.rows.toReversed(), ...(hasGap ? [] : rows)];
        rows = all.slice(0, PAGE);
        range = {...page, first: all.length > PAGE ? rows.at(-1).seq : hasGap ? page.first : range.first};
        report();
        if (page.rows.length || hasGap) {
          render();
        }
        describe(hasGap ? ' More arrive than are shown.' : '');
      } catch (failure) {
        report(until.aborted ? undefined : failure);
      }
    });
  }

  function moveFocus(event) {
    const row = event.target.closest('tr');
    const next = {ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling}[event.key];
    if (next) {
      event.preventDefault();
      next.querySelector('a').focus();
    }
  }

  function apply(event) {
    event?.preventDefault();
    filter = {stream: stream.value.trim(), where: where.value.trim()};
    remember();
    search(from.value.trim() ? {from: from.value.trim()} : {});
  }

  fill(main, h('div.stack',
    h('form.row.filters', {onsubmit: apply}, field('Stream', stream), streams, field('Jump to', from), field('Filter', where, '.grow'), h('button.primary', 'Show'), follow),
    mistake,
    h('div.row', summary, newer, older),
    h('div.split', h('div.card.records', table('', ['Sequence', 'Received (UTC)', 'Stream', 'Value'], body)), panel)));
  apply();
  choose(chosen);
}
