// Picks the view from the address, and asks for a token when the server wants one.
import {forgetOutcomes} from './actions.js';
import {get, hasToken, signIn, signOut} from './api.js';
import {field, fill, h, problem} from './dom.js';
import {errors} from './errors.js';
import {graph} from './graph.js';
import {journal} from './journal.js';
import {overview} from './overview.js';
import {system} from './system.js';

const views = new Map(Object.entries({overview, graph, journal, errors, system}));
const main = document.getElementById('view');
const trouble = document.getElementById('trouble');
const about = document.getElementById('about');
const account = document.getElementById('account');
let current = new AbortController();

async function show() {
  const [wanted, query] = location.hash.slice(1).split('?');
  const name = views.has(wanted) ? wanted : 'overview';
  current.abort();
  current = new AbortController();
  const {signal} = current;
  account.hidden = !hasToken();
  // For requests that are repeated. A token that may no longer read would never get further.
  const report = failure => {
    if (signal.aborted) {
      return;
    }
    if (failure?.status === 403 && hasToken()) {
      askForToken(`${failure.message} The console needs a token with the scope read or admin, for all streams.`);
    } else {
      fill(trouble, failure?.message, failure?.isUnanswered && ' This page keeps trying.').hidden = !failure;
    }
  };
  for (const tab of document.querySelectorAll('nav a')) {
    tab.ariaCurrent = tab.hash === `#${name}` ? 'page' : null;
  }
  try {
    const server = await get('overview', {}, signal);
    report();
    fill(about, `${server.status.version} · journal ${server.status.journal.id.slice(0, 8)}`);
    views.get(name)(main, {server, parameters: Object.fromEntries(new URLSearchParams(query)), signal, report});
  } catch (failure) {
    report(failure);
    if (!signal.aborted) {
      fill(main);
    }
    setTimeout(() => signal.aborted || show(), 3000);
  }
}

function askForToken(refusal, canCancel) {
  current.abort();
  document.querySelectorAll('dialog').forEach(dialog => dialog.close());
  account.hidden = !hasToken();
  fill(about);
  trouble.hidden = true;
  const token = h('input', {type: 'password', id: 'token', required: true, autocomplete: 'off', pattern: '\\s*[!-~]+\\s*'});
  const submit = event => {
    event.preventDefault();
    signIn(token.value.trim());
    forgetOutcomes();
    show();
  };
  fill(main, h('form.card.stack.login', {onsubmit: submit},
    h('h2', canCancel ? 'Change the token' : 'This server needs a token'),
    h('p.muted', 'The scope read shows flows and records. Tracing and controlling flows need admin.'),
    refusal && problem(refusal),
    field('Token', token),
    h('button.primary', 'Sign in'),
    canCancel && h('button', {type: 'button', onclick: show}, 'Cancel')));
  token.focus();
}

document.getElementById('change-token').addEventListener('click', () => askForToken('', true));
document.getElementById('sign-out').addEventListener('click', () => {
  signOut();
  forgetOutcomes();
  fill(main);
  show();
});
addEventListener('unauthorized', event => askForToken(event.detail && 'That is not one of this server’s tokens.'));
addEventListener('hashchange', show);
show();
