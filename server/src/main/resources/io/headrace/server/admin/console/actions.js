// Commands to flows, each with its progress and then its result, to be shown beside its button.
import {clock, h} from './dom.js';

/** They outlast a view, since a command goes on while the user looks at another. */
const outcomes = new Map();

const changed = () => dispatchEvent(new Event('outcome'));

export const isBusy = key => outcomes.get(key)?.startedMillis !== undefined;

export const hasOutcome = key => outcomes.has(key);

export const forgetOutcomes = () => outcomes.clear();

/** A click handler. The task returns a sentence about what it did. It runs once for a double click, and not while it is running. */
export const action = (key, doing, task, slowNote = '') => async event => {
  if (event.detail > 1 || isBusy(key)) {
    return;
  }
  const ticking = setInterval(changed, 1000);
  outcomes.set(key, {text: doing, slowNote, startedMillis: performance.now()});
  changed();
  outcomes.set(key, await task().then(text => ({text: `${clock(Date.now())}: ${text}`}), failure => ({text: failure.message, isFailure: true})));
  clearInterval(ticking);
  changed();
};

/** Draw it again at each "outcome" event of the window. */
export function outcome(key) {
  const {text, slowNote, startedMillis, isFailure} = outcomes.get(key) ?? {};
  const seconds = Math.floor((performance.now() - startedMillis) / 1000);
  return h('div.outcome', {role: 'status'},
    text && h(`p.notice${isFailure ? '.bad' : ''}`, {role: isFailure && 'alert'}, text, seconds >= 1 && ` ${seconds} s. ${slowNote}`));
}
