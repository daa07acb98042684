// Talks to the admin listener. The token lasts as long as the tab, and is never in a URL.

export const signIn = token => sessionStorage.setItem('token', token);

async function request(method, path, parameters, signal) {
  const token = sessionStorage.getItem('token');
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => (value ?? '') !== ''));
  const response = await fetch(`${path}?${query}`, {method, signal, headers: token ? {Authorization: `Bearer ${token}`} : {}})
    .catch(failure => { throw signal?.aborted ? failure : new Error('The server does not answer. This page keeps trying.'); });
  if (!response.ok) {
    const {detail} = await response.json();
    if (response.status === 401) {
      dispatchEvent(new CustomEvent('unauthorized', {detail: Boolean(token)}));
    }
    throw new Error(detail);
  }
  return response.text();
}

export const get = async (name, parameters = {}, signal) => JSON.parse(await request('GET', `console/api/${name}`, parameters, signal));

/** JSON lines that hold records' values, whose numbers keep every digit where the browser can do that. */
export async function getExact(name, parameters, signal) {
  const keepDigits = (key, value, context) => typeof value === 'number' && context ? JSON.rawJSON(context.source) : value;
  const text = await request('GET', `console/api/${name}`, parameters, signal);
  return text.split('\n').filter(Boolean).map(line => JSON.parse(line, keepDigits));
}

export const control = async (flow, action, parameters = {}) =>
  JSON.parse(await request('POST', `v1/flows/${encodeURIComponent(flow)}/${action}`, parameters));

/** Runs a step now and then again after each pause, while the tab shows and until the signal ends it. */
export async function repeat(millis, signal, step) {
  for (let isFirst = true; !signal.aborted; isFirst = false) {
    if (isFirst || !document.hidden) {
      await step();
    }
    await new Promise(resolve => setTimeout(resolve, millis));
  }
}
