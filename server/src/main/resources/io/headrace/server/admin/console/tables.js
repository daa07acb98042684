// The System view's rows for captured tables.
import {bytes, count, h, whole} from './dom.js';
import {badge, span} from './drawing.js';

export const TABLE_HEADS = ['Table', 'State', 'Load', 'Changes', 'Lag', 'Copies and validation'];

/** Compares a flow's copies of a table with the source. It needs the admin scope. */
export async function validate(flow, table) {
  const token = sessionStorage.getItem('token');
  const response = await fetch(`v1/tables/validate?${new URLSearchParams({flow, table})}`, {method: 'POST', headers: token ? {Authorization: `Bearer ${token}`} : {}})
    .catch(() => { throw new Error('The server did not answer. Validate again once it does.'); });
  if (!response.ok) {
    throw new Error((await response.json()).detail);
  }
}

function load({state, loaded = 0, estimate}) {
  return state === 'loading' && estimate
    ? [h('progress', {max: estimate, value: Math.min(loaded, estimate), 'aria-label': 'Rows loaded'}), h('div', `${whole(loaded)} of about ${count(estimate, 'row')}`)]
    : `${count(loaded, 'row')}${state === 'loading' ? ' so far' : ''}`;
}

function verdict(result, nowMillis) {
  const counts = ['different', 'missing', 'extra', 'changing'].filter(name => result[name] > 0).map(name => `${whole(result[name])} ${name}`);
  return h('div', badge(result.result), ' ',
    [result.rows !== undefined && count(result.rows, 'row'), ...counts, `${span(Math.max(1, (nowMillis - result.atMillis) / 1000))} ago`].filter(Boolean).join(' · '));
}

/** `attempts` has the validations that this page has started and that are running or have failed, by their button's key. */
export function tableRows({tables, validations, sources, flows, nowMillis}, attempts) {
  function copy(table, [name, {state, reason}]) {
    const [flow, target] = name.split('/');
    const key = JSON.stringify([flow, table.table, target, table.source]);
    const results = validations.filter(each => each.source === table.source && each.table === table.table && each.flow === flow && each.target === target);
    const {isRunning = false, failure} = attempts.get(key) ?? {};
    const waiting = flows[flow]?.waitingRecords;
    return h('div.copy',
      h('div.row', h('span', name), badge(state),
        h('button', {'data-key': key, 'aria-label': `Validate ${table.table} in ${name}`, 'aria-disabled': String(isRunning)}, isRunning ? 'Validating…' : 'Validate')),
      reason && h('div.muted', reason),
      waiting > 0 && h('div.muted', `${count(waiting, 'record')} waiting in the flow`),
      results.length ? results.map(each => verdict(each, nowMillis)) : h('div.muted', 'Not validated since the start'),
      failure && h('p.notice.bad', {role: 'alert'}, failure));
  }

  return tables.map(table => {
    const {secondsBehind, heldLogBytes} = sources[table.source] ?? {};
    const changes = ['insert', 'update', 'delete', 'truncate'].filter(name => table[`${name}s`] > 0).map(name => h('div', count(table[`${name}s`], name)));
    const copies = Object.entries(table.copies);
    return [`${table.source} ${table.table}`,
      [h('strong', table.table), h('div.muted', `from ${table.source}`)],
      [badge(table.state), table.reason && h('div.muted', table.reason)],
      load(table),
      [changes.length ? changes : 'None', table.lastChange && h('div.muted', `last ${span(Math.max(1, (nowMillis - Date.parse(table.lastChange)) / 1000))} ago`)],
      [secondsBehind === undefined ? '–' : secondsBehind ? `Source ${span(secondsBehind)} behind` : 'Source under 2 s behind',
        heldLogBytes > 0 && h('div.muted', `holds ${bytes(heldLogBytes)} of log`)],
      copies.length ? copies.map(each => copy(table, each)) : 'No copy'];
  });
}
