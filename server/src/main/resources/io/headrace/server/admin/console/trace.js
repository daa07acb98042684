// What each of a flow's stages and targets makes of one record.
import {get, getExact} from './api.js';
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

/** A line about a target, or about a stage that emitted nothing. A stored error says what a dry run cannot foresee. */
function outcome(line, stored) {
  const shown = value => typeof value === 'string' ? value : Array.isArray(value) ? value.join('\n') : JSON.stringify(value);
  const rows = Object.entries(line.destination ?? {}).map(([name, value]) => h('tr', h('th', {scope: 'row'}, name), h('td.mono', shown(value))));
  switch (line.outcome) {
    case 'taken':
      return [stored.errorStage === line.target
        ? h('p.notice.bad', `It passes the checks that need no connection, but the target refused it when it was delivered: ${stored.errorMessage}`)
        : h('p', h('span.badge.good', 'takes it')), rows.length > 0 && h('table.pairs', h('tbody', rows))];
    case 'refused':
      return h('p.notice.bad', `It refuses the record: ${line.errorCode} - ${line.errorMessage}`);
    case 'dropped':
      return h('p.notice.warn', `It drops the record. ${line.because ?? ''}`);
    default:
      return h('p', h('span.badge', 'skipped'), ' ', h('span.muted', line.because));
  }
}

function steps([input, ...lines], flow, stored) {
  const byTrackingId = new Map([[input.internal.trackingId, input]]);
  const title = (steps, id, part, kind = '') =>
    h('h3', `${kind}${id} (${steps.find(step => step.id === id)?.type})`, part?.startsWith('_') && `, part ${part.slice(1)}`);
  const shown = lines.map(line => {
    if (line.more || line.flow) {
      return h('p.notice.warn', line.because ?? 'More records follow than are shown.');
    }
    if (line.outcome === 'routed') {
      return h('p', 'It puts the record in ', line.lanes.map(lane => [h('span.badge', `lane ${lane}`), ' ']));
    }
    if (line.outcome) {
      return [line.target ? title(flow.targets, line.target, line.part, 'Target ') : title(flow.stages, line.stage, line.part), outcome(line, stored)];
    }
    const heading = title(flow.stages, line.stage, line.internal.sourceId.slice(input.internal.sourceId.length));
    if (line.stream !== input.stream) {
      return [heading, line.internal.errorMessage ? h('p.notice.bad', line.internal.errorMessage) : h('p.notice', `It makes the event ${line.attributes['sdc.event.type']}.`)];
    }
    byTrackingId.set(line.internal.trackingId, line);
    return [heading, changes(byTrackingId.get(line.internal.previousTrackingId) ?? input, line)];
  });
  const remembering = flow.stateful.filter(id => lines.some(line => line.stage === id && line.outcome !== 'skipped'));
  return [remembering.length > 0 && h('p.notice.warn', `The state of ${remembering.join(', ')} is empty in a trace. The real flow remembered earlier records, so it may have done something else from there on.`),
    shown.length ? shown : h('p.muted', 'The flow has no stages and no targets.')];
}

/** Shows the case to copy, with a link that saves it as a file. */
async function savedCase(seq, flow) {
  const {yaml} = await get('case', {seq, flow});
  const file = `${flow}-${seq}.yaml`;
  return [h('p', h('a', {download: file, href: `data:application/yaml;charset=utf-8,${encodeURIComponent(yaml.toWellFormed())}`}, `Download ${file}`),
    h('span.muted', ' Put it in the folder tests beside the config, and run ‘headrace test’.')), h('pre', {tabindex: 0}, yaml)];
}

export function trace(record, seq, server) {
  const names = Object.keys(server.flows);
  const failedIn = record.stream.replace(/^errors\./, '');
  const likely = failedIn !== record.stream && names.includes(failedIn) ? failedIn : names.find(name => server.flows[name].reads.includes(record.stream));
  const flow = h('select', {name: 'flow', onchange: run}, names.map(name => h('option', {selected: name === likely}, name)));
  const result = h('div', {'aria-live': 'polite'});
  const saved = h('div', {'aria-live': 'polite'});
  const save = async () => fill(saved, await savedCase(seq, flow.value).catch(failure => problem(failure.message)));

  async function run() {
    const name = flow.value;
    fill(saved);
    fill(result, h('p.muted', 'Tracing…'));
    const shown = await getExact('trace', {seq, flow: name}).then(lines => steps(lines, server.flows[name], name === failedIn ? record.internal : {}), failure => problem(failure.message));
    if (name === flow.value) {
      fill(result, shown);
    }
  }

  if (!names.length) {
    return h('p.muted', 'The config has no flows.');
  }
  run();
  return [h('p.muted', 'The stages run again now, as in a preview. Nothing is delivered, and no target is contacted.'),
    h('div.row.fields', field('Flow', flow), h('button', {onclick: save}, 'Save as a test case')), saved, result];
}
