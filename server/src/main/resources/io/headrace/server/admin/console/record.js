// One record, with its headers, its trace and the expression editor.
import {getExact} from './api.js';
import {fill, h, problem} from './dom.js';
import {editor} from './editor.js';
import {trace} from './trace.js';

/** A browser slows badly on more text than this in one block. */
const MOST_CHARACTERS = 200_000;

let tab = 'Headers';
let opening = new AbortController();

function json(title, value) {
  const text = JSON.stringify(value, null, 2);
  return value !== undefined && [h('h3', title),
    h('pre', {tabindex: 0}, text.slice(0, MOST_CHARACTERS), text.length > MOST_CHARACTERS && '\n… ‘headrace replay’ prints the rest.')];
}

function pairs(title, members) {
  const shown = value => value === null || value === '' ? h('span.muted', value === null ? 'null' : 'empty')
    : typeof value === 'string' ? value : JSON.stringify(value);
  const rows = Object.entries(members ?? {}).map(([name, value]) => h('tr', h('th.mono', {scope: 'row'}, name), h('td.mono', shown(value))));
  return members && [h('h3', title), rows.length ? h('table.pairs', h('tbody', rows)) : h('p.muted', 'None.')];
}

const headers = record => [
  record.internal.errorMessage && h('p.notice.bad', record.internal.errorMessage),
  json('Value', record.value),
  json('Before image', record.before),
  pairs('Attributes', record.attributes),
  pairs('Change headers', record.change),
  pairs('Internal attributes', record.internal),
  pairs('Field types', record.fieldTypes),
  pairs('Field attributes', record.fieldAttributes),
];

export async function openRecord(panel, seq, server, close) {
  opening.abort();
  opening = new AbortController();
  const {signal} = opening;
  const content = h('div');
  const tabs = h('div.row');
  const title = h('h2.grow', {tabindex: -1}, `Record ${seq}`);
  panel.onkeydown = event => {
    if (event.key === 'Escape') {
      close();
    }
  };
  try {
    const [record] = await getExact('record', {seq}, signal);
    const views = {Headers: headers, Trace: trace, Expression: editor};
    const show = name => {
      tab = name;
      fill(tabs, Object.keys(views).map(each => h('button', {'data-key': each, 'aria-pressed': String(each === tab), onclick: () => show(each)}, each)));
      fill(content, views[tab](record, seq, server));
    };
    title.append(h('span.muted', ` in ${record.stream}`));
    show(tab);
  } catch (failure) {
    fill(content, problem(failure.message));
  }
  if (!signal.aborted) {
    fill(panel, h('div.row', title, tabs, h('button', {onclick: close}, 'Close')), content);
    title.focus({preventScroll: true});
  }
}
