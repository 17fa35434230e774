// The parts that several pages are made of.

import { Failure } from "./api.js";
import { add, fill, h, part } from "./dom.js";
import { count, sentence } from "./format.js";

/** @import {Attributes, Child} from "./dom.js" */

/**
 * What a page is given: where to draw, its part of the address, and a signal that aborts when it is left.
 * @typedef {{root: HTMLElement, id: string, query: URLSearchParams, signal: AbortSignal}} Page
 */

/**
 * @param {string} title
 * @param {Child | Child[]} lead
 * @param {...Child} actions
 */
export function heading(title, lead, ...actions) {
  return h("header.heading", {}, h("div", {}, h("h1", {}, title), h("p.muted", {}, lead)), actions);
}

/**
 * @param {Child | Child[]} label
 * @param {() => unknown} onclick
 * @param {Attributes} attributes
 */
export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/**
 * @param {string} title
 * @param {...Child} advice
 */
export function empty(title, ...advice) {
  return h("div.empty", {}, h("h2", {}, title), h("p.muted", {}, advice));
}

/** @param {Decision | ""} decision */
export function badge(decision) {
  return h(`span.badge.${decision || "unjudged"}`, {}, decision || "unjudged");
}

/**
 * @param {"info" | "warning" | "error"} kind
 * @param {...(Child | Child[])} content
 */
export function notice(kind, ...content) {
  return h(`div.notice.${kind}`, {}, ...content);
}

/**
 * Shows a message whose line breaks count.
 * @param {string} text
 */
export function prose(text) {
  return h("pre.prose", {}, sentence(text));
}

/** @param {Problem} problem */
export function problemText({ line, summary, detail }) {
  return [h("strong", {}, line ? `Line ${line}: ` : "", summary), prose(detail)];
}

/**
 * Explains what was thrown. A request that was aborted has nothing to explain.
 * @param {unknown} error
 */
export function failure(error) {
  if (error instanceof DOMException && error.name === "AbortError") return null;
  const problems = error instanceof Failure ? error.problems : [];
  const box = notice("error", prose(error instanceof Error ? error.message : String(error)), problems.flatMap(problemText));
  box.role = "alert";
  // The frame removes these once the page has reconnected.
  box.classList.toggle("offline", error instanceof Failure && [0, 401].includes(error.status));
  return box;
}

/** @type {number | undefined} */
let toastTimer;

/** @param {string} message */
export function toast(message) {
  fill(part("#toast"), h("div.toast", {}, message));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(part("#toast")), 4000);
}

/** @param {Rule} rule */
export function ruleLink(rule) {
  const place = `${rule.file.split(/[\\/]/).pop()}:${rule.line}`;
  return h("a", { href: `#/policy?file=${encodeURIComponent(rule.file)}&line=${rule.line}`, title: rule.file }, place);
}

/**
 * Adds items a batch at a time, since a call may have more than a page can bear. It says how many are left.
 * @template Item
 * @param {Element} parent
 * @param {Item[]} items
 * @param {number} batch
 * @param {string} noun
 * @param {(item: Item) => Element} render
 */
export function inBatches(parent, items, batch, noun, render) {
  let shown = 0;
  const more = button("", next, { class: "more" });
  function next() {
    add(parent, items.slice(shown, shown += batch).map(render));
    fill(more, `Not all of it is shown. Show more (${count(items.length - shown, noun)} left)`);
    more.hidden = shown >= items.length;
  }
  next();
  return [parent, more];
}

/** @param {Effect[]} effects */
export function effectList(effects) {
  return inBatches(h("ul.effects"), effects, 100, "effect", ({ decision, subject, why, rule, reason }) =>
    h("li", {}, badge(decision), h("div", {},
      h("code", {}, subject),
      h("p.muted", {}, sentence(why), rule && [" · ", ruleLink(rule)]),
      reason && h("p.reason", {}, reason.trim()))));
}

/**
 * Shows a command, a diff or other text. It wraps and has no scroll bar of its
 * own, so that nothing can hide beyond an edge.
 * @param {string} text
 * @param {"command" | "diff" | "text"} format
 */
export function codeBlock(text, format = "text") {
  let inHunk = false;
  const lines = text.replace(/\n$/, "").split("\n").flatMap((line) => {
    inHunk ||= line.startsWith("@@");
    const kind = format !== "diff" ? "plain" : !inHunk ? "file" : { "+": "added", "-": "removed", "@": "hunk" }[line.charAt(0)] ?? "plain";
    return (line.match(/.{1,2000}/gsu) ?? [""]).map((piece) => ({ kind, piece }));
  });
  return h(`div.code.${format}`, {}, inBatches(h("div"), lines, 400, "line", ({ kind, piece }) => h(`pre.${kind}`, {}, piece)));
}

/** @param {([string, Child | Child[]] | false)[]} rows Those with no value are left out. */
export function facts(rows) {
  return h("dl.facts", {}, rows.map((row) => row && row[1] ? h("div", {}, h("dt", {}, row[0]), h("dd", {}, row[1])) : null));
}

/** @param {Field[]} fields */
export function fieldList(fields) {
  return h("div", {}, inBatches(h("dl.fields"), fields, 100, "field", ({ name, text }) =>
    h("div", {}, h("dt", {}, name), h("dd", {}, text.length > 200 || text.includes("\n") ? codeBlock(text) : h("code", {}, text || '""')))));
}

/**
 * Opens a modal dialog, which goes when it is closed or the page is left.
 * @param {string} title
 * @param {AbortSignal} signal
 * @param {...(Child | Child[])} content
 */
export function modal(title, signal, ...content) {
  const dialog = h("dialog", { "aria-label": title }, h("h2", {}, title), ...content);
  dialog.addEventListener("close", () => dialog.remove());
  signal.addEventListener("abort", () => dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Asks before an action that matters.
 * @param {{title: string, action: string, danger?: boolean, signal: AbortSignal}} question
 * @param {...(Child | Child[])} content
 * @returns {Promise<boolean>}
 */
export function confirm({ title, action, danger, signal }, ...content) {
  return new Promise((resolve) => {
    const dialog = modal(title, signal, ...content, h("div.actions.end", {},
      button("Cancel", () => dialog.close()),
      button(action, () => dialog.close("yes"), { class: danger ? "danger" : "primary", autofocus: true })));
    // A key that is still down from opening the dialog does not answer it.
    dialog.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"));
  });
}

/**
 * A labeled tick box, radio button or switch.
 * @param {HTMLInputElement} input
 * @param {Child | Child[]} label
 * @param {Child | Child[]} [hint]
 */
export function choice(input, label, hint) {
  return h("label.choice", {}, input, h("span", {}, h("span.name", {}, label), hint ? h("span.hint", {}, hint) : null));
}

/**
 * @param {Child} label
 * @param {Child | Child[]} control
 * @param {Child | Child[]} [hint]
 */
export function labeled(label, control, hint) {
  return h("label.field", {}, h("span.name", {}, label), control, hint ? h("span.hint", {}, hint) : null);
}
