// Talks to the admin listener. The token lasts as long as the tab, and is never in a URL.

/** A server that has hung must not leave old figures on the screen without a word. */
const PATIENCE_MILLIS = 30_000;

export const signIn = token => sessionStorage.setItem('token', token);

export const signOut = () => sessionStorage.removeItem('token');

export const hasToken = () => Boolean(sessionStorage.getItem('token'));

/** A failure has the answer's status, or isUnanswered if there was none. */
async function request(method, path, parameters, signal) {
  const token = sessionStorage.getItem('token');
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => (value ?? '') !== ''));
  const unanswered = failure => {
    const text = method === 'GET' ? 'The server does not answer.'
      : 'The server does not answer, so this may not have been done. It is not tried again.';
    throw failure.name === 'AbortError' ? failure : Object.assign(new Error(text), {isUnanswered: true});
  };
  const response = await fetch(`${path}?${query}`, {method, signal, headers: token ? {Authorization: `Bearer ${token}`} : {}}).catch(unanswered);
  if (!response.ok) {
    // A proxy in between may answer with something that is not JSON.
    const {detail = `The answer was HTTP status ${response.status}.`} = await response.json().catch(() => ({}));
    if (response.status === 401) {
      dispatchEvent(new CustomEvent('unauthorized', {detail: Boolean(token)}));
    }
    throw Object.assign(new Error(detail), {status: response.status});
  }
  return response.text().catch(unanswered);
}

export const getText = (name, parameters, signal) => request('GET', `console/api/${name}`, parameters, signal);

export const get = async (name, parameters = {}, signal) =>
  JSON.parse(await getText(name, parameters, AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MILLIS)].filter(Boolean))));

/** JSON whose numbers keep every digit where the browser can do that. */
export const parseExact = text =>
  JSON.parse(text, (key, value, context) => typeof value === 'number' && context ? JSON.rawJSON(context.source) : value);

/** JSON lines that hold records' values. */
export const getExact = async (name, parameters, signal) => (await getText(name, parameters, signal)).split('\n').filter(Boolean).map(parseExact);

export const control = async (flow, action, parameters = {}) =>
  JSON.parse(await request('POST', `v1/flows/${encodeURIComponent(flow)}/${action}`, parameters));

/** Runs a step now and then again after each pause, while the tab shows and until the signal ends it. The pause may be a function. */
export async function repeat(millis, signal, step) {
  for (let isFirst = true; !signal.aborted; isFirst = false) {
    if (isFirst || !document.hidden) {
      await step();
    }
    await new Promise(resolve => setTimeout(resolve, typeof millis === 'function' ? millis() : millis));
  }
}

/** The pause before the next overview. It grows with what this one cost, so that a tab takes about a hundredth of a core. */
export const pauseAfter = overview => Math.min(10_000, Math.max(2000, overview.costMillis * 100));
