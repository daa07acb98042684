// Evaluates an expression against one record as it is typed.
import {get, getText} from './api.js';
import {field, fill, h, problem} from './dom.js';
import {indent, members} from './json.js';

const TYPING_MILLIS = 200;
const MOST_FIELDS = 200;

/** It stays as the user goes from record to record. */
let text = "${record:attribute('Q_H_CHANGE_SEQ')}";

const quoted = name => `'${name.replace(/['\\]/g, '\\$&')}'`;

function describe(line, asked) {
  const answer = JSON.parse(line);
  return [
    answer.missing.map(path => h('p.notice.warn', `This record has no field ${path}. It is read as null, which counts as 0 in arithmetic.`)),
    answer.error ? problem(answer.error)
      : [h('h3', `Result: ${answer.type}`), h('pre', {tabindex: 0}, indent(new Map(members(line)).get('value'))),
        !asked.includes('${') && h('p.muted', 'This is plain text, as it would be in a config. Put an expression inside ${ and }.')]];
}

/** The parts are the record's members, each as the JSON that the server sent. */
export function editor(parts, seq) {
  const input = h('textarea.mono', {name: 'expression', rows: 3, spellcheck: 'false', oninput: changed}, text);
  const result = h('div', {role: 'status'});
  let timer;

  async function evaluate() {
    const asked = text;
    const shown = await getText('eval', {seq, expression: asked}).then(line => describe(line, asked), failure => problem(failure.message));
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
  const names = part => [...new Set(members(parts.get(part)).map(([name]) => name))];
  const keys = names('value').slice(0, MOST_FIELDS);
  const headers = picker('headers', [
    group('Change headers', names('change'), attribute),
    group('Attributes', names('attributes'), attribute),
    group('Fields', keys, key => `record:value(${quoted(/^\w+$/.test(key) ? `/${key}` : `/"${key.replace(/["\\]/g, '\\$&')}"`)})`),
  ]);
  const functions = picker('functions', []);
  get('functions').then(({signatures}) => fill(functions, signatures.map(each => h('option', each))), failure => fill(result, problem(failure.message)));
  evaluate();
  return [h('p', field('Expression', input)), result,
    h('h3', 'Click one, or press Enter on it, to insert it'), h('div.palette', field('Headers and fields', headers), field('Functions', functions))];
}
