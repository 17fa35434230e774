// One call in the record: what it changed, how it was judged, and its output.

import { get } from "../api.js";
import { add, fill, h } from "../dom.js";
import { onChange } from "../feed.js";
import { duration, fullTime } from "../format.js";
import { backLink } from "../places.js";
import { coalesced, every } from "../timing.js";
import { badge, codeBlock, effectList, facts, failure, fieldList, heading, notice, prose, ruleLink } from "../widgets.js";
import { changesSection } from "./changes.js";
import { outputSection } from "./output.js";

/** The members of a result that the page shows in their own places. */
const shownElsewhere = ["call_id", "error", "exit_code", "duration_ms", "stdout_bytes", "stderr_bytes"];

/** @param {CallSummary} call */
export function outcome({ state, outcome, succeeded, denied, decision, approver }) {
  if (state === "running") return h("span.running", {}, "running");
  if (denied && decision === "ask") return h("span.failed", {}, approver ? "denied by approver" : "not answered");
  return h(succeeded ? "span.muted" : "span.failed", {}, (outcome || state).replaceAll("_", " "));
}

/** @param {import("../widgets.js").Page} page */
export async function callPage({ root, id, signal }) {
  fill(root, backLink("#/activity"));
  /** @type {Call} */
  let call = await get(`calls/${id}`, signal);
  const summary = h("div.stack"), result = h("div"), errors = h("div");
  const streams = [outputSection(id, "stdout", "Output", signal), outputSection(id, "stderr", "Error output", signal)];
  const command = call.input.find(({ name }) => name === "command");
  const others = call.input.filter((field) => field !== command);
  const changes = changesSection({ call: id }, signal);
  const changed = async () => call.state !== "refused" && await changes.refresh();
  changes.element.hidden = !await changed();
  // The changes push the input down the page, so the heading says what made them.
  const lead = [!changes.element.hidden && h("code.lead", {}, call.summary), `Called by ${call.agent || "the operator"} on ${fullTime(call.time)}`];
  add(root, heading(call.tool, lead, changes.undoAll), errors, changes.element, summary,
    h("section", {}, h("h2.label", {}, "Input"), h("div.stack", {}, command && codeBlock(command.text, "command"),
      others.length > 0 && h("div.card.padded", {}, fieldList(others)), call.input.length === 0 && h("p.muted", {}, "None."))),
    streams.map(({ element }) => element),
    call.effects.length > 0 && h("section", {}, h("h2.label", {}, "Effects"), h("div.card.padded", {}, effectList(call.effects))), result);

  async function draw() {
    fill(summary, describe(call));
    const printed = (await Promise.all(streams.map((stream) => stream.follow()))).some(Boolean);
    const hidden = [...shownElsewhere, ...printed ? ["stdout", "stderr"] : [], ...changes.element.hidden ? [] : ["diff", "changed_files"]];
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
      if (call.state !== "running") changes.element.hidden = !await changed();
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
  // An operator's undo has no agent, and neither a decision nor a session.
  const judged = call.agent !== "";
  return [
    h("div.card.padded.stack", {},
      facts([
        judged && ["Decision", badge(call.decision)],
        judged && ["Rule", call.rule ? [call.rule.name, " · ", ruleLink(call.rule)] : h("span.muted", {}, call.decision ? "none matched" : "refused before the policy")],
        ["Approver", call.approver],
        exitCode ? ["Exit code", h(call.succeeded ? "span" : "span.failed", {}, exitCode)] : ["Outcome", outcome(call)],
        call.state === "finished" && ["Duration", duration(call.duration_ms)],
      ]),
      h("p.footnote", {}, "Call ", h("code", {}, call.id), " · in ", h("code", {}, call.workspace),
        judged && [" · session ", h("a", { href: `#/sessions/${call.session}` }, h("code", {}, call.session))])),
    call.error && notice("error", prose(call.error)),
    call.state === "interrupted" && notice("warning", "Its host stopped while the call ran, so the record has no result."),
    call.omitted && notice("warning", `The record no longer has this call's ${call.omitted.join(" or ")}.`),
  ];
}
