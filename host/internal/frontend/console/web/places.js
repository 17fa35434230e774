// Going back. Pages are drawn after their data has come, which is too late for
// the browser to put the scroll position and the focus back by itself.

import { h } from "./dom.js";

/**
 * What each entry of the browser's history holds: a name for it, and the address that led to it.
 * @typedef {{key: string, from: string}} Entry
 */

/** @type {Map<string, {top: number, link: string | null | undefined}>} */
const places = new Map();
let currentKey = "";

history.scrollRestoration = "manual";

/**
 * Notes the place on the page that is left, draws the new one, and returns to the place that it had.
 * @param {() => Promise<void>} draw
 * @param {string} [oldURL]
 */
export async function arrive(draw, oldURL) {
  places.set(currentKey, { top: scrollY, link: document.activeElement?.closest("main a")?.getAttribute("href") });
  /** @type {Entry} */
  const entry = history.state ?? { key: crypto.randomUUID(), from: oldURL ? new URL(oldURL).hash : "" };
  history.replaceState(entry, "");
  currentKey = entry.key;
  const place = places.get(entry.key);
  scrollTo(0, 0);
  await draw();
  if (!place || currentKey !== entry.key) return;
  Array.from(document.links).find((link) => link.getAttribute("href") === place.link)?.focus({ preventScroll: true });
  scrollTo(0, place.top);
}

/**
 * Changes the address of the page that is shown.
 * @param {string} hash
 */
export function setAddress(hash) {
  history.replaceState(history.state, "", hash);
}

/** @type {[RegExp, string][]} */
const titles = [[/^#\/activity\//, "Call"], [/^#\/activity/, "Activity"], [/^#\/sessions\//, "Session"], [/^#\/sessions/, "Sessions"]];

/**
 * A link that does what the Back button does, if a page of the record led here.
 * @param {string} otherwise Where it leads if none did.
 */
export function backLink(otherwise) {
  const titleOf = (/** @type {string} */ hash) => titles.find(([pattern]) => pattern.test(hash))?.[1];
  const from = history.state?.from ?? "";
  if (!titleOf(from)) return h("a.back", { href: otherwise }, `← ${titleOf(otherwise)}`);
  const link = h("a.back", { href: from }, `← ${titleOf(from)}`);
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.back();
  });
  return link;
}
