// The policy's text, its problems, and a box that explains a command under it.

import { Failure, post } from "../api.js";
import { fill, h } from "../dom.js";
import { discard, drafts, notes } from "../drafts.js";
import { Editing } from "../editing.js";
import { discardButton } from "../form.js";
import { count } from "../format.js";
import { debounced } from "../timing.js";
import { badge, button, effectList, failure, heading, notice, problemText, prose, toast } from "../widgets.js";
import { hclEditor } from "./hcl.js";
import { sourcesSections } from "./layers.js";
import { reviewDialog } from "./review.js";
import { starterOffer } from "./starter.js";

const order = ["deny", "ask", "allow"];
const blank = 'policy {\n  default = "ask"\n}';
const shownProblems = 5;

/** Returns the unsaved text, and the policy that it was made from. */
function draft() {
  const stored = drafts.get("policy");
  return stored && { text: stored.typed.text, base: stored.base.text };
}

/** @param {import("../widgets.js").Page} page */
export async function policyPage({ root, query, signal }) {
  const editing = await Editing.open(signal);
  const saved = () => editing.settings.policy || blank;
  const editor = hclEditor(() => {
    keep(editor.text(), draft()?.base ?? saved());
    reflect();
  });
  const problems = h("div.stack.tight", { "aria-live": "polite" });
  const state = h("span.muted.whole"), errors = h("div");
  const behind = notice("warning", h("div.spread", { role: "status" },
    h("span", {}, "The policy has changed in the file since you began. Loading it keeps your changes."), button("Load the new version", merge)));
  const reviewButton = button("Review and save…", review, { class: "primary" });
  const discarder = discardButton("policy", draw);
  const explainer = explainBox(editing, signal);
  const sources = sourcesSections(signal, explainer.refresh);

  const lint = debounced(async (turn) => {
    try {
      /** @type {Problem[]} */
      const found = await post("policy/lint", { text: editor.text() }, turn);
      editor.mark(found);
      const shown = found.toSorted((a, b) => a.severity.localeCompare(b.severity)).slice(0, shownProblems); // errors first
      fill(problems, shown.map((problem) => notice(problem.severity, button(problemText(problem), () => editor.goTo(problem.line), { class: "problem" }))),
        found.length > shown.length && h("p.muted", {}, `${count(found.length - shown.length, "more problem")} marked in the text.`));
    } catch (error) {
      if (!turn.aborted) fill(problems, failure(error));
    }
  }, signal);

  /**
   * @param {string} text
   * @param {string} base
   */
  function keep(text, base) {
    drafts.set("policy", text === saved() ? undefined : { typed: { text }, base: { text: base } });
  }

  function reflect() {
    const unsaved = draft();
    reviewButton.disabled = !unsaved;
    discarder.draw();
    behind.hidden = !unsaved || unsaved.base === saved();
    fill(state, unsaved ? "Unsaved" : "In force");
    void lint();
    void explainer.refresh();
  }

  function draw() {
    const unsaved = draft();
    if (unsaved) keep(unsaved.text, unsaved.base); // the file may have come to say the same
    editor.set(unsaved?.text ?? saved(), editing.settings.policy_line);
    explainer.offerAgents();
    reflect();
  }

  /**
   * Takes the file's changes into the draft, and reports whether they all fitted.
   * @returns {Promise<boolean>}
   */
  async function merge() {
    const unsaved = draft(), latest = saved();
    if (!unsaved || unsaved.base === latest) return true;
    try {
      /** @type {{text: string, conflicts: number}} */
      const { text, conflicts } = await post("policy/merge", { ...unsaved, saved: latest }, signal);
      if (editor.text() !== unsaved.text) return merge(); // more has been typed
      keep(text, latest);
      fill(errors);
      draw();
      editor.focus();
      if (conflicts > 0) editor.goTo(editing.settings.policy_line + text.split("\n").findIndex((line) => line.startsWith("<<<<<<< ")));
      toast(conflicts > 0 ? `The file has changed the same lines in ${count(conflicts, "place")}. Both versions are in the text.` : "Merged with the file's changes.");
      return conflicts === 0;
    } catch (error) {
      fill(errors, failure(error));
      return false;
    }
  }

  async function review() {
    await editing.reload();
    const unsaved = await merge() && draft();
    if (!unsaved || signal.aborted || document.querySelector("dialog[open]")) return;
    reviewDialog(editing, unsaved.text, {
      overtaken: () => unsaved.base !== saved(),
      onOvertaken: review,
      onSaved() {
        keep(editor.text() === unsaved.text ? saved() : editor.text(), saved());
        draw();
        editor.focus();
        toast("Policy saved.");
      },
    });
  }

  /** @param {string} text */
  function replaceDraft(text) {
    discard("policy");
    keep(text, saved());
    draw();
    reviewButton.focus();
  }

  fill(root, heading("Policy", "What runs by itself, what asks you first, and what is refused."),
    starterOffer(signal, replaceDraft), sources.notices, behind, errors,
    h("div.workbench", {},
      h("div.card.editor", {}, h("div.spread.toolbar", {}, state, h("div.actions.firm", {}, discarder.element, reviewButton)), editor.element),
      h("aside.stack", { "aria-label": "Checks" }, problems, explainer.element)),
    sources.element, editing.footer());
  editing.show(draw);
  const file = query.get("file"), line = Number(query.get("line"));
  if (file && file !== editing.settings.path) await sources.showRule(file, line);
  else editor.goTo(line);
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
      const { decision, effects, not_offered: refusal } = await post("policy/explain", { agent: agent.value, command: command.value, draft: draft()?.text }, turn);
      const meaning = { allow: "It would run", ask: "It would wait for approval", deny: "It would be refused" }[decision];
      fill(answer, h("p.verdict", {}, badge(decision), h("span", {}, h("strong", {}, meaning), draft() && h("span.hint", {}, "under your unsaved policy"))), effectList(effects.toSorted(strictestFirst)),
        refusal && notice("info", "As things stand, the call would be refused before the policy saw it.", prose(refusal)));
    } catch (error) {
      if (turn.aborted) return;
      fill(answer, error instanceof Failure && error.problems.length > 0 ? h("p.muted", {}, "Fix the policy's errors first.") : failure(error));
    }
  }, signal);
  const command = h("textarea.mono", {
    rows: 2, placeholder: "make && git push", "aria-label": "Command to explain", spellcheck: "false", autocapitalize: "off",
    oninput() {
      notes.set("command", command.value);
      void refresh();
    },
  });
  command.value = notes.get("command") ?? "";
  const agent = h("select", { "aria-label": "Agent", onchange: refresh });

  function offerAgents() {
    const chosen = agent.value || "default";
    fill(agent, editing.settings.agents.map(({ name }) => h("option", { value: name, selected: name === chosen }, `as ${name}`)));
  }

  const element = h("section.card.padded.stack", {}, h("div.spread", {}, h("h2.whole", {}, "Try a command"), agent), command, answer);
  return { element, refresh, offerAgents };
}
