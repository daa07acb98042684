// The dialog for a rewind. It can be carried out only as its dry run has just shown it.
import {control} from './api.js';
import {field, fill, h, problem} from './dom.js';

export function rewind(flow) {
  const to = h('input', {name: 'to', required: true, placeholder: '1200, 15m, 2026-12-25T09:00:00Z or earliest'});
  const replace = h('input', {type: 'checkbox', name: 'replace'});
  const skip = h('input', {type: 'checkbox', name: 'skip'});
  const outcome = h('div', {role: 'status'});
  const confirm = h('button.primary', {type: 'button', disabled: true, onclick: () => run(shown)}, 'Rewind');
  const close = h('button', {type: 'button', onclick: () => dialog.close()}, 'Close');
  let shown;
  let edits = 0;

  async function run(request) {
    const editsBefore = edits;
    confirm.disabled = true;
    try {
      const done = await control(flow, 'rewind', request);
      fill(outcome,
        h('p', h('strong', request.dryRun ? 'Dry run: ' : 'Done: '), `generation ${done.generation} ${request.dryRun ? 'would start' : 'starts'} at sequence ${done.from}.`),
        h('pre', {tabindex: 0}, Object.entries(done.targets).flatMap(([target, lines]) => lines.map(line => `${target} ${line}\n`))),
        done.pending && problem(done.pending));
      // By its sequence, since an age would have moved on.
      shown = {...request, to: done.from, dryRun: false};
      confirm.disabled = !request.dryRun || edits !== editsBefore;
    } catch (failure) {
      fill(outcome, problem(failure.message));
    }
    if (!request.dryRun) {
      close.focus();
    }
  }

  function dryRun(event) {
    event.preventDefault();
    run({to: to.value.trim(), replace: replace.checked, skip: skip.checked, dryRun: true});
  }

  function forget() {
    edits++;
    confirm.disabled = true;
    fill(outcome);
  }

  const dialog = h('dialog', {'aria-label': `Rewind ${flow}`, onclose: () => dialog.remove()},
    h('form', {onsubmit: dryRun, oninput: forget},
      h('h2', `Rewind ${flow}`),
      h('p.muted', 'The flow delivers everything again from this position.'),
      field('Position', to),
      h('label.check', replace, 'Delete the files that it wrote from there on'),
      h('label.check', skip, 'Let a target that is behind jump there, leaving records out'),
      outcome,
      h('p.row', h('button', 'Show dry run'), confirm, h('span.grow'), close)));
  document.body.append(dialog);
  dialog.showModal();
}
