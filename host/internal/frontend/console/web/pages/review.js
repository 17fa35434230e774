// What saving a policy would do: its tests, the recorded calls it decides otherwise, and the diff.

import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { count, number, sentence } from "../format.js";
import { badge, button, codeBlock, effectList, failure, modal, notice, problemText, prose, ruleLink } from "../widgets.js";

/**
 * @param {import("../editing.js").Editing} editing
 * @param {string} text
 * @param {object} page
 * @param {() => boolean} page.overtaken Reports whether the file's policy is no longer the one that text was made from.
 * @param {() => void} page.onOvertaken
 * @param {() => void} page.onSaved
 */
export function reviewDialog(editing, text, { overtaken, onOvertaken, onSaved }) {
  const closed = new AbortController();
  const body = h("div.stack.loose", { tabindex: -1, autofocus: true }), errors = h("div");
  const save = button("Save the policy", async () => {
    save.disabled = true;
    const saved = await editing.save("policy", errors, () => overtaken() ? undefined : { text });
    if (!saved && !overtaken()) {
      save.disabled = false;
      save.focus();
      return;
    }
    dialog.close();
    if (saved) onSaved();
    else onOvertaken();
  }, { class: "primary" });
  const dialog = modal("Before you save", editing.signal, body, errors, h("div.actions.end", {}, button("Keep editing", () => dialog.close()), save));
  dialog.classList.add("wide");
  dialog.addEventListener("close", () => closed.abort());

  /** @param {boolean} all */
  async function load(all) {
    save.disabled = true;
    body.focus();
    fill(body, h("p.muted", { role: "status" }, "Running the tests, and judging recorded calls again…"));
    try {
      /** @type {Review} */
      const review = await post("policy/review", { text, all }, closed.signal);
      const atTest = (/** @type {Problem} */ { line }) => review.tests.some((test) => !test.passed && test.line === line);
      save.disabled = review.problems.some(({ severity }) => severity === "error");
      fill(body, review.problems.map((problem) => !atTest(problem) && notice(problem.severity, problemText(problem))),
        testsSection(review, save.disabled), replaySection(review, () => load(true)),
        h("section", {}, h("h3.label", {}, "Changes to the file"), codeBlock(review.diff, "diff")));
    } catch (error) {
      fill(body, failure(error), h("div.actions", {}, button("Try again", () => load(all))));
    }
  }
  void load(false);
}

/**
 * @param {Review} review
 * @param {boolean} refused
 */
function testsSection({ tests }, refused) {
  const failed = tests.filter(({ passed }) => !passed);
  const none = refused ? "Tests run once the errors are mended." : "The policy has no test blocks. A test holds a decision in place as the rules change.";
  return h("section", {}, h("h3.label", {}, "Tests"), h("div.stack.tight", {},
    tests.length === 0 ? h("p.muted", {}, none) : h(`p.status.${failed.length > 0 ? "bad" : "good"}`, {},
      failed.length > 0 ? `${failed.length} of ${count(tests.length, "test")} failed, so the policy cannot be saved` : `${count(tests.length, "test")} passed`),
    failed.map(({ name, file, line, expect, decision, effects, error }) => h("div.card.padded.stack.tight", {},
      h("p", {}, h("strong", {}, name), h("span.muted", {}, " · ", ruleLink({ name, file, line }), decision && ` · expected ${expect}, got ${decision}`)),
      error ? prose(error) : effectList(effects)))));
}

/**
 * @param {Review} review
 * @param {() => void} replayAll
 */
function replaySection({ replayed, changed, changes, skipped, partial }, replayAll) {
  const calls = count(replayed, partial ? "recent call" : "recorded call");
  const unlisted = changes.reduce((left, change) => left - change.count, changed);
  return h("section", {}, h("h3.label", {}, "Recorded calls"), h("div.stack.tight", {},
    h("p", {}, replayed === 0 ? "The record has no calls to judge again. " : `${changed ? number(changed) : "None"} of ${calls} would be decided differently after this edit. `,
      partial && button("Replay the whole record", replayAll, { class: "link" })),
    changes.length > 0 && h("ul.card.rows.changes", {}, changes.map((change) => h("li", {},
      h("span.shift", {}, badge(change.was), "→", badge(change.decision)),
      h("div", {}, h("code", {}, change.summary),
        h("p.muted", {}, `${change.agent} · ${count(change.count, "call")} · ${sentence(change.decisive.why)}`))))),
    unlisted > 0 && h("p.muted", {}, `${count(unlisted, "older call")} not listed.`),
    Object.entries(skipped).slice(0, 5).map(([cause, n]) => h("p.muted", {}, `${count(n, "call")} could not be judged again: ${cause}`))));
}
