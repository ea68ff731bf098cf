// Builds elements. A string is always text here, and never markup.

/**
 * @typedef {Node | string | number | false | null | undefined} Leaf
 * @typedef {Leaf | Children} Child
 * @typedef {readonly Child[]} Children
 * @typedef {Record<string, string | number | boolean | null | undefined | Record<string, string> | ((event: any) => unknown)>} Props
 *   Attributes. One that is false, null or undefined is left out; a function is a
 *   handler, such as onclick; and style is an object of CSS properties.
 */

/**
 * Makes an HTML element.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Props} [props]
 * @param {Children} children
 */
export function h(tag, props = {}, ...children) {
  return fill(document.createElement(tag), props, children);
}

/**
 * Makes an SVG element.
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Props} [props]
 * @param {Children} children
 */
export function svg(tag, props = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), props, children);
}

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Props} props
 * @param {Children} children
 */
function fill(element, props, children) {
  for (const [name, value] of Object.entries(props)) {
    if (value === false || value === null || value === undefined) continue;
    if (typeof value === "function") Object.assign(element, { [name]: value });
    else if (typeof value === "object") for (const [key, text] of Object.entries(value)) element.style.setProperty(key, text);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const node of nodesOf(children)) element.append(node);
  return element;
}

/**
 * @param {Child} child
 * @returns {Node[]}
 */
function nodesOf(child) {
  if (child === false || child === null || child === undefined || child === "") return [];
  if (child instanceof Node) return [child];
  return typeof child === "object" ? child.flatMap(nodesOf) : [document.createTextNode(String(child))];
}

/**
 * Replaces a parent's children.
 * @param {Element} parent
 * @param {Children} children
 */
export function put(parent, ...children) {
  parent.replaceChildren(...nodesOf(children));
}

/**
 * Makes a parent's children look like these, and keeps the elements that are there, so
 * that a live view holds on to focus, selection and what is unfolded. The children must be
 * plain: nothing else may hold them, and onclick is the only handler that carries over.
 * @param {Element} parent
 * @param {Children} children
 */
export function patch(parent, ...children) {
  const wanted = nodesOf(children);
  const present = [...parent.childNodes];
  for (const extra of present.slice(wanted.length)) extra.remove();
  wanted.forEach((next, i) => {
    const old = present[i];
    if (!old) parent.append(next);
    else if (old.nodeName !== next.nodeName) old.replaceWith(next);
    else if (old instanceof HTMLElement || old instanceof SVGElement) morph(old, /** @type {typeof old} */ (next));
    else if (old.nodeValue !== next.nodeValue) old.nodeValue = next.nodeValue;
  });
}

/**
 * @param {HTMLElement | SVGElement} old
 * @param {HTMLElement | SVGElement} next
 */
function morph(old, next) {
  for (const name of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (name === "style") old.style.cssText = next.style.cssText; // a strict policy refuses the attribute
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  old.onclick = next.onclick;
  patch(old, [...next.childNodes]);
}
