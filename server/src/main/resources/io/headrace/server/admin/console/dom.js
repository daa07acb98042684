// Builds the page. Text only ever becomes text nodes, so nothing in a record can be markup.

/** An element, such as h('p.muted', {title: 'x'}, 'text'). Keys that start with "on" are listeners. */
export function h(name, ...content) {
  const [tag, ...classes] = name.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (content[0]?.constructor === Object) {
    for (const [key, value] of Object.entries(content.shift())) {
      if (key.startsWith('on')) {
        element.addEventListener(key.slice(2), value);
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

/** A link to a view, with those of its parameters that are set. */
export function link(view, parameters) {
  return `#${view}?${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value))}`;
}
