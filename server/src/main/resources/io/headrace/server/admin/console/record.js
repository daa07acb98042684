// One record, with its headers, its trace and the expression editor.
import {getText, parseExact} from './api.js';
import {fill, h, problem} from './dom.js';
import {editor} from './editor.js';
import {indent, members} from './json.js';
import {trace} from './trace.js';

/** A browser slows badly on more text than this in one block. */
const MOST_CHARACTERS = 200_000;

let tab = 'Headers';
let opening = new AbortController();

function json(title, value) {
  const text = indent(value ?? '', MOST_CHARACTERS);
  return value !== undefined && [h('h3', title),
    h('pre', {tabindex: 0}, text.slice(0, MOST_CHARACTERS), text.length > MOST_CHARACTERS && '\n… ‘headrace replay’ prints the rest.')];
}

function pairs(title, object) {
  const shown = value => value === 'null' || value === '""' ? h('span.muted', value === 'null' ? 'null' : 'empty')
    : value.startsWith('"') ? JSON.parse(value) : value;
  const rows = members(object).map(([name, value]) => h('tr', h('th.mono', {scope: 'row'}, name), h('td.mono', shown(value))));
  return object && [h('h3', title), rows.length ? h('table.pairs', h('tbody', rows)) : h('p.muted', 'None.')];
}

const headers = (record, parts) => [
  record.internal.errorMessage && h('p.notice.bad', record.internal.errorMessage),
  json('Value', parts.get('value')),
  json('Before image', parts.get('before')),
  pairs('Attributes', parts.get('attributes')),
  pairs('Change headers', parts.get('change')),
  pairs('Internal attributes', parts.get('internal')),
  pairs('Field types', parts.get('fieldTypes')),
  pairs('Field attributes', parts.get('fieldAttributes')),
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
    const line = await getText('record', {seq}, signal);
    const record = parseExact(line);
    const parts = new Map(members(line));
    const views = {Headers: () => headers(record, parts), Trace: () => trace(record, seq, server), Expression: () => editor(parts, seq)};
    const show = name => {
      tab = name;
      fill(tabs, Object.keys(views).map(each => h('button', {'data-key': each, 'aria-pressed': String(each === tab), onclick: () => show(each)}, each)));
      fill(content, views[tab]());
    };
    title.append(h('span.muted', ` in ${record.stream}`));
    show(tab);
  } catch (failure) {
    fill(content, problem(failure.message));
  }
  if (!signal.aborted) {
    fill(panel, h('div.row', title, tabs, h('button', {onclick: close}, 'Close')), content);
    title.focus({preventScroll: true});
    title.scrollIntoView({block: 'nearest'}); // On a narrow screen the record is above the list.
  }
}
