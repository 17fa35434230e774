// An editor for HCL: a transparent text area over a copy of its text, which has
// the colors, the file's line numbers and the marks of problems.

import { h } from "../dom.js";

const tokens = /(^(?:<{7} |={7}$|>{7} ).*|"(?:[^"\\]|\\.)*"?|(?:#|\/\/).*|^\s*(?:allow|ask|deny|test|policy)\b)/;

/**
 * The class of a token, by its first character. A keyword is its own class.
 * @type {Record<string, string>}
 */
const kinds = { '"': "string", "#": "comment", "/": "comment", "<": "conflict", "=": "conflict", ">": "conflict" };

/** @param {string} line */
function colored(line) {
  return line.split(tokens).map((text, i) => {
    if (i % 2 === 0) return text;
    return h(`pre.token.${kinds[text.charAt(0)] ?? text.trim()}`, {}, text);
  });
}

/**
 * Shows a whole file, which cannot be edited, in a dialog. It takes the focus, so that keys scroll it.
 * @param {string} text
 */
export function hclListing(text) {
  const rows = text.replace(/\n$/, "").split("\n").map((line) => h("pre", {}, colored(line)));
  return {
    element: h("div.hcl.listing", { tabindex: -1, autofocus: true }, h("div.copy", {}, rows)),

    /** @param {number} line */
    point(line = 0) {
      rows[line - 1]?.classList.add("warning");
      rows[line - 1]?.scrollIntoView({ block: "center" });
    },
  };
}

/** @param {() => void} onInput */
export function hclEditor(onInput) {
  let firstLine = 1;
  /** @type {string[]} */
  let painted = [];
  const copy = h("div.copy", { "aria-hidden": "true" });
  const area = h("textarea", {
    "aria-label": "Policy", spellcheck: "false", autocapitalize: "off", autocomplete: "off",
    oninput() {
      paint();
      onInput();
    },
  });

  /** Redraws only the lines between the unchanged start and the unchanged end. */
  function paint() {
    const lines = area.value.split("\n");
    const most = Math.min(lines.length, painted.length);
    let head = 0, tail = 0;
    while (head < most && lines[head] === painted[head]) head++;
    while (head + tail < most && lines.at(-1 - tail) === painted.at(-1 - tail)) tail++;
    Array.from(copy.children).slice(head, painted.length - tail).forEach((row) => row.remove());
    const after = copy.children[head] ?? null;
    for (const line of lines.slice(head, lines.length - tail)) copy.insertBefore(h("pre", {}, colored(line)), after);
    painted = lines;
  }

  return {
    element: h("div.hcl", {}, copy, area),
    text: () => area.value,
    focus: () => area.focus({ preventScroll: true }),

    /**
     * @param {string} text
     * @param {number} line Where the text starts in the file.
     */
    set(text, line) {
      if (area.value !== text) area.value = text; // which moves the caret
      firstLine = line;
      copy.style.counterReset = `line ${line - 1}`;
      paint();
    },

    /** @param {Problem[]} problems */
    mark(problems) {
      copy.querySelectorAll(".error, .warning").forEach((row) => row.classList.remove("error", "warning"));
      for (const { line, severity } of problems) copy.children[(line ?? 0) - firstLine]?.classList.add(severity);
    },

    /** @param {number | undefined} line Of the file. One outside the text is ignored. */
    goTo(line) {
      const index = (line ?? 0) - firstLine;
      if (!copy.children[index]) return;
      const start = painted.slice(0, index).reduce((offset, text) => offset + text.length + 1, 0);
      area.focus({ preventScroll: true });
      area.setSelectionRange(start, start + painted[index].length);
      copy.children[index].scrollIntoView({ block: "center" });
    },
  };
}
