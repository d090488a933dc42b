// What the other modules share. Users' text only ever enters the page as text nodes or attributes.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Listen on the whole page, since cards are unpacked long after it has loaded. */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(`.hookfit ${selector}`);
    if (element) handle(element, event);
  });
}

/** The text that `markup.py` packed. */
export function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).text();
}

const unpacked = new WeakMap();

/** The data that an element carries packed. */
export function dataOf(element) {
  if (!unpacked.has(element)) unpacked.set(element, unpack(element.dataset.json).then(JSON.parse));
  return unpacked.get(element);
}

export function download(blob, name) {
  const link = html("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
