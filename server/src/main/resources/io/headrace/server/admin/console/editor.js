// Evaluates an expression against one record as it is typed.
import {get, getExact} from './api.js';
import {field, fill, h, problem} from './dom.js';

const TYPING_MILLIS = 200;
const MOST_FIELDS = 200;

/** It stays as the user goes from record to record. */
let text = "${record:attribute('Q_H_CHANGE_SEQ')}";

const quoted = name => `'${name.replace(/['\\]/g, '\\$&')}'`;

export function editor(record, seq) {
  const input = h('textarea.mono', {name: 'expression', rows: 3, spellcheck: 'false', oninput: changed}, text);
  const result = h('div', {role: 'status'});
  let timer;

  async function evaluate() {
    const asked = text;
    const shown = await getExact('eval', {seq, expression: asked})
      .then(([answer]) => answer.error ? problem(answer.error) : [h('h3', `Result: ${answer.type}`), h('pre', {tabindex: 0}, JSON.stringify(answer.value, null, 2)),
        !asked.includes('${') && h('p.muted', 'This is plain text, as it would be in a config. Put an expression inside ${ and }.')],
        failure => problem(failure.message));
    if (asked === text) {
      fill(result, shown);
    }
  }

  function changed() {
    text = input.value;
    clearTimeout(timer);
    timer = setTimeout(evaluate, TYPING_MILLIS);
  }

  /** Outside any braces, it gets its own. */
  function insert(code) {
    const head = input.value.slice(0, input.selectionStart);
    const isInside = head.lastIndexOf('${') > head.lastIndexOf('}');
    input.setRangeText(isInside ? code : `\${${code}}`, input.selectionStart, input.selectionEnd, 'end');
    input.focus();
    changed();
  }

  const picker = (name, options) => h('select', {
    name,
    size: 12,
    onclick: event => event.target.tagName === 'OPTION' && insert(event.target.value),
    onkeydown: event => {
      if (event.key === 'Enter' && event.currentTarget.value) {
        event.preventDefault();
        insert(event.currentTarget.value);
      }
    },
  }, options);
  const group = (label, names, code) => h('optgroup', {label}, names.map(name => h('option', {value: code(name)}, name)));
  const attribute = name => `record:attribute(${quoted(name)})`;
  const keys = record.value?.constructor === Object ? Object.keys(record.value).slice(0, MOST_FIELDS) : [];
  const headers = picker('headers', [
    group('Change headers', Object.keys(record.change), attribute),
    group('Attributes', Object.keys(record.attributes), attribute),
    group('Fields', keys, key => `record:value(${quoted(/^\w+$/.test(key) ? `/${key}` : `/"${key.replace(/["\\]/g, '\\$&')}"`)})`),
  ]);
  const functions = picker('functions', []);
  get('functions').then(({signatures}) => fill(functions, signatures.map(each => h('option', each))), failure => fill(result, problem(failure.message)));
  evaluate();
  return [h('p', field('Expression', input)), result,
    h('h3', 'Click one, or press Enter on it, to insert it'), h('div.palette', field('Headers and fields', headers), field('Functions', functions))];
}
