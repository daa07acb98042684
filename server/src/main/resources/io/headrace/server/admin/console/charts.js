// A node's charts of the last hours.
import {h} from './dom.js';
import {percent, perSecond, s} from './drawing.js';

const WIDTH = 360;
const HEIGHT = 80;

const clock = millis => new Date(millis).toLocaleTimeString('en-GB');

/** Each value is the mean since the time before it, so it is drawn as a step. */
function chart(title, tone, {times, stepMillis}, values, format) {
  const start = times[0] - (times.length > 1 ? stepMillis : 1);
  const peak = Math.max(...values);
  const x = millis => ((millis - start) / (times.at(-1) - start) * WIDTH).toFixed(1);
  const y = value => (HEIGHT - 1 - value / (peak || 1) * (HEIGHT - 6)).toFixed(1);
  const line = `M0 ${y(values[0])}${values.map((value, i) => `V${y(value)}H${x(times[i])}`).join('')}`;
  return h(`figure.chart${tone}`,
    h('figcaption.row', h('span.grow', title), h('span.muted', `peak ${format(peak)}`)),
    s('svg', {viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: 'none', role: 'img', 'aria-label': `${title} since ${clock(start)}, with a peak of ${format(peak)}`},
      s('path.area', {d: `${line}V${HEIGHT}H0Z`}), s('path.line', {d: line})),
    h('div.row.muted', h('span.grow', clock(start)), clock(times.at(-1))));
}

export function charts(kind, history) {
  const works = ['flow', 'stage', 'target'].includes(kind);
  return [
    history.isPartial && h('p.notice.warn', 'The server’s memory for charts was full, so some of this history shows as 0.'),
    h('div.charts',
      chart(kind === 'flow' ? 'Records to its targets' : 'Records', '', history, history.records, perSecond),
      (works || kind === 'source') && chart(works ? 'Errors' : 'Refusals', '.of-errors', history, history.errors, perSecond),
      works && chart('Busy', '.of-time', history, history.nanos.map(nanos => nanos / 1e9), percent)),
    h('p.muted.legend', `Each step is the mean of up to ${history.stepMillis / 1000} s.${works ? ' Busy is the share of the time spent here, summed over threads.' : ''}`),
  ];
}
