// The dialog for a rewind. It can be carried out only as its dry run has just shown it.
import {control} from './api.js';
import {field, fill, h, position, problem, whole} from './dom.js';

/** Says what becomes of the first delivery, which the server does only when asked to replace it. */
function duplicates({targets}, {replace}) {
  const again = Object.keys(targets).filter(target => targets[target].some(line => /^delivers .* again$/.test(line)));
  return !replace && again.length > 0 && h('p.notice.warn', `What was already delivered stays in ${again.join(' and ')}, so these records will be there twice, `,
    'unless a target overwrites by key. For files, choose to delete the old ones to avoid duplicates.');
}

export function rewind(flow, onDone) {
  const to = h('input', {name: 'to', required: true, placeholder: '1200, 15m, 2026-12-25T09:00:00Z or earliest'});
  const replace = h('input', {type: 'checkbox', name: 'replace'});
  const skip = h('input', {type: 'checkbox', name: 'skip'});
  const outcome = h('div', {role: 'status'});
  const confirm = h('button.primary', {type: 'button', disabled: true, onclick: () => run(shown)}, 'Rewind');
  const close = h('button', {type: 'button', onclick: () => dialog.close()}, 'Close');
  let shown;
  let edits = 0;
  let isBusy = false;

  async function run(request) {
    const editsBefore = edits;
    if (isBusy) {
      return;
    }
    const startedMillis = performance.now();
    const doing = request.dryRun ? 'Working it out…' : 'Rewinding…';
    const progress = h('p.notice', doing);
    const ticking = setInterval(() => fill(progress, `${doing} ${whole((performance.now() - startedMillis) / 1000)} s.`), 1000);
    fill(outcome, progress);
    isBusy = confirm.disabled = true;
    try {
      const done = await control(flow, 'rewind', request);
      fill(outcome,
        h('p', h('strong', request.dryRun ? 'Dry run: ' : 'Done: '), `generation ${done.generation} ${request.dryRun ? 'would start' : 'starts'} at sequence ${done.from}.`),
        h('pre', {tabindex: 0}, Object.entries(done.targets).flatMap(([target, lines]) => lines.map(line => `${target} ${line}\n`))),
        duplicates(done, request),
        done.pending && problem(done.pending));
      // By its sequence, since an age would have moved on.
      shown = {...request, to: done.from, dryRun: false};
      confirm.disabled = !request.dryRun || edits !== editsBefore;
    } catch (failure) {
      fill(outcome, problem(failure.message));
    }
    clearInterval(ticking);
    isBusy = false;
    if (!request.dryRun) {
      onDone?.();
      // Someone who closed the dialog meanwhile still has to learn the result.
      if (!dialog.isConnected) {
        document.body.append(dialog);
        dialog.showModal();
      }
      close.focus();
    }
  }

  function dryRun(event) {
    event.preventDefault();
    run({to: position(to.value), replace: replace.checked, skip: skip.checked, dryRun: true});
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
