// The preview of an undo, with what stands in its way.

import { Failure, post } from "../api.js";
import { fill, h } from "../dom.js";
import { count } from "../format.js";
import { button, choice, failure, inBatches, modal, notice } from "../widgets.js";
import { diffStat, diffView, fileBox, parseDiff } from "./diff.js";

/** What an undo does to a path, by the change that this makes to it. */
const verbs = { created: "bring back", modified: "restore", deleted: "remove", unknown: "restore" };

/**
 * Shows what an undo would do, and does it if the operator agrees.
 * @param {Scope} scope
 * @param {{title: string, anyUncertain: boolean, signal: AbortSignal}} options
 * @returns {Promise<UndoResult | undefined>} Nothing if it was canceled.
 */
export function undoDialog(scope, { title, anyUncertain, signal }) {
  const force = h("input", { type: "checkbox", onchange: () => preview() });
  const uncertain = h("input", { type: "checkbox", onchange: () => preview() });
  const forceChoice = choice(force, "Replace the later changes too", "The history keeps them, so this undo can be undone as well.");
  forceChoice.hidden = true;
  const errors = h("div"), plan = h("div.stack", {}, h("p.muted", {}, "Looking at the files…"));
  const cancel = button("Cancel", () => dialog.close(), { autofocus: true });
  const agree = button("Undo", undo, { class: "primary", disabled: true });
  const dialog = modal(title, signal, h("div.stack", {}, errors, plan), forceChoice,
    anyUncertain && choice(uncertain, "Include changes that may be someone else's", "They were made while a terminal was open, or while nothing followed the call."),
    h("div.actions.end", {}, cancel, agree));
  dialog.classList.add("wide");

  /** @type {UndoResult | undefined} */
  let done;
  /** @type {string[]} */
  let previewed = [];
  let turn = new AbortController();
  const request = () => ({ ...scope, force: force.checked, uncertain: uncertain.checked });

  /** @param {unknown} [cause] Why the last attempt did nothing. */
  async function preview(cause) {
    turn.abort();
    turn = new AbortController();
    agree.disabled = true;
    try {
      /** @type {UndoResult} */
      const result = await post("undo", request(), AbortSignal.any([signal, turn.signal]));
      previewed = result.calls;
      fill(errors, cause !== undefined && failure(cause));
      fill(plan, describe(result, force.checked));
      forceChoice.hidden = result.conflicts.length === 0 && !force.checked;
      fill(agree, result.files.length > 0 ? `Undo ${count(result.files.length, "change")}` : "Undo");
      agree.disabled = result.conflicts.length > 0 || result.files.length === 0;
    } catch (error) {
      fill(errors, failure(error));
    }
  }

  async function undo() {
    agree.disabled = cancel.disabled = true;
    try {
      // It has no signal, since an undo that has begun should end.
      /** @type {UndoResult} */
      const result = await post("undo", { ...request(), previewed });
      if (result.conflicts.length > 0) throw new Failure("Nothing was undone, because a file has changed since the preview.", 409);
      done = result;
      dialog.close();
    } catch (error) {
      cancel.disabled = false;
      cancel.focus();
      await preview(error);
    }
  }

  dialog.addEventListener("cancel", (event) => cancel.disabled && event.preventDefault());
  void preview();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(done)));
}

/**
 * @param {UndoResult} result
 * @param {boolean} forced
 */
function describe({ files, conflicts, skipped }, forced) {
  const inConflict = new Set(conflicts.map(({ path }) => path));
  return [
    conflicts.length > 0 && notice("error", h("strong", {}, `${count(conflicts.length, "conflict")}. `),
      forced ? "Undo does not replace what it could not bring back, and follows no link. Move what is in the way, and try again."
        : "This undo would also throw away what you or another call did to the paths below. An undo does all or nothing. "
          + "To keep that work, cancel and undo the other files one by one.",
      reasons(conflicts)),
    skipped.length > 0 && notice("warning", h("strong", {}, "Left as it is"), reasons(skipped)),
    files.length === 0 ? h("p", {}, "There is nothing to put back.") : h("p.muted", {}, "This is what the undo would do to the files as they are now."),
    ...inBatches(h("div.stack.tight"), files, 100, "file", (file) => step(file, inConflict.has(file.path), files.length === 1)),
  ];
}

/** @param {PathReason[]} list */
function reasons(list) {
  return inBatches(h("ul.reasons"), list, 20, "path", ({ path, reason }) => h("li", {}, h("code", {}, path), `: ${reason}`));
}

/**
 * @param {FileDiff} file
 * @param {boolean} inConflict
 * @param {boolean} alone
 */
function step(file, inConflict, alone) {
  const lines = parseDiff(file.diff ?? "");
  const title = [h("span.tag", {}, verbs[file.change]), h("code.path", {}, file.path, file.folder && "/"), inConflict && h("span.badge.deny", {}, "conflict"), diffStat(lines)];
  const without = file.withheld ? "The agent may not read this file, so its diff is not shown here." : "There is no diff to show.";
  return h("div.card", {}, fileBox(title, () => [lines.length > 0 ? diffView(lines) : h("p.muted.remark", {}, without)], (alone || inConflict) && lines.length < 100));
}
