// A form for each agent: where it works, and what it may use.

import { get } from "../api.js";
import { add, fill, h, visible } from "../dom.js";
import { Editing } from "../editing.js";
import { button, choice, confirm, heading, labeled, notice } from "../widgets.js";

/** @type {Map<string, string[]>} */
const described = new Map([
  ["local_execution", ["Local commands", "Run shell commands"]],
  ["file_read", ["Read files", "Read files and list folders"]],
  ["file_write", ["Write files", "Create and edit files"]],
  ["search", ["Search", "Search text and find files"]],
  ["terminal", ["Terminals", "Run interactive programs"]],
  ["code_intelligence", ["Language servers", "Find errors, look up and rename symbols"]],
  ["resource_management", ["Helper agents", "Create helpers for a session"]],
]);

/** @param {import("../widgets.js").Page} page */
export async function agentsPage({ root, signal }) {
  /** @type {[Editing, string[]]} */
  const [editing, capabilities] = await Promise.all([Editing.open(signal), get("capabilities", signal)]);
  const list = h("div.stack.loose");

  function create() {
    const form = agentForm(editing, capabilities, undefined, draw);
    list.prepend(form);
    form.querySelector("input")?.focus();
  }

  /** @param {boolean} keepChanges Leaves the forms that have unsaved changes as they are. */
  function draw(keepChanges = false) {
    const kept = keepChanges ? Array.from(list.querySelectorAll("form")).filter((form) => form.classList.contains("dirty")) : [];
    fill(list, kept.filter(({ dataset }) => !dataset.agent), editing.settings.agents.map((agent) =>
      kept.find(({ dataset }) => dataset.agent === agent.name) ?? agentForm(editing, capabilities, agent, draw)));
  }

  editing.show({ draw, dirty: () => list.querySelector("form.dirty") !== null });
  root.classList.add("narrow");
  fill(root, heading("Agents", "An agent is offered only the tools that are ticked here.", button("Add an agent", create)),
    editing.banner, list, editing.footer());
}

/**
 * @param {Editing} editing
 * @param {string[]} capabilities
 * @param {Agent | undefined} agent None for a new one.
 * @param {(keepChanges: boolean) => void} redraw
 */
function agentForm(editing, capabilities, agent, redraw) {
  const errors = h("div"), advice = h("div");
  const name = h("input", { type: "text", required: true, maxlength: 64, autocomplete: "off", spellcheck: "false" });
  // An untouched directory is not sent, so the file keeps its `~` and any odd character.
  const directory = h("input.mono", {
    type: "text", value: visible(agent?.working_directory ?? ""), placeholder: "Wherever errand is started", autocomplete: "off", spellcheck: "false",
  });
  const held = agent?.capabilities ?? [];
  const boxes = [...new Set([...capabilities, ...held])].map((value) => h("input", { type: "checkbox", value, checked: held.includes(value) }));
  const save = h("button.primary", {}, agent ? "Save" : "Create");
  const flipped = (/** @type {boolean} */ to) => boxes.filter((box) => box.checked === to && box.defaultChecked !== to).map(({ value }) => value);

  function reflect() {
    const dirty = !agent || directory.value !== directory.defaultValue || boxes.some((box) => box.checked !== box.defaultChecked);
    form.classList.toggle("dirty", dirty);
    save.disabled = !dirty;
    const runsCommands = boxes.some(({ value, checked }) => checked && ["local_execution", "terminal", "code_intelligence"].includes(value));
    fill(advice, runsCommands && !editing.settings.enabled &&
      notice("info", "Local commands are switched off for every agent. ", h("a", { href: "#/settings" }, "Switch them on in Settings")));
  }

  /**
   * @param {object} change
   * @param {string} verb
   */
  async function commit(change, verb) {
    const who = agent?.name ?? name.value.trim();
    if (!await editing.save("agents", { name: who, ...change }, `${verb} ${who}.`, errors)) return;
    const list = form.parentElement;
    form.classList.remove("dirty");
    redraw(true);
    Array.from(list?.querySelectorAll("form") ?? []).find(({ dataset }) => dataset.agent === who)?.focus();
  }

  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    void commit({
      action: agent ? "update" : "create", add: flipped(true), remove: flipped(false),
      working_directory: directory.value === directory.defaultValue ? null : directory.value.trim(),
    }, agent ? "Saved" : "Created");
  }

  async function remove() {
    const question = { title: `Delete ${agent?.name}?`, action: "Delete", danger: true, signal: editing.signal };
    if (await confirm(question, h("p.muted", {}, "Its sessions will have their calls refused. Its calls stay in the record."))) {
      await commit({ action: "delete" }, "Deleted");
    }
  }

  const warnings = editing.settings.agent_warnings;
  const form = h("form.card.padded.stack", {
    tabindex: -1, "data-agent": agent?.name, "aria-label": agent ? `Agent ${agent.name}` : "New agent", oninput: reflect, onsubmit: submit,
  });
  add(form,
    agent
      ? h("h2.titled", {}, agent.name, [agent.built_in && "built in", agent.runtime === "external" && "external runtime", agent.sandbox.enabled && "sandboxed"]
        .map((tag) => tag && h("span.tag", {}, tag)))
      : labeled("Name", name, editing.settings.agents[0].built_in && "Your first agent takes the place of the built-in one."),
    labeled("Working directory", directory, "Its workspace. ~ is your home folder."),
    agent && Object.hasOwn(warnings, agent.name) && notice("warning", warnings[agent.name]),
    h("fieldset", {}, h("legend.name", {}, "Capabilities"), h("div.ticks", {}, boxes.map((box) => {
      const [label, hint] = described.get(box.value) ?? [box.value, capabilities.includes(box.value) ? "From a plugin" : "No enabled plugin has it"];
      return choice(box, label, hint);
    }))),
    advice, errors,
    h("div.spread", {}, save, agent ? !agent.built_in && button("Delete…", remove, { class: "quiet" }) : button("Cancel", () => form.remove(), { class: "quiet" })));
  reflect();
  return form;
}
