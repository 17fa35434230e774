// Every element is made here, and every string becomes a text node with its
// invisible characters shown. So no page can forget to escape something.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} Attributes */

// The same characters as in the Go package visible. After a character that is not
// ASCII, the joiners and U+FE0F belong to ordinary words and emoji.
const unseen = String.raw`(?! |(?<=\P{ASCII})(?:\u200c|\u200d|\ufe0f))[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{DI}\u2800]`;
const hiddenInLine = new RegExp(`((?:${unseen}){1,1000})`, "gu");
const hiddenInBlock = new RegExp(`((?:(?![\n\t])${unseen}){1,1000})`, "gu");

/** @type {Record<string, string>} */
const named = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** @param {string} run */
function escape(run) {
  return Array.from(run, (character) => {
    const code = character.codePointAt(0) ?? 0;
    const [prefix, width] = code < 0x80 ? ["\\x", 2] : code <= 0xffff ? ["\\u", 4] : ["\\U", 8];
    return named[character] ?? prefix + code.toString(16).padStart(width, "0");
  }).join("");
}

/**
 * Returns text as one line, with its invisible characters written as escapes.
 * @param {string} text
 */
export function visible(text) {
  return text.replace(hiddenInLine, escape);
}

/**
 * @param {Element} parent Only a `pre` keeps line feeds and tabs.
 * @param {string} text
 */
function appendText(parent, text) {
  const hidden = parent.localName === "pre" ? hiddenInBlock : hiddenInLine;
  const parts = text.split(hidden);
  if (parts.length > 400) {
    parent.append(text.replace(hidden, escape)); // a mark for each would stall the page
    return;
  }
  parts.forEach((part, i) => parent.append(i % 2 ? h("span.escape", {}, escape(part)) : part));
}

/**
 * Adds children to an element.
 * @param {Element} parent
 * @param {...(Child | Child[])} children
 */
export function add(parent, ...children) {
  for (const child of children.flat()) {
    if (child instanceof Node) parent.append(child);
    else if (child || child === 0) appendText(parent, String(child));
  }
}

/**
 * Replaces an element's children.
 * @param {Element} parent
 * @param {...(Child | Child[])} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren();
  add(parent, ...children);
}

/**
 * Makes an element from a tag with classes, such as "p.muted". A function among the attributes is a listener.
 * @template {string} Name
 * @param {Name} name
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 * @returns {(Name extends `${infer Tag}.${string}` ? Tag : Name) extends infer Tag extends keyof HTMLElementTagNameMap
 *   ? HTMLElementTagNameMap[Tag] : never}
 */
export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key.slice("on".length), value);
    else if (typeof value === "boolean") element.toggleAttribute(key, value);
    else if (value !== undefined) element.setAttribute(key, key === "value" ? String(value) : visible(String(value)));
  }
  add(element, ...children);
  return /** @type {never} */ (element);
}

/**
 * Returns an element of index.html.
 * @param {string} selector
 */
export function part(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** @type {WeakMap<Element, string>} */
const sources = new WeakMap();

/**
 * Gives parent a child for each item. The child of an item that has not changed
 * is left alone, and so keeps its focus and its selected text.
 * @template Item
 * @param {Element} parent
 * @param {Item[]} items
 * @param {(item: Item) => Element} render
 */
export function sync(parent, items, render) {
  const old = new Map(Array.from(parent.children, (child) => [sources.get(child), child]));
  const wanted = items.map((item) => {
    const source = JSON.stringify(item);
    const child = old.get(source) ?? render(item);
    old.delete(source);
    sources.set(child, source);
    return child;
  });
  old.forEach((child) => child.remove());
  wanted.forEach((child, i) => {
    if (parent.children[i] !== child) parent.insertBefore(child, parent.children[i] ?? null);
  });
}
