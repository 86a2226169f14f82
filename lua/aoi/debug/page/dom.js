// Small helpers for the document. The user's text reaches it as text nodes and attribute values only.

/**
 * @template {Element} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [kind]
 * @returns {Kind}
 */
export function byId(id, kind) {
  /** @type {Element | null} */
  const found = document.getElementById(id);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`The page lacks #${id}`);
  return /** @type {Kind} */ (/** @type {Element} */ (found));
}

/**
 * @param {string} tag
 * @param {Partial<HTMLElement> & {type?: string}} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @typedef {[tag: string, attributes: Record<string, string | number>, text?: string]} Mark an SVG element */

/**
 * Makes an SVG element's children match some marks. It reuses children, so marks of one tag need the same attributes.
 * @param {Element} group
 * @param {Mark[]} marks
 */
export function fill(group, marks) {
  let node = group.firstElementChild;
  for (const [tag, attributes, text] of marks) {
    if (node?.tagName !== tag) node = group.insertBefore(document.createElementNS(group.namespaceURI, tag), node);
    for (const name in attributes) node.setAttribute(name, String(attributes[name]));
    if (text !== undefined) node.textContent = text;
    node = node.nextElementSibling;
  }
  while (node) {
    const next = node.nextElementSibling;
    node.remove();
    node = next;
  }
}
