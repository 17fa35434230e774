// The files that a session or a call changed, each with its diff and a way to undo it.

import { get } from "../api.js";
import { fill, h, sync } from "../dom.js";
import { count } from "../format.js";
import { button, failure, notice } from "../widgets.js";
import { diffStat, diffView, fileBox, parseDiff } from "./diff.js";
import { undoDialog } from "./undo.js";

/** How many files are listed at a time, and the most lines of a diff that starts open. */
const batch = 100, openLines = 400;

/** @param {FileChange} file */
const canUndo = (file) => !file.undone && !file.not_kept;

/**
 * @param {Scope} scope
 * @param {AbortSignal} signal
 */
export function changesSection(scope, signal) {
  const noun = "session" in scope ? "session" : "call";
  /** @type {FileChange[]} */
  let files = [];
  let shown = batch;
  const title = h("h2.label", { tabindex: -1 }), messages = h("div"), errors = h("div"), list = h("div.stack.files");
  const undoAll = button(`Undo this ${noun}…`, () => undo(scope, `Undo this ${noun}`, files), { class: "danger", hidden: true });
  const more = button("", showMore, { class: "more", hidden: true });
  const element = h("section.changed", {}, title, h("div.stack", {}, messages, errors, list, more));

  /** Fetches the changes again, and reports whether there are any, or an error, to show. */
  async function refresh() {
    let failed = false;
    try {
      files = await get(`changes?${new URLSearchParams(scope)}`, signal);
      fill(errors, files.length === 0 && h("p.card.padded.muted", {}, `The history has no changes of this ${noun}.`));
    } catch (error) {
      fill(errors, failure(error));
      failed = true;
    }
    draw();
    return failed || files.length > 0;
  }

  function draw() {
    fill(title, "Changed files", files.length > 0 && ` · ${files.length}`);
    sync(list, files.slice(0, shown), (file) => fileCard(file, scope, undo, signal));
    undoAll.hidden = !files.some(canUndo);
    more.hidden = files.length <= shown;
    fill(more, `Show more (${count(files.length - shown, "file")} left)`);
  }

  function showMore() {
    shown += batch;
    draw();
  }

  /**
   * @param {Scope} part
   * @param {string} question
   * @param {FileChange[]} covered
   */
  async function undo(part, question, covered) {
    // Naming a call takes in its uncertain changes anyway.
    const anyUncertain = noun === "session" && covered.some((file) => file.uncertain && canUndo(file));
    const result = await undoDialog(part, { title: question, anyUncertain, signal });
    if (!result) return;
    await refresh();
    fill(messages, h("div", { role: "status" }, notice("info", h("strong", {}, `Put back ${count(result.files.length, "path")}. `),
      result.call_id && ["To take that back, ", h("a", { href: `#/activity/${result.call_id}` }, "open the undo"), " and undo it."])));
    title.focus();
  }

  return { element, undoAll, refresh };
}

/**
 * @param {FileChange} file
 * @param {Scope} scope
 * @param {(part: Scope, question: string, covered: FileChange[]) => unknown} undo
 * @param {AbortSignal} signal
 */
function fileCard(file, scope, undo, signal) {
  const { workspace, path } = file;
  const part = { ...scope, workspace, path };
  const lines = parseDiff(file.diff ?? "");
  const title = [
    h("code.path", {}, path, file.folder && "/"),
    file.change !== "modified" && h("span.tag", {}, file.change),
    file.flagged && h("span.badge.ask", { title: "A rule asks about writing this path, or denies it." }, `rule: ${file.flagged}`),
    file.uncertain && h("span.badge.ask", {}, "may be someone else's"),
    file.masked && h("span.tag", {}, "secrets masked"),
    file.undone && h("span.badge.allow", {}, "undone"),
    diffStat(lines),
  ];

  /** @param {Record<string, string>} options */
  async function fetchDiff(options) {
    try {
      /** @type {FileChange[]} */
      const found = await get(`changes?${new URLSearchParams({ ...part, ...options })}`, signal);
      const whole = found.find((other) => other.path === path);
      fill(body, whole?.diff ? diffView(parseDiff(whole.diff)) : remark("The history no longer has this diff."));
    } catch (error) {
      fill(body, failure(error));
    }
  }
  const body = h("div");

  function content() {
    if (file.not_kept) fill(body, remark(`This cannot be shown or undone: ${file.not_kept}.`));
    else if (file.withheld) fill(body, remark("The agent may not read this file. ", button("Show its diff", () => fetchDiff({ show_denied: "" }), { class: "link" })));
    else if (file.deferred) void fetchDiff({});
    else fill(body, lines.length > 0 ? diffView(lines) : remark(file.folder ? "It is a folder." : "It is empty."));
    return [body];
  }

  const calls = "session" in scope && `#/activity?${new URLSearchParams({ session: scope.session, path, changed: "yes" })}`;
  return h("div.card.changed-file", {},
    fileBox(title, content, !file.undone && !file.deferred && lines.length <= openLines),
    h("div.actions", {},
      calls && h("a", { href: calls, "aria-label": `Calls that changed ${path}` }, "Calls"),
      canUndo(file) && button("Undo…", () => undo(part, "Undo this file", [file]), { "aria-label": `Undo ${path}` })));
}

/** @param {...import("../dom.js").Child} text */
const remark = (...text) => h("p.muted.remark", {}, text);
