// Updates a live view in place, so that focus, selection and scroll positions stay.
// Listeners of new elements are not carried over, so a view that uses this listens on its root.

const keyOf = node => node.dataset?.key;

/** Makes an element's children like these, changing only what differs. A child with a data-key stays the same element. */
export function reconcile(parent, ...content) {
  const wanted = content.flat(Infinity).filter(Boolean).map(each => each instanceof Node ? each : new Text(each));
  const keys = new Set(wanted.map(keyOf));
  const keyed = new Map();
  for (const old of [...parent.childNodes].filter(keyOf)) {
    keys.has(keyOf(old)) ? keyed.set(keyOf(old), old) : old.remove();
  }
  let next = parent.firstChild;
  for (const fresh of wanted) {
    const key = keyOf(fresh);
    while (key && keyed.has(key) && next && !keyOf(next)) {
      next = next.nextSibling;
      next.previousSibling.remove();
    }
    const old = key ? keyed.get(key) : next && !keyOf(next) && next.nodeName === fresh.nodeName && next;
    keyed.delete(key);
    if (old && old === next) {
      next = next.nextSibling;
    } else {
      const focused = document.activeElement;
      parent.insertBefore(old || fresh, next);
      if (document.activeElement !== focused) {
        focused.focus({preventScroll: true});
      }
    }
    if (old && !old.isEqualNode(fresh)) {
      update(old, fresh);
    }
  }
  while (next) {
    const stale = next;
    next = next.nextSibling;
    stale.remove();
  }
}

function update(old, fresh) {
  if (old instanceof Text) {
    old.data = fresh.data;
    return;
  }
  old.getAttributeNames().filter(name => !fresh.hasAttribute(name)).forEach(name => old.removeAttribute(name));
  [...fresh.attributes].filter(({name, value}) => old.getAttribute(name) !== value).forEach(({name, value}) => old.setAttribute(name, value));
  reconcile(old, [...fresh.childNodes]);
}
