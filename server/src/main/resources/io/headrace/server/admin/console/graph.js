// The running system as a graph, a page of flows at a time.
import {get, repeat} from './api.js';
import {field, fill, h, link, whole} from './dom.js';
import {nameOf, showCharts, showRecords, titleOf} from './inspector.js';
import {layout} from './layout.js';
import {picture, summary} from './picture.js';
import {reconcile} from './reconcile.js';

const REFRESH_MILLIS = 2000;

/** Rates are means over about this long. */
const WINDOW_MILLIS = 5000;

export function graph(main, {parameters, signal, report}) {
  const query = {find: parameters.find ?? '', stalled: parameters.stalled ?? '', page: /^\d{1,9}$/.test(parameters.page) ? Number(parameters.page) : 0};
  let samples = [];
  let placed;
  let chosen;
  let showing = new AbortController();
  let asked = 0;

  const find = h('input', {name: 'find', type: 'search', value: query.find, placeholder: 'flow or stream', oninput: () => ask({find: find.value.trim(), page: 0})});
  const paging = h('div.row.grow.paging');
  const notices = h('div.stack.notices');
  const canvas = h('div.card.canvas', h('p.muted', 'Loading…'));
  const heading = h('div.grow');
  const body = h('div');
  const again = h('button', {onclick: () => choose(chosen.id)}, 'Look again');
  const panel = h('section.card.inspector', {hidden: true, tabindex: -1, 'aria-label': 'Details'},
    h('div.row', heading, again, h('button', {onclick: close}, 'Close')), body);

  function read(key) {
    const now = samples.at(-1);
    const [records, emitted, errors, nanos] = now.figures[key] ?? [0, 0, 0, 0];
    const before = samples.find(sample => key in sample.figures);
    const seconds = before ? (now.millis - before.millis) / 1000 : 0;
    const growth = (total, index) => seconds < 0.5 ? undefined : Math.max(0, total - before.figures[key][index]) / seconds;
    return {records, emitted, errors, rate: growth(records, 0), busy: growth(nanos, 3) / 1e9};
  }

  function pager({page, pageFlows, found, allFlows, stalled}) {
    const button = (name, isOff) => h('button', {'data-key': name, 'aria-disabled': String(isOff)}, name);
    const last = Math.min(found, (page + 1) * pageFlows);
    return [
      (stalled > 0 || query.stalled) && h('button', {'data-key': 'Stalled', 'aria-pressed': String(Boolean(query.stalled))}, `Stalled: ${whole(stalled)}`),
      h('span.grow.muted', found ? `Flows ${whole(page * pageFlows + 1)} to ${whole(last)} of ${whole(found)}. Choose a box for its charts, or a line for its records.`
        : allFlows ? 'No flow matches.' : 'No flows yet. ‘headrace init’ writes a config that has one.'),
      found > pageFlows && [button('Previous', page === 0), button('Next', last === found)],
    ];
  }

  function render() {
    const now = samples.at(-1);
    placed = layout(now);
    reconcile(paging, pager(now));
    reconcile(notices, [...now.sources.map(each => ['Source', each]), ...now.flows.map(each => ['Flow', each])]
      .filter(([, each]) => each.status.reason)
      .map(([kind, {id, status}]) => h('p.notice.bad', {'data-key': `${kind} ${id}`}, `${kind} ${id} is ${status.state}: ${status.reason}`)));
    reconcile(canvas, picture(placed, read, chosen?.id));
    if (chosen) {
      const node = [...placed.bands, ...placed.nodes].find(each => each.id === chosen.id);
      reconcile(heading, h('h2', chosen.from ? titleOf(chosen) : `Charts of ${nameOf(chosen)}`), node && h('p.muted', summary(node, read)));
    }
  }

  async function refresh() {
    const turn = ++asked;
    try {
      const next = await get('graph', query, signal);
      if (turn === asked && !signal.aborted) {
        query.page = next.page;
        samples = [...samples.filter(sample => sample.millis < next.millis && next.millis - sample.millis <= WINDOW_MILLIS), next];
        report();
        render();
      }
    } catch (failure) {
      report(failure);
    }
  }

  function ask(change) {
    Object.assign(query, change);
    history.replaceState(null, '', link('graph', query));
    refresh();
  }

  function choose(id) {
    chosen = [...placed.bands, ...placed.nodes, ...placed.edges].find(each => each.id === id) ?? chosen;
    showing.abort();
    showing = new AbortController();
    fill(body, h('p.muted', 'Loading…'));
    (chosen.from ? showRecords : showCharts)(body, chosen, AbortSignal.any([signal, showing.signal]));
    again.hidden = !chosen.from;
    panel.hidden = false;
    render();
    panel.focus({preventScroll: true});
  }

  function close() {
    showing.abort();
    chosen = undefined;
    panel.hidden = true;
    canvas.querySelector('[aria-pressed=true]')?.focus();
    render();
  }

  function activate(event) {
    const control = event.target.closest('[data-key]');
    const key = control?.getAttribute('aria-disabled') !== 'true' && control?.dataset.key;
    if (key && canvas.contains(control)) {
      choose(key);
    } else if (key === 'Stalled') {
      ask({stalled: query.stalled ? '' : 'true', page: 0});
    } else if (key === 'Previous' || key === 'Next') {
      ask({page: Math.max(0, query.page + (key === 'Next' ? 1 : -1))});
    }
  }

  function onKey(event) {
    if (event.key === 'Escape' && chosen) {
      close();
    } else if ((event.key === 'Enter' || event.key === ' ') && event.target instanceof SVGElement) {
      event.preventDefault();
      activate(event);
    }
  }

  fill(main, h('div.stack', {onclick: activate, onkeydown: onKey}, h('div.row.toolbar', field('Find', find), paging), notices, canvas, panel));
  refresh();
  setTimeout(() => repeat(REFRESH_MILLIS, signal, refresh), REFRESH_MILLIS / 2);
}
