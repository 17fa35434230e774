// One call in the record, with its output.

import { get } from "../api.js";
import { add, fill, h } from "../dom.js";
import { onChange } from "../feed.js";
import { duration, fullTime, size } from "../format.js";
import { coalesced, every } from "../timing.js";
import { badge, button, codeBlock, effectList, facts, failure, fieldList, heading, notice, prose, ruleLink } from "../widgets.js";

/** How much output is fetched unasked, and how much of its end "Skip to the end" shows. */
const portion = 64 << 10;

/** The members of a result that the page shows in their own places. */
const shownElsewhere = ["call_id", "error", "exit_code", "duration_ms", "stdout_bytes", "stderr_bytes"];

/** @param {CallSummary} call */
export function outcome({ state, outcome, succeeded }) {
  if (state === "running") return h("span.running", {}, "running");
  return h(succeeded ? "span.muted" : "span.failed", {}, (outcome || state).replaceAll("_", " "));
}

/** @param {import("../widgets.js").Page} page */
export async function callPage({ root, id, signal }) {
  const back = h("a.back", { href: "#/activity" }, "← Activity");
  fill(root, back);
  /** @type {Call} */
  let call = await get(`calls/${id}`, signal);
  const summary = h("div.stack"), result = h("div"), errors = h("div");
  const streams = [outputSection(id, "stdout", "Output", signal), outputSection(id, "stderr", "Error output", signal)];
  const command = call.input.find(({ name }) => name === "command");
  const others = call.input.filter((field) => field !== command);
  add(root, heading(call.tool, `Called by ${call.agent} on ${fullTime(call.time)}`), errors, summary,
    h("section", {}, h("h2.label", {}, "Input"), h("div.stack", {}, command && codeBlock(command.text, "command"),
      others.length > 0 && h("div.card.padded", {}, fieldList(others)), call.input.length === 0 && h("p.muted", {}, "None."))),
    streams.map(({ element }) => element),
    call.effects.length > 0 && h("section", {}, h("h2.label", {}, "Effects"), h("div.card.padded", {}, effectList(call.effects))), result);

  async function draw() {
    fill(summary, describe(call));
    const printed = (await Promise.all(streams.map((stream) => stream.follow()))).some(Boolean);
    const hidden = printed ? [...shownElsewhere, "stdout", "stderr"] : shownElsewhere;
    const rest = call.result.filter(({ name, text }) => !hidden.includes(name) && text !== "null");
    const diff = rest.find(({ name, text }) => name === "diff" && text);
    fill(result, rest.length > 0 && h("section", {}, h("h2.label", {}, "Result"),
      h("div.card.padded.stack", {}, diff && codeBlock(diff.text, "diff"), fieldList(rest.filter((field) => field !== diff)))));
  }
  await draw();

  const refresh = coalesced(async () => {
    if (call.state !== "running") return;
    try {
      call = await get(`calls/${id}`, signal);
      await draw();
      fill(errors);
    } catch (error) {
      fill(errors, failure(error));
    }
  }, signal);
  onChange((snapshot) => snapshot.record_revision, refresh, signal);
  every(1000, refresh, signal); // output grows without a new revision
}

/** @param {Call} call */
function describe(call) {
  const exitCode = call.result.find(({ name, text }) => name === "exit_code" && text !== "null")?.text;
  return [
    h("div.card.padded.stack", {},
      facts([
        ["Decision", badge(call.decision)],
        ["Rule", call.rule ? [call.rule.name, " · ", ruleLink(call.rule)] : h("span.muted", {}, call.decision ? "none matched" : "refused before the policy")],
        ["Approver", call.approver],
        exitCode ? ["Exit code", h(call.succeeded ? "span" : "span.failed", {}, exitCode)] : ["Outcome", outcome(call)],
        call.state === "finished" && ["Duration", duration(call.duration_ms)],
      ]),
      h("p.footnote", {}, "Call ", h("code", {}, call.id), " · session ", h("code", {}, call.session), " · in ", h("code", {}, call.workspace))),
    call.error && notice("error", prose(call.error)),
    call.state === "interrupted" && notice("warning", "Its host stopped while the call ran, so the record has no result."),
    call.omitted && notice("warning", `The record no longer has this call's ${call.omitted.join(" or ")}.`),
  ];
}

/**
 * @param {string} id
 * @param {"stdout" | "stderr"} stream
 * @param {string} title
 * @param {AbortSignal} signal
 */
function outputSection(id, stream, title, signal) {
  let next = 0, total = 0, wanted = portion, reading = Promise.resolve();
  let block = h("pre");
  const text = h("div.code.output", { tabindex: 0, role: "group", "aria-label": title }, block);
  const amount = h("span"), errors = h("div");
  /** @type {(skip: boolean) => Promise<void>} */
  const showMore = (skip) => read(() => {
    if (skip && total - portion > next) {
      gap(`${size(total - portion - next)} skipped`);
      next = total - portion;
    }
    wanted = next + (skip ? 16 : 1) * portion;
  }).then(() => { if (skip) text.scrollTop = text.scrollHeight; }, (error) => fill(errors, failure(error)));
  const more = h("div.actions", {}, button("Show more", () => showMore(false)), button("Skip to the end", () => showMore(true)));
  const element = h("section", { hidden: true }, h("h2.label", {}, title, amount), h("div.stack", {}, text, more, errors));

  /** @param {string} message */
  function gap(message) {
    add(text, h("p.gap", {}, message), block = h("pre"));
  }

  /** Reads take turns, since each starts where the last ended. */
  function read(before = () => {}) {
    return reading = reading.catch(() => {}).then(async () => {
      before();
      let waiting = false; // for the rest of a character, which the server holds back until it is whole
      for (;;) {
        /** @type {Chunk} */
        const chunk = await get(`calls/${id}/${stream}?offset=${next}`, signal);
        if (next >= wanted) {
          total = chunk.total;
          break;
        }
        const atEnd = next > 0 && text.scrollHeight - text.scrollTop - text.clientHeight < 4;
        if (chunk.dropped > 0) gap(`${size(chunk.dropped)} not kept`);
        add(block, chunk.text);
        if (atEnd && next >= total) text.scrollTop = text.scrollHeight; // keep up with a running command
        waiting = chunk.next === next;
        ({ next, total } = chunk);
        if (waiting || next >= total) break;
      }
      element.hidden = total === 0;
      more.hidden = waiting || next >= total;
      fill(amount, ` · ${size(total)}`);
    });
  }

  /** Shows what has been printed since the last time, and reports whether anything has. */
  async function follow() {
    await read();
    return total > 0;
  }

  return { element, follow };
}
