// Builds the page. Text only ever becomes text nodes, so nothing in a record can be markup.

/** Each element's listeners by event, so that patch can give it newer ones. */
const listeners = new WeakMap();

function dispatch(event) {
  listeners.get(event.currentTarget)?.[event.type]?.call(event.currentTarget, event);
}

function listen(element, byType) {
  listeners.set(element, byType);
  Object.keys(byType ?? {}).forEach(type => element.addEventListener(type, dispatch));
}

/** An element, such as h('p.muted', {title: 'x'}, 'text'). Keys that start with "on" are listeners. */
export function h(name, ...content) {
  const [tag, ...classes] = name.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (content[0]?.constructor === Object) {
    for (const [key, value] of Object.entries(content.shift())) {
      if (key.startsWith('on')) {
        listen(element, {...listeners.get(element), [key.slice(2)]: value});
      } else if (value !== false && value !== undefined) {
        element.setAttribute(key, value === true ? '' : value);
      }
    }
  }
  return fill(element, content);
}

/** Replaces what an element holds. The control that had the focus keeps it, if it has a data-key. */
export function fill(element, ...content) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...content.flat(Infinity).filter(each => each !== false && each !== null && each !== undefined && each !== ''));
  if (key) {
    [...element.querySelectorAll('[data-key]')].find(each => each.dataset.key === key)?.focus({preventScroll: true});
  }
  return element;
}

/**
 * Makes an element hold this content by changing only what differs, so that the selection, the focus and a click under way
 * all last. Siblings are told apart by data-id or data-key, or else by their first class and their order.
 */
export function patch(element, ...content) {
  patchChildren(element, fill(document.createElement('div'), content));
  return element;
}

const identity = node => `${node.nodeName} ${node.dataset?.id ?? node.dataset?.key ?? node.classList?.[0] ?? ''}`;

function patchChildren(element, model) {
  const spare = Map.groupBy(element.childNodes, identity);
  const pairs = [...model.childNodes].map(wanted => [spare.get(identity(wanted))?.shift(), wanted]);
  spare.forEach(nodes => nodes.forEach(node => node.remove()));
  let next = element.firstChild;
  for (const [kept, wanted] of pairs) {
    if (kept === next) {
      next = next.nextSibling;
    } else {
      element.insertBefore(kept ?? wanted, next);
    }
    if (kept) {
      (kept instanceof Text ? patchText : patchElement)(kept, wanted);
    }
  }
}

function patchElement(element, model) {
  element.getAttributeNames().filter(name => !model.hasAttribute(name)).forEach(name => element.removeAttribute(name));
  [...model.attributes].filter(({name, value}) => element.getAttribute(name) !== value).forEach(({name, value}) => element.setAttribute(name, value));
  listen(element, listeners.get(model));
  patchChildren(element, model);
}

/** The new part goes in before the old part goes out, so that a selection of the old one becomes a selection of the new. */
function patchText(node, {data: text}) {
  const old = node.data;
  if (old !== text) {
    const shorter = Math.min(old.length, text.length);
    let [head, tail] = [0, 0];
    while (head < shorter && old[head] === text[head]) {
      head++;
    }
    while (head + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) {
      tail++;
    }
    node.insertData(head, text.slice(head, text.length - tail));
    node.deleteData(text.length - tail, old.length - tail - head);
  }
}

export const field = (label, control, classes = '') => h(`label${classes}`, label, control);

export const problem = text => h('p.notice.bad', {role: 'alert'}, text);

export const table = (classes, heads, body) =>
  h(`table${classes}`, h('thead', h('tr', heads.map(head => h('th', {scope: 'col'}, head)))), body);

export const whole = number => Math.round(number).toLocaleString('en-US');

export const count = (number, noun) => `${whole(number)} ${noun}${number === 1 ? '' : 's'}`;

export function bytes(number) {
  const power = Math.min(4, Math.floor(Math.log2(number || 1) / 10));
  return `${(number / 1024 ** power).toFixed(power ? 1 : 0)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

export function time(seconds) {
  return seconds < 1 ? `${(seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0)} ms`
    : seconds < 120 ? `${seconds.toFixed(1)} s` : `${whole(seconds / 60)} min`;
}

/** A time in UTC, with its date unless that is today's. */
export function clock(millis) {
  const [date, rest] = new Date(millis).toISOString().split('T');
  return `${new Date().toISOString().startsWith(date) ? '' : `${date} `}${rest.slice(0, 8)} UTC`;
}

/** A position as the server takes it. A sequence may be typed as the console prints it, with commas. */
export const position = text => text.trim().replace(/^\d{1,3}([,_\s]\d{3})+$/, digits => digits.replace(/\D/g, ''));

/** A link to a view, with those of its parameters that are set. */
export function link(view, parameters) {
  return `#${view}?${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value))}`;
}
