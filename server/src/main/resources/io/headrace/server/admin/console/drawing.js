// What the Graph and System views draw with.
import {h, whole} from './dom.js';

const TONES = {
  running: '.good', streaming: '.good', equal: '.good',
  paused: '.warn', erasing: '.warn', waiting: '.warn', loading: '.warn', changing: '.warn',
  retrying: '.bad', stuck: '.bad', stopped: '.bad', diverged: '.bad', differs: '.bad',
};

/** An SVG element, such as s('text.name', {x: 1}, 'text'). */
export function s(name, attributes, ...content) {
  const [tag, ...classes] = name.split('.');
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  element.classList.add(...classes);
  Object.entries(attributes).forEach(([key, value]) => element.setAttribute(key, value));
  element.append(...content.flat(Infinity).filter(Boolean));
  return element;
}

export const toneOf = state => TONES[state] ?? '';

export const badge = state => h(`span.badge${toneOf(state)}`, state);

const short = number => String(Number(number.toPrecision(2)));

/** A rate that is above zero never shows as zero. */
export const perSecond = rate => rate === undefined ? '…' : `${rate < 10 ? short(rate) : whole(rate)}/s`;

export const percent = share => `${share < 0.0001 && share > 0 ? '<0.01' : share < 0.1 ? short(share * 100) : whole(share * 100)}%`;

export function span(seconds) {
  const [size, unit] = [[86400, 'd'], [3600, 'h'], [60, 'min'], [1, 's'], [1e-3, 'ms'], [1e-6, 'µs']].find(([each]) => seconds >= each) ?? [1e-9, 'ns'];
  return seconds > 0 ? `${seconds / size < 10 ? short(seconds / size) : whole(seconds / size)} ${unit}` : '0 s';
}
