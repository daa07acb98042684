// The journal browser. Each request reads a bounded stretch, so a search goes on in steps and can be left at any time.
import {get, repeat} from './api.js';
import {count, field, fill, h, link, patch, position, problem, table, whole} from './dom.js';
import {openRecord} from './record.js';

const PAGE = 50;
const FOLLOW_MILLIS = 1000;

/** A search stops after this many requests, a few million records, until it is told to go on. */
const MOST_STEPS = 100;

/** Following searches at most this many stretches a second, and names what it leaves out. */
const MOST_FOLLOW_STEPS = 5;

export function journal(main, {server, parameters, signal, report}) {
  const streams = h('datalist', {id: 'streams'}, Object.keys(server.status.streams).map(name => h('option', {value: name})));
  const stream = h('input', {name: 'stream', list: 'streams', value: parameters.stream, placeholder: 'all', size: 16});
  const from = h('input', {name: 'from', value: parameters.from, placeholder: 'sequence, time or 15m', size: 22});
  const where = h('input.mono', {name: 'where', value: parameters.where, placeholder: "record:value('/total') > 100", spellcheck: 'false'});
  const follow = h('button', {type: 'button', 'aria-pressed': 'false', onclick: () => apply(!isFollowing)}, 'Follow live');
  const newer = h('button', {onclick: () => turn({after: range.last})}, 'Newer');
  const older = h('button', {onclick: () => range.first > range.oldest && turn({before: range.first})}, 'Older');
  const body = h('tbody', {onkeydown: moveFocus});
  const summary = h('span.muted.grow', {role: 'status'});
  const mistake = h('div');
  const leftOut = h('div', {role: 'status'});
  const panel = h('aside.card', {hidden: true, 'aria-label': 'Record'});
  let filter = {stream: parameters.stream ?? '', where: parameters.where ?? ''};
  /** Where the page starts: from a position, after or before a sequence, or else at the end. */
  let place = Object.fromEntries(['from', 'after', 'before'].filter(key => parameters[key]).slice(0, 1).map(key => [key, parameters[key]]));
  let isFollowing = false;
  let chosen = parameters.seq;
  let rows = [];
  let range = {first: 0, last: 0, oldest: 0};
  let task = new AbortController();

  function begin(following) {
    task.abort();
    task = new AbortController();
    follow.ariaPressed = isFollowing = following;
    fill(mistake);
    fill(leftOut);
    remember();
    return AbortSignal.any([signal, task.signal]);
  }

  function remember() {
    history.replaceState(null, '', link('journal', {...filter, ...place, follow: isFollowing, seq: chosen}));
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
    patch(body, rows.map(row => h(place.from && row === rows.at(-1) ? 'tr.sought' : 'tr', {'data-id': row.seq, onclick: event => { event.preventDefault(); choose(row.seq); }},
      h('td.mono', h('a', {href: link('journal', {...filter, ...place, seq: row.seq}), 'data-key': row.seq, 'aria-current': String(row.seq) === String(chosen) && 'true'}, row.seq)),
      h('td.mono.muted', row.receivedAt.slice(0, 19).replace('T', ' ')),
      h('td', {title: row.stream}, row.stream),
      h('td.mono', row.mark && [h(`span.badge${row.stream.startsWith('errors.') ? '.bad' : ''}`, row.mark), ' '], row.value))));
  }

  function describe(more) {
    patch(summary, range.last < range.first || !range.last ? 'No records here.'
      : `${count(rows.length, 'record')} in sequences ${whole(range.first)} to ${whole(range.last)}.`, more);
  }

  function warnOf(failure) {
    if (failure) {
      patch(mistake, h('p.notice.warn', `Records for which the filter fails are left out. ${failure}`));
    }
  }

  /** Fills a page from the place, newest first, and returns whether it could. */
  async function search(until) {
    const start = place.before ? place : place.after !== undefined ? {from: Number(place.after) + 1} : place.from ? {from: position(place.from)} : {};
    const isForward = 'from' in start;
    let found = [];
    let failure = '';
    try {
      for (let step = 0, next = start; step < MOST_STEPS; step++) {
        const page = await get('records', {...filter, ...next, limit: PAGE - found.length}, until);
        rows = found = [...found, ...page.rows].sort((a, b) => b.seq - a.seq);
        failure ||= page.failure;
        range = {...page, first: step && isForward ? range.first : page.first, last: step && !isForward ? range.last : page.last};
        const isDone = found.length === PAGE || (isForward ? page.last >= page.newest : page.first <= page.oldest);
        render();
        describe(isDone ? '' : step + 1 < MOST_STEPS ? ' Searching…' : ` Press ${isForward ? 'Newer' : 'Older'} to search on.`);
        warnOf(failure);
        older.ariaDisabled = range.first <= range.oldest;
        if (isDone) {
          break;
        }
        next = isForward ? {from: page.last + 1} : {before: page.first};
      }
      return true;
    } catch (refusal) {
      if (!until.aborted) {
        // The rows that are there may be those of another filter.
        rows = found;
        render();
        fill(summary);
        fill(mistake, problem(refusal.message));
      }
      return false;
    }
  }

  async function turn(next) {
    from.value = '';
    place = next;
    const until = begin(false);
    // Newer ends on the newest page, and not on an empty one beyond it.
    if (await search(until) && 'after' in next && !rows.length && range.last >= range.newest) {
      place = {};
      remember();
      await search(until);
    }
  }

  /** Searches back from the end of the journal to where it had got, and puts the matches on top. */
  async function catchUp(until, notes) {
    const after = range.last;
    let found = [];
    let newest;
    let page;
    let hasGap = true;
    for (let step = 0; step < MOST_FOLLOW_STEPS && hasGap && found.length < PAGE; step++) {
      page = await get('records', {...filter, after, before: page?.first, limit: PAGE - found.length}, until);
      newest ??= page;
      found = [...found, ...page.rows.toReversed()];
      hasGap = page.first > Math.max(after + 1, page.oldest);
      warnOf(page.failure);
    }
    if (hasGap && found.length < PAGE) {
      notes.unsearched = {first: notes.unsearched?.first ?? after + 1, records: (notes.unsearched?.records ?? 0) + page.first - after - 1};
    }
    notes.hasOverflowed ||= hasGap && found.length === PAGE;
    const all = [...found, ...rows];
    rows = all.slice(0, PAGE);
    range = {...newest, first: rows.length === PAGE ? rows.at(-1).seq : range.first};
    older.ariaDisabled = range.first <= range.oldest;
    render();
    describe();
    patch(leftOut,
      notes.unsearched && h('p.notice.warn', `${count(notes.unsearched.records, 'record')} arrived too fast to be searched, so matches may be missing. `,
        h('a', {href: link('journal', {...filter, from: notes.unsearched.first})}, `Search from sequence ${whole(notes.unsearched.first)}`)),
      notes.hasOverflowed && h('p.notice', `More have arrived at once than the ${PAGE} that are shown. Press Older to see the others.`));
  }

  async function show(following) {
    const until = begin(following);
    const isShown = await search(until);
    if (isShown && following) {
      const notes = {};
      repeat(FOLLOW_MILLIS, until, () => catchUp(until, notes).then(() => report(), failure => report(until.aborted ? undefined : failure)));
    } else if (isShown && place.from && !chosen) {
      body.lastElementChild?.scrollIntoView({block: 'nearest'});
    } else if (following && !until.aborted) {
      follow.ariaPressed = isFollowing = false;
      remember();
    }
  }

  function moveFocus(event) {
    const row = event.target.closest('tr');
    const next = {ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling}[event.key];
    if (next) {
      event.preventDefault();
      next.querySelector('a').focus();
    }
  }

  /** Takes what the form says now. */
  function apply(following) {
    const isStopping = isFollowing && !following && !from.value.trim() && filter.stream === stream.value.trim() && filter.where === where.value.trim();
    filter = {stream: stream.value.trim(), where: where.value.trim()};
    from.value = following ? '' : from.value.trim();
    place = from.value ? {from: from.value} : {};
    if (isStopping) {
      // The list stays as it is, and so do the notices about it.
      task.abort();
      follow.ariaPressed = isFollowing = false;
      remember();
      report();
    } else {
      show(following);
    }
  }

  function submit(event) {
    event.preventDefault();
    apply(isFollowing && !from.value.trim());
  }

  fill(main, h('div.stack',
    h('form.row.filters', {onsubmit: submit}, field('Stream', stream), streams, field('Jump to', from), field('Filter', where, '.grow'), h('button.primary', 'Show'), follow),
    mistake,
    leftOut,
    h('div.row', summary, newer, older),
    h('div.split', h('div.card.records', table('', ['Sequence', 'Received (UTC)', 'Stream', 'Value'], body)), panel)));
  show(Boolean(parameters.follow));
  choose(chosen);
}
