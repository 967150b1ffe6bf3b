// Finding elements, and making one look like another while the parts that are the same stay in place.
export const one = (selector, within = document) => within.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Scripts and the reader set these; the server never does.
const OWN_ATTRIBUTES = ["open", "aria-busy", "aria-disabled", "data-current"];
const isOutcome = (node) => node?.classList?.contains("outcome");

// An item whose stamp differs is another item, so its tick and its focus are not carried over.
function identity(element) {
  const { item, seen } = element.dataset;
  return [element.tagName, element.id, element.getAttribute("class"), element.getAttribute("name"), item, seen].join();
}

// What stays keeps its focus, its scroll position and what was typed into it.
export function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !OWN_ATTRIBUTES.includes(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const children = morphedChildren(old, fresh);
  const wanted = new Set(children);
  for (const node of [...old.childNodes]) {
    if (!wanted.has(node) && !isOutcome(node)) node.remove();
  }
  let next = old.firstChild;
  for (const node of children) {
    while (isOutcome(next)) next = next.nextSibling;
    if (node === next) next = next.nextSibling;
    else old.insertBefore(node, next);
  }
}

function morphedChildren(old, fresh) {
  const spare = Map.groupBy(old.children, identity);
  return [...fresh.childNodes].map((node) => {
    const kept = node instanceof Element && spare.get(identity(node))?.shift();
    if (kept) morph(kept, node);
    return kept || node;
  });
}
