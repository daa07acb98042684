// What each of a flow's stages makes of one record.
import {getExact} from './api.js';
import {field, fill, h, problem} from './dom.js';

const MOST_CHANGES = 200;

/** A record's fields and attributes as JSON, by a name for each. */
function facts(record) {
  const found = new Map();
  const walk = (path, value) => {
    const members = value !== null && typeof value === 'object' && !JSON.isRawJSON?.(value) ? Object.entries(value) : [];
    members.forEach(([key, member]) => walk(Array.isArray(value) ? `${path}[${key}]` : `${path}/${/[/[\]'"]/.test(key) ? JSON.stringify(key) : key}`, member));
    if (!members.length) {
      found.set(path || '/', JSON.stringify(value));
    }
  };
  walk('', record.value);
  for (const [kind, members] of [['attribute', record.attributes], ['type of', record.fieldTypes], ['attributes of', record.fieldAttributes]]) {
    Object.entries(members ?? {}).forEach(([name, value]) => found.set(`${kind} ${name}`, JSON.stringify(value)));
  }
  return found;
}

function changes(before, after) {
  const [was, is] = [before, after].map(facts);
  const rows = [...new Set([...was.keys(), ...is.keys()])].filter(name => was.get(name) !== is.get(name)).map(name => {
    const [tone, word] = !was.has(name) ? ['good', 'added'] : !is.has(name) ? ['bad', 'removed'] : ['warn', 'changed'];
    return h('tr', h('th.mono', {scope: 'row'}, name),
      h('td.mono', h(`span.badge.${tone}`, word), ' ', [was.get(name), is.get(name)].filter(Boolean).map(text => text.slice(0, 2000)).join(' → ')));
  });
  return rows.length ? [h('table.pairs', h('tbody', rows.slice(0, MOST_CHANGES))), rows.length > MOST_CHANGES && h('p.muted', 'More are not shown.')]
    : h('p.muted', 'Nothing changed.');
}

function steps([input, ...lines], stages) {
  const byTrackingId = new Map([[input.internal.trackingId, input]]);
  const shown = lines.map(line => {
    if (line.dropped || line.more) {
      return h('p.notice.warn', line.more ? 'More records follow than are shown.' : `The record is dropped after ${line.after.split(':').at(-1)}.`);
    }
    const part = line.internal.sourceId.slice(input.internal.sourceId.length);
    const title = h('h3', `${line.stage} (${stages.find(stage => stage.id === line.stage)?.type})`, part.startsWith('_') && `, part ${part.slice(1)}`);
    if (line.stream !== input.stream) {
      return [title, line.internal.errorMessage ? h('p.notice.bad', line.internal.errorMessage) : h('p.notice', `It makes the event ${line.attributes['sdc.event.type']}.`)];
    }
    byTrackingId.set(line.internal.trackingId, line);
    return [title, changes(byTrackingId.get(line.internal.previousTrackingId) ?? input, line)];
  });
  return shown.length ? shown : h('p.muted', 'No stage applies to it, so it reaches the targets as it is.');
}

export function trace(record, seq, server) {
  const names = Object.keys(server.flows);
  const failedIn = record.stream.replace(/^errors\./, '');
  const likely = failedIn !== record.stream && names.includes(failedIn) ? failedIn : names.find(name => server.flows[name].reads.includes(record.stream));
  const flow = h('select', {name: 'flow', onchange: run}, names.map(name => h('option', {selected: name === likely}, name)));
  const result = h('div', {'aria-live': 'polite'});

  async function run() {
    const name = flow.value;
    fill(result, h('p.muted', 'Tracing…'));
    const shown = await getExact('trace', {seq, flow: name}).then(lines => steps(lines, server.flows[name].stages), failure => problem(failure.message));
    if (name === flow.value) {
      fill(result, shown);
    }
  }

  if (!names.length) {
    return h('p.muted', 'The config has no flows.');
  }
  run();
  return [h('p.muted', 'The stages run again now, as in a preview. Nothing is delivered.'), field('Flow', flow), result];
}
