// Picks the view from the address, and asks for a token when the server wants one.
import {get, signIn} from './api.js';
import {field, fill, h, problem} from './dom.js';
import {errors} from './errors.js';
import {graph} from './graph.js';
import {journal} from './journal.js';
import {overview} from './overview.js';
import {system} from './system.js';

const views = new Map(Object.entries({overview, graph, journal, errors, system}));
const main = document.getElementById('view');
const trouble = document.getElementById('trouble');
let current = new AbortController();

async function show() {
  const [wanted, query] = location.hash.slice(1).split('?');
  const name = views.has(wanted) ? wanted : 'overview';
  current.abort();
  current = new AbortController();
  const {signal} = current;
  const report = failure => {
    if (!signal.aborted) {
      fill(trouble, failure?.message).hidden = !failure;
    }
  };
  for (const tab of document.querySelectorAll('nav a')) {
    tab.ariaCurrent = tab.hash === `#${name}` ? 'page' : null;
  }
  try {
    const server = await get('overview', {}, signal);
    report();
    fill(document.getElementById('about'), `${server.status.version} · journal ${server.status.journal.id.slice(0, 8)}`);
    views.get(name)(main, {server, parameters: Object.fromEntries(new URLSearchParams(query)), signal, report});
  } catch (failure) {
    report(failure);
    setTimeout(() => signal.aborted || show(), 3000);
  }
}

function askForToken(wasRefused) {
  current.abort();
  trouble.hidden = true;
  const token = h('input', {type: 'password', id: 'token', required: true, autocomplete: 'off', pattern: '\\s*[!-~]+\\s*'});
  const submit = event => {
    event.preventDefault();
    signIn(token.value.trim());
    show();
  };
  fill(main, h('form.card.stack.login', {onsubmit: submit},
    h('h2', 'This server needs a token'),
    h('p.muted', 'The scope read shows everything. Tracing and controlling flows need admin.'),
    wasRefused && problem('That is not one of this server’s tokens.'),
    field('Token', token),
    h('button.primary', 'Sign in')));
  token.focus();
}

addEventListener('unauthorized', event => askForToken(event.detail));
addEventListener('hashchange', show);
show();
