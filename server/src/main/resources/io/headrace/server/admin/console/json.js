// Reads JSON as text. JSON.parse would move keys that look like numbers, and drop repeated ones.

/** Where each token of valid JSON starts and ends. */
function* tokens(text) {
  for (let start = 0, end; start < text.length; start = end) {
    end = start + 1;
    if (text[start] === '"') {
      while (end < text.length && text[end] !== '"') {
        end += text[end] === '\\' ? 2 : 1;
      }
      end++;
    } else if (text[start] <= ' ') {
      continue;
    } else if (!'{}[],:'.includes(text[start])) {
      while (text[end] > ' ' && !'{}[],:'.includes(text[end])) {
        end++;
      }
    }
    yield [start, end];
  }
}

/** An object's members in order, each as its name and its value's JSON. Any other value has none. */
export function members(text = '') {
  const found = [];
  let depth = 0;
  let name;
  let valueStart;
  for (const [start, end] of text.trimStart().startsWith('{') ? tokens(text) : []) {
    const first = text[start];
    if (depth === 1 && name === undefined && first === '"') {
      name = JSON.parse(text.slice(start, end));
    } else if (depth === 1 && first === ':') {
      valueStart = end;
    } else if (depth === 1 && name !== undefined && ',}'.includes(first)) {
      found.push([name, text.slice(valueStart, start).trim()]);
      name = undefined;
    }
    depth += '{['.includes(first) ? 1 : '}]'.includes(first) ? -1 : 0;
  }
  return found;
}

/** Indents JSON and changes nothing else. It stops once it has more than the most characters. */
export function indent(text, most = Infinity) {
  let shown = '';
  let depth = 0;
  let previous = ':';
  for (const [start, end] of tokens(text)) {
    const first = text[start];
    const [hasOpened, closes] = ['{['.includes(previous), '}]'.includes(first)];
    depth += hasOpened - closes;
    shown += (hasOpened !== closes || previous === ',' ? `\n${'  '.repeat(depth)}` : '') + text.slice(start, end) + (first === ':' ? ' ' : '');
    previous = first;
    if (shown.length > most) {
      break;
    }
  }
  return shown;
}
