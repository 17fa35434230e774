// One file's diff, with the numbers of its lines.

import { h } from "../dom.js";
import { number } from "../format.js";
import { inBatches } from "../widgets.js";

/** @typedef {{kind: "added" | "removed" | "same" | "hunk" | "remark", text: string, before?: number, after?: number}} Line */

/** The lines of git's header that say no more than the file's title does. */
const redundant = /^(diff --git |--- |\+\+\+ |(new|deleted) file mode 100644$|$)/;

/**
 * Reads a diff in git's format.
 * @param {string} diff
 */
export function parseDiff(diff) {
  /** @type {Line[]} */
  const lines = [];
  let before = 0, after = 0, inHunk = false;
  for (const text of diff.split("\n")) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (hunk) {
      [before, after, inHunk] = [Number(hunk[1]), Number(hunk[2]), true];
      lines.push({ kind: "hunk", text });
    } else if (inHunk && text.startsWith("+")) {
      lines.push({ kind: "added", text, after: after++ });
    } else if (inHunk && text.startsWith("-")) {
      lines.push({ kind: "removed", text, before: before++ });
    } else if (inHunk && text.startsWith(" ")) {
      lines.push({ kind: "same", text, before: before++, after: after++ });
    } else {
      inHunk &&= !text.startsWith("diff --git "); // a file that became a link has two headers
      if (!redundant.test(text)) lines.push({ kind: "remark", text });
    }
  }
  return lines;
}

/** @param {Line[]} lines */
export function diffStat(lines) {
  const [added, removed] = ["added", "removed"].map((kind) => lines.filter((line) => line.kind === kind).length);
  return h("span.diffstat", {}, added > 0 && h("span.added", {}, `+${number(added)}`), removed > 0 && h("span.removed", {}, `−${number(removed)}`));
}

/** @param {Line[]} lines */
export function diffView(lines) {
  // The style sheet draws the numbers, so that they are not copied with the text.
  return h("div.file-diff", {}, inBatches(h("div"), lines, 5000, "line", ({ kind, text, before, after }) =>
    h(`div.${kind}`, { "data-before": before, "data-after": after }, h("pre", {}, text))));
}

/**
 * A file's title, which opens to show more. That is drawn when it is first needed.
 * @param {import("../dom.js").Child[]} title
 * @param {() => import("../dom.js").Child[]} content
 * @param {boolean} open
 */
export function fileBox(title, content, open) {
  const box = h("details.file", { open }, h("summary", {}, title));
  const draw = () => box.open && box.children.length === 1 && box.append(h("div", {}, content()));
  box.addEventListener("toggle", draw);
  draw();
  return box;
}
