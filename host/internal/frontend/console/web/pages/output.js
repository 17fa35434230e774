// One stream of a call's output: in its colors, a portion at a time or whole, with a search.

import { get, request } from "../api.js";
import { add, fill, h } from "../dom.js";
import { count, number, size } from "../format.js";
import { debounced } from "../timing.js";
import { button, failure } from "../widgets.js";

/** How much output is fetched unasked, and how much of its end "Skip to the end" shows. One chunk from the server covers it. */
const portion = 60 << 10;
/** How much more of a running command is shown once its end has been reached. */
const following = 1 << 20;
/** Less output than this is read at a glance, and gets no search. */
const searchable = 512;

/**
 * @param {string} id
 * @param {"stdout" | "stderr"} stream
 * @param {string} title
 * @param {AbortSignal} signal
 */
export function outputSection(id, stream, title, signal) {
  const address = `calls/${id}/${stream}`;
  let next = 0, total = 0, wanted = portion, style = "", reading = Promise.resolve();
  /** What to mark in the output, once a search has led there. */
  let sought = "";
  let block = h("pre"), blockStart = 0;
  const text = h("div.code.output", { tabindex: 0, role: "group", "aria-label": title }, block);
  const matches = h("div.matches.stack.tight", { hidden: true });
  const amount = h("span"), errors = h("div");
  const search = h("input", { type: "search", placeholder: "Search", "aria-label": `Search the ${title.toLowerCase()}`, oninput: debounced(find, signal) });
  const more = h("div.actions", {},
    button("Show more", () => show(() => { wanted = next + portion; })),
    button("Show all", () => show(() => { wanted = total + following; })),
    button("Skip to the end", skip));
  const element = h("section.stream", { hidden: true },
    h("header.spread", {}, h("h2.label", {}, title, amount), h("div.actions", {}, search, button("Download", download))),
    h("div.stack", {}, matches, text, more, errors));

  const explain = (/** @type {unknown} */ error) => fill(errors, failure(error));
  const show = (/** @type {() => void} */ choose) => read(choose).then(() => fill(errors), explain);

  /** @param {...import("../dom.js").Child} message */
  function gap(...message) {
    block = h("pre");
    add(text, h("p.gap", {}, message), block);
  }

  /**
   * Empties the box, to go on at another place.
   * @param {number} offset
   */
  function startAt(offset) {
    block = h("pre");
    fill(text, offset === 0 && block);
    if (offset > 0) gap(`${size(offset)} skipped. `, button("Go to the start", () => show(() => startAt(0)), { class: "link" }));
    text.scrollTop = 0;
    [next, blockStart, wanted, style] = [offset, offset, offset + portion, ""];
  }

  async function skip() {
    await show(() => {
      if (total - portion > next) startAt(total - portion);
      wanted = total + following;
    });
    text.scrollTop = text.scrollHeight;
  }

  /** Reads take turns, since each starts where the last ended. */
  function read(before = () => {}) {
    return reading = reading.catch(() => {}).then(async () => {
      before();
      let waiting = false; // for the rest of a character or a sequence, which the server holds back until it is whole
      for (;;) {
        /** @type {Chunk} */
        const chunk = await get(`${address}?${new URLSearchParams({ offset: String(next), style })}`, signal);
        if (next >= wanted) {
          total = chunk.total;
          break;
        }
        const atEnd = next > 0 && next >= total && text.scrollHeight - text.scrollTop - text.clientHeight < 4;
        append(chunk);
        if (atEnd) text.scrollTop = text.scrollHeight; // keep up with a running command
        waiting = chunk.next === next;
        ({ next, total, style } = chunk);
        if (waiting || next >= total) break;
      }
      element.hidden = total === 0;
      search.hidden = total < searchable;
      more.hidden = waiting || next >= total;
      fill(amount, ` · ${size(total)}`);
    });
  }

  /** @param {Chunk} chunk */
  function append(chunk) {
    if (chunk.dropped > 0) gap(`${size(chunk.dropped)} not kept`);
    add(block, marked(chunk.spans, sought));
    if (chunk.next - blockStart < portion / 2 || !chunk.spans.at(-1)?.text.endsWith("\n")) return;
    // The browser lays out only those full blocks that are in view.
    block.classList.add("full");
    [block, blockStart] = [h("pre"), chunk.next];
    text.append(block);
  }

  /** @param {AbortSignal} turn */
  async function find(turn) {
    const words = search.value;
    try {
      /** @type {Matches | undefined} */
      const found = words ? await get(`${address}/search?${new URLSearchParams({ text: words })}`, turn) : undefined;
      matches.hidden = !found;
      fill(matches, found && matchList(found, words, async (offset) => {
        sought = words;
        text.focus();
        await show(() => startAt(offset));
      }));
      fill(errors);
    } catch (error) {
      explain(error);
    }
  }

  /** A plain link would not carry the key. */
  async function download() {
    try {
      const href = URL.createObjectURL(await (await request(`${address}/download`, { signal })).blob());
      signal.addEventListener("abort", () => URL.revokeObjectURL(href));
      h("a", { href, download: `${id}-${stream}.log` }).click();
    } catch (error) {
      explain(error);
    }
  }

  /** Shows what has been printed since the last time, and reports whether anything has. */
  async function follow() {
    await read();
    return total > 0;
  }

  return { element, follow };
}

/**
 * @param {Matches} found
 * @param {string} words
 * @param {(offset: number) => unknown} open
 */
function matchList(found, words, open) {
  const clipped = found.count > found.lines.length && `. These are the first ${found.lines.length}`;
  return [
    h("p.muted", { role: "status" }, found.count === 0 ? "No line has that text" : `Found in ${count(found.count, "line")}`, clipped, "."),
    found.count > 0 && h("ol.code", {}, found.lines.map(({ line, text, context }) =>
      h("li", {}, button([h("span.muted", {}, line > 0 && number(line)), h("pre", {}, marked([{ text }], words))], () => open(context))))),
  ];
}

/**
 * Draws spans, and marks where their text has those words, even across a change of style.
 * @param {Span[]} spans
 * @param {string} words
 */
function marked(spans, words) {
  const whole = spans.map(({ text }) => text).join("");
  const pattern = new RegExp(words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "giu");
  /** Where each match starts and ends, so an odd number of them lie behind a place in a match. */
  const edges = words ? Array.from(whole.matchAll(pattern), ({ index, 0: match }) => [index, index + match.length]).flat() : [];
  let at = 0, passed = 0;
  return spans.flatMap((span) => {
    const pieces = [];
    for (const end = at + span.text.length; at < end;) {
      while (edges[passed] <= at) passed++;
      const piece = whole.slice(at, Math.min(edges[passed] ?? end, end));
      pieces.push(passed % 2 ? h("mark", {}, piece) : piece);
      at += piece.length;
    }
    return styled(span, pieces);
  });
}

/**
 * @param {Span} span
 * @param {(string | Element)[]} content
 */
function styled(span, content) {
  const looks = Object.keys(span).filter((key) => key !== "text");
  if (looks.length === 0) return content;
  // Only a pre keeps line feeds. The style sheet sets this one in the line.
  const element = h(`pre.styled.${looks.join(".")}`, {}, content);
  element.style.setProperty("--color", span.color ?? null);
  element.style.setProperty("--background", span.background ?? null);
  return [element];
}
