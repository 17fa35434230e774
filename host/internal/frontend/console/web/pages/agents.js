// A form for each agent: where it works, and what it may use.

import { get } from "../api.js";
import { add, fill, h, sync, visible } from "../dom.js";
import { discard, drafts, restore } from "../drafts.js";
import { Editing } from "../editing.js";
import { Form, textField, tickField } from "../form.js";
import { button, choice, confirm, heading, labeled, notice, toast } from "../widgets.js";
import { clientsSection } from "./clients.js";
import { starterOffer } from "./starter.js";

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

/** The name of the agent that is being added. No agent in the file can have it. */
const unnamed = "";
const draftPrefix = "agent ";

/** @param {import("../widgets.js").Page} page */
export async function agentsPage({ root, signal }) {
  /** @type {[Editing, string[]]} */
  const [editing, offered] = await Promise.all([Editing.open(signal), get("capabilities", signal)]);
  const list = h("div.stack.loose");
  const addButton = button("Add an agent", () => {
    restore(draftPrefix + unnamed);
    adding = true;
    draw();
    cards.get(unnamed)?.element.querySelector("input")?.focus();
  });
  /** @type {Map<string, ReturnType<typeof agentCard>>} */
  const cards = new Map();
  let adding = drafts.get(draftPrefix + unnamed) !== undefined;

  /**
   * @param {string} name Of the card that has been saved or closed.
   * @param {string} [next] The agent whose card gets the focus.
   */
  function onDone(name, next) {
    if (name === unnamed) adding = false;
    draw();
    (next && cards.get(next)?.element || addButton).focus();
  }

  function draw() {
    const { agents } = editing.settings;
    // A draft keeps its card even if its agent has been deleted from the file.
    const drafted = drafts.keys().filter((key) => key.startsWith(draftPrefix)).map((key) => key.slice(draftPrefix.length));
    const names = [...new Set([...adding ? [unnamed] : [], ...agents.map(({ name }) => name), ...drafted])];
    const capabilities = [...new Set([...offered, ...agents.flatMap((agent) => agent.capabilities)])];
    sync(list, names.map((name) => ({ name, capabilities })), ({ name }) => {
      const card = agentCard(editing, name, { capabilities, offered }, (next) => onDone(name, next));
      cards.set(name, card);
      return card.element;
    });
    names.forEach((name) => cards.get(name)?.draw());
  }

  editing.show(draw);
  root.classList.add("narrow");
  fill(root, heading("Agents", "An agent is offered only the tools that are ticked here.", addButton),
    starterOffer(signal), list, editing.footer(), clientsSection(signal));
}

/**
 * @param {Editing} editing
 * @param {string} name
 * @param {{capabilities: string[], offered: string[]}} choices All that get a box, and those that an enabled plugin has.
 * @param {(next?: string) => void} onDone
 */
function agentCard(editing, name, { capabilities, offered }, onDone) {
  const key = draftPrefix + name;
  const inFile = () => editing.settings.agents.find((agent) => agent.name === name);
  const title = h("h2.titled"), nameHint = h("span"), warning = h("div"), advice = h("div");
  const nameInput = h("input", { type: "text", required: true, autocomplete: "off", spellcheck: "false" });
  const directory = h("input.mono", { type: "text", placeholder: "Wherever errand is started", autocomplete: "off", spellcheck: "false" });
  const boxes = capabilities.map((value) => h("input", { type: "checkbox", value }));
  const fields = {
    name: textField("Name", nameInput),
    directory: textField("Working directory", directory),
    ...Object.fromEntries(boxes.map((box) => [`holds ${box.value}`, tickField(box.value, box)])),
  };
  const form = new Form({ key, fields, action: "Save", onSubmit, onChange });
  const closeButton = button(name === unnamed ? "Cancel" : "Delete…", name === unnamed ? cancel : remove, { class: "quiet" });

  function draw() {
    const agent = inFile();
    const gone = !agent && name !== unnamed;
    const { agents, agent_warnings: warnings } = editing.settings;
    const tags = [agent?.built_in && "built in", agent?.runtime === "external" && "external runtime", agent?.sandbox.enabled && "sandboxed"];
    fill(title, name, tags.map((tag) => tag && h("span.tag", {}, tag)));
    fill(nameHint, agents[0].built_in && "Your first agent takes the place of the built-in one.");
    fill(warning, gone ? notice("warning", "This agent has been deleted from the file. You can create it again as it is here.")
      : Object.hasOwn(warnings, name) && notice("warning", warnings[name]));
    fill(form.save, agent ? "Save" : "Create");
    closeButton.hidden = Boolean(agent?.built_in);
    form.follow({
      name, directory: visible(agent?.working_directory ?? ""),
      ...Object.fromEntries(capabilities.map((value) => [`holds ${value}`, String(Boolean(agent?.capabilities.includes(value)))])),
      ...gone && drafts.get(key)?.base,
    });
  }

  function onChange() {
    const runsCommands = boxes.some(({ value, checked }) => checked && ["local_execution", "terminal", "code_intelligence"].includes(value));
    fill(advice, runsCommands && editing.settings.values["execution.enabled"] === "false" &&
      notice("info", "Local commands are switched off for every agent. ", h("a", { href: "#/settings" }, "Switch them on in Settings")));
    if (inFile()) return;
    form.save.disabled = false; // the name's field then says what is missing
    form.discard.element.hidden = true;
  }

  function change() {
    // What is untouched is not sent, so the file keeps a directory's `~` and any odd character.
    const values = inFile() ? form.changes() : form.typed();
    const set = (/** @type {string} */ to) => capabilities.filter((value) => values[`holds ${value}`] === to);
    return {
      action: inFile() ? "update" : "create", name: name || nameInput.value.trim(),
      working_directory: values.directory?.trim(), add: set("true"), remove: inFile() ? set("false") : [],
    };
  }

  async function onSubmit() {
    const { action, name: saved } = change();
    if (!await form.submit(editing, "agents", change)) return;
    if (name === unnamed) drafts.set(key, undefined);
    toast(`${action === "create" ? "Created" : "Saved"} ${saved}.`);
    onDone(saved);
  }

  function cancel() {
    discard(key);
    onDone();
  }

  async function remove() {
    const { agent_mentions: all } = editing.settings;
    const mentions = Object.hasOwn(all, name) ? all[name] : [];
    const confirmed = await confirm({ title: `Delete ${name}?`, action: "Delete", danger: true, signal: editing.signal },
      h("p.muted", {}, "Its sessions will have their calls refused. Its calls stay in the record."),
      mentions.length > 0 && notice("warning", h("strong", {}, "The policy names this agent. "),
        "Those rules will hold for any new agent of this name, and those tests will fail.",
        h("ul.mentions", {}, mentions.map((mention) => h("li", {}, h("code", {}, mention))))));
    if (!confirmed || inFile() && !await editing.save("agents", form.errors, () => ({ action: "delete", name }))) return;
    drafts.set(key, undefined);
    toast(`Deleted ${name}.`);
    onDone();
  }

  const { element } = form;
  element.classList.add("card", "padded");
  element.dataset.agent = name;
  element.ariaLabel = name === unnamed ? "New agent" : `Agent ${visible(name)}`;
  add(element, name === unnamed ? labeled("Name", nameInput, nameHint) : title,
    labeled("Working directory", directory, "Its workspace. ~ is your home folder."), warning,
    h("fieldset", {}, h("legend.name", {}, "Capabilities"), h("div.ticks", {}, boxes.map((box) => {
      const [label, hint] = described.get(box.value) ?? [box.value, offered.includes(box.value) ? "From a plugin" : "No enabled plugin has it"];
      return choice(box, label, hint);
    }))),
    advice, form.messages, h("div.spread", {}, h("div.actions", {}, form.save, form.discard.element), closeButton));
  return { element, draw };
}
