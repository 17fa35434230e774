// The policy's text, its problems, and a box that explains a command under it.

import { Failure, post } from "../api.js";
import { fill, h } from "../dom.js";
import { Editing } from "../editing.js";
import { debounced } from "../timing.js";
import { badge, button, effectList, failure, heading, notice, problemText, prose } from "../widgets.js";
import { hclEditor } from "./hcl.js";
import { reviewDialog } from "./review.js";

const order = ["deny", "ask", "allow"];
const blank = 'policy {\n  default = "ask"\n}';

/**
 * Unsaved text, with the settings that it started from. It outlasts a visit to another page.
 * @type {{text: string, from: Settings} | undefined}
 */
let draft;

addEventListener("beforeunload", (event) => draft && event.preventDefault());

/** @param {import("../widgets.js").Page} page */
export async function policyPage({ root, query, signal }) {
  const editing = await Editing.open(signal);
  const saved = () => editing.settings.policy || blank;
  const editor = hclEditor(edited);
  const problems = h("div.stack.tight", { "aria-live": "polite" });
  const state = h("span.muted");
  const review = button("Review and save…", () => reviewDialog(editing, editor.text(), discardDraft), { class: "primary" });
  const discard = button("Discard", discardDraft, { class: "quiet" });
  const explainer = explainBox(editing, signal);

  const lint = debounced(async (turn) => {
    try {
      /** @type {Problem[]} */
      const found = await post("policy/lint", { text: editor.text() }, turn);
      editor.mark(found);
      fill(problems, found.map((problem) => notice(problem.severity, button(problemText(problem), () => editor.goTo(problem.line), { class: "problem" }))));
    } catch (error) {
      if (!turn.aborted) fill(problems, failure(error));
    }
  }, signal);

  function edited() {
    draft = editor.text() === saved() ? undefined : { text: editor.text(), from: editing.settings };
    review.disabled = discard.disabled = !draft;
    fill(state, draft ? "Unsaved changes" : "In force");
    if (!draft) editing.catchUp();
    void lint();
    void explainer.refresh();
  }

  function draw() {
    editor.set(draft?.text ?? saved(), editing.settings.policy_line);
    explainer.offerAgents();
    edited();
  }

  function discardDraft() {
    draft = undefined;
    draw();
  }

  fill(root, heading("Policy", "What runs by itself, what asks you first, and what is refused."), editing.banner,
    h("div.workbench", {},
      h("div.card.editor", {}, h("div.spread.toolbar", {}, state, h("div.actions.firm", {}, discard, review)), editor.element),
      h("aside.stack", { "aria-label": "Checks" }, problems, explainer.element)),
    editing.footer());
  // A draft of a policy that has since changed must not overwrite it unawares.
  if (draft && draft.from.policy !== editing.settings.policy) editing.fallBehind(draft.from);
  editing.show({ draw, dirty: () => draft !== undefined });
  editor.goTo(Number(query.get("line")));
}

/** @type {(a: Effect, b: Effect) => number} */
const strictestFirst = (a, b) => order.indexOf(a.decision) - order.indexOf(b.decision);

/**
 * @param {Editing} editing
 * @param {AbortSignal} signal
 */
function explainBox(editing, signal) {
  const answer = h("div.stack", { "aria-live": "polite" });
  const refresh = debounced(async (turn) => {
    if (!command.value.trim()) {
      fill(answer, h("p.muted", {}, "Type a command to see each of its effects, and the rule that decides it. Nothing runs."));
      return;
    }
    try {
      /** @type {Explanation} */
      const { decision, effects, not_offered: refusal } = await post("policy/explain", { agent: agent.value, command: command.value, draft: draft?.text }, turn);
      const meaning = { allow: "It would run", ask: "It would wait for approval", deny: "It would be refused" }[decision];
      fill(answer, h("p.verdict", {}, badge(decision), h("span", {}, h("strong", {}, meaning), draft && h("span.hint", {}, "under your unsaved policy"))), effectList(effects.toSorted(strictestFirst)),
        refusal && notice("info", "As things stand, the call would be refused before the policy saw it.", prose(refusal)));
    } catch (error) {
      if (turn.aborted) return;
      fill(answer, error instanceof Failure && error.problems.length > 0 ? h("p.muted", {}, "Fix the policy's errors first.") : failure(error));
    }
  }, signal);
  const command = h("textarea.mono", {
    rows: 2, placeholder: "make && git push", "aria-label": "Command to explain", spellcheck: "false", autocapitalize: "off", oninput: refresh,
  });
  const agent = h("select", { "aria-label": "Agent", onchange: refresh });

  function offerAgents() {
    const chosen = agent.value || "default";
    fill(agent, editing.settings.agents.map(({ name }) => h("option", { value: name, selected: name === chosen }, `as ${name}`)));
  }

  const element = h("section.card.padded.stack", {}, h("div.spread", {}, h("h2", {}, "Try a command"), agent), command, answer);
  return { element, refresh, offerAgents };
}
