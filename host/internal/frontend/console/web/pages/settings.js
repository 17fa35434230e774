// Whether commands run, and their limits, the sandbox and history.

import { get } from "../api.js";
import { add, fill, h } from "../dom.js";
import { Editing } from "../editing.js";
import { Form, textField } from "../form.js";
import { size, span } from "../format.js";
import { choice, heading, labeled, notice, prose, toast } from "../widgets.js";
import { starterOffer } from "./starter.js";

/** @import {Child} from "../dom.js" */
/** @import {FormField} from "../form.js" */

/**
 * A part of the page. `draw` makes it follow the file.
 * @typedef {{element: HTMLElement, draw: () => void}} Part
 */

/** @param {import("../widgets.js").Page} page */
export async function settingsPage({ root, signal }) {
  /** @type {[Editing, string]} */
  const [editing, sandboxProblem] = await Promise.all([Editing.open(signal), get("sandbox", signal)]);
  /** @type {[string, Part[]][]} */
  const sections = [
    ["Local execution", [commandsSwitch(editing), limitsForm(editing)]],
    ["Sandbox", [sandboxSwitch(editing, sandboxProblem), sandboxForm(editing)]],
    ["History", [historySwitch(editing), historyForm(editing)]],
  ];
  const machine = h("div");
  editing.show(() => {
    const { fixed } = editing.settings;
    fill(machine, fixed && notice("info", h("strong", {}, "This machine's administrator has fixed some settings. "),
      "A value of yours that is less strict does not take effect: ", h("code", {}, fixed.join(", "))));
    sections.forEach(([, parts]) => parts.forEach(({ draw }) => draw()));
  });
  root.classList.add("narrow");
  fill(root, heading("Settings", "These hold for every agent."), starterOffer(signal), machine,
    sections.map(([title, parts]) => h("section", {}, h("h2.label", {}, title), h("div.card.rows", {}, parts.map(({ element }) => element)))),
    editing.footer());
}

/**
 * A switch that is saved as soon as it is flipped.
 * @param {Editing} editing
 * @param {{name: string, label: string, hint: string, subject: string}} setting
 * @param {() => (Child | Child[])[]} remarks What to say below it, as things stand.
 * @returns {Part}
 */
function settingSwitch(editing, { name, label, hint, subject }, remarks) {
  const errors = h("div"), below = h("div.stack");
  const control = h("input.switch", { type: "checkbox", role: "switch", onchange: flip });

  async function flip() {
    const values = { [name]: String(control.checked) };
    const saved = await editing.save("settings", errors, () => ({ values }));
    draw();
    if (saved) toast(`${subject} ${control.checked ? "on" : "off"}.`);
  }

  function draw() {
    control.checked = editing.settings.values[name] === "true";
    fill(below, ...remarks());
  }

  return { element: h("div.stack", {}, choice(control, label, hint), below, errors), draw };
}

/**
 * @param {Editing} editing
 * @param {{subject: string, fields: Record<string, FormField>, onChange?: () => void}} options
 * @param {...(Child | Child[])} content
 * @returns {Part}
 */
function settingsForm(editing, { subject, fields, onChange = () => {} }, ...content) {
  const form = new Form({ key: subject, fields, action: `Save ${subject}`, onSubmit, onChange });
  const draw = () => form.follow(editing.settings.values);

  async function onSubmit() {
    if (!await form.submit(editing, "settings", () => ({ values: form.changes() }))) return;
    draw();
    toast(`Saved the ${subject}.`);
  }

  add(form.element, ...content, form.messages, h("div.actions", {}, form.save, form.discard.element));
  return { element: form.element, draw };
}

/** A number field would drop what it cannot read. The server says what is wrong with the text. */
const numberInput = () => h("input", { type: "text", inputmode: "numeric", required: true, autocomplete: "off" });

/**
 * @param {string} label
 * @param {string} hint
 */
function bytesField(label, hint) {
  const input = numberInput(), rounded = h("span");
  return {
    ...textField(label, input),
    element: labeled(`${label}, in bytes`, input, [rounded, hint]),
    draw: () => fill(rounded, Number(input.value) >= 1024 && `${size(Number(input.value))}. `),
  };
}

/** @param {Editing} editing */
function commandsSwitch(editing) {
  const setting = {
    name: "execution.enabled", label: "Allow local commands", subject: "Local commands are",
    hint: "Agents can run shell commands on this machine, as far as the policy allows.",
  };
  return settingSwitch(editing, setting, () => {
    const holders = editing.settings.agents.filter(({ capabilities }) => capabilities.includes("local_execution"));
    return [
      editing.settings.agents.some(({ sandbox }) => !sandbox.enabled) && notice("warning", h("strong", {}, "Commands run as your user. "),
        "Without the sandbox, a command can read, change or delete whatever you can, inside the workspace or not."),
      h("p.muted", {}, holders.length > 0 ? `Agents with “Local commands”: ${holders.map(({ name }) => name).join(", ")}. ` : "No agent has “Local commands” yet. ",
        h("a", { href: "#/agents" }, "Choose agents")),
    ];
  });
}

/** @param {Editing} editing */
function limitsForm(editing) {
  const seconds = numberInput(), rounded = h("span");
  const unlimited = h("input", { type: "checkbox" });
  const output = bytesField("Output limit", "Longer output loses its middle.");
  /** @type {FormField} */
  const timeout = {
    label: "Time limit",
    read: () => unlimited.checked ? "null" : seconds.value,
    write(value) {
      unlimited.checked = value === "null";
      seconds.value = unlimited.checked ? seconds.value || "300" : value;
    },
    describe: (value) => value === "null" ? "No time limit" : value,
  };

  function onChange() {
    seconds.disabled = unlimited.checked;
    fill(rounded, !unlimited.checked && Number(seconds.value) >= 60 && `About ${span(Number(seconds.value) * 1000)}. `);
    output.draw();
  }

  return settingsForm(editing, { subject: "limits", fields: { "execution.timeout_seconds": timeout, "execution.output_bytes": output }, onChange },
    h("div.columns", {},
      h("div.stack.tight", {}, labeled("Time limit, in seconds", seconds, [rounded, "A command that runs longer is stopped."]), choice(unlimited, "No time limit")),
      output.element));
}

/**
 * @param {Editing} editing
 * @param {string} problem Why the full sandbox does not work here, if it does not.
 */
function sandboxSwitch(editing, problem) {
  const setting = {
    name: "sandbox.enabled", label: "Run commands in the sandbox", subject: "The sandbox is",
    hint: "Commands write only in the workspace and the folders below, and reach only the network that you choose.",
  };
  return settingSwitch(editing, setting, () => {
    const { agents, values } = editing.settings;
    const exceptions = agents.filter(({ sandbox }) => String(sandbox.enabled) !== values[setting.name]).map(({ name }) => name);
    return [
      problem && notice("warning", h("strong", {}, "The full sandbox does not work on this machine."), prose(problem)),
      exceptions.length > 0 && notice("info", `The file says otherwise for these agents: ${exceptions.join(", ")}.`),
    ];
  });
}

const networks = [
  ["false", "None", "Only the session's own servers"],
  ["policy", "By the policy", "Hosts that a connect rule or you allow"],
  ["true", "Open", "Any host, and this machine's services"],
];

const sandboxLists = [
  ["sandbox.writable", "Also writable", "Folders besides the workspace and the presets' caches.", "~/.cache/my-tool"],
  ["sandbox.read_only", "Read-only", "Paths in the workspace that commands cannot change.", "deploy"],
  ["sandbox.hidden", "Hidden", "Paths that commands cannot read.", "~/private"],
  ["sandbox.visible", "Visible to programs", "Files that the policy denies, but programs may read.", ".env.local"],
  ["sandbox.outside", "Run outside the sandbox", "Commands that need your credentials.", "kubectl get *"],
];

/** @param {Editing} editing */
function sandboxForm(editing) {
  const radios = networks.map(([value]) => h("input", { type: "radio", name: "network", value }));
  /** @type {Record<string, FormField>} */
  const fields = {
    "sandbox.network": {
      label: "Network",
      read: () => radios.find(({ checked }) => checked)?.value ?? "",
      write: (value) => radios.forEach((radio) => { radio.checked = radio.value === value; }),
      describe: (value) => networks.find(([each]) => each === value)?.[1] ?? value,
    },
  };
  const lists = sandboxLists.map(([name, label, hint, example]) => {
    const area = h("textarea.mono.list", { rows: 2, placeholder: `such as ${example}`, spellcheck: "false", autocapitalize: "off" });
    fields[name] = textField(label, area);
    return labeled(label, area, hint);
  });
  return settingsForm(editing, { subject: "sandbox", fields },
    h("fieldset", {}, h("legend.name", {}, "Network"), h("div.ticks", {}, networks.map(([, label, hint], i) => choice(radios[i], label, hint)))),
    h("div.columns.pairs", {}, lists), h("p.footnote", {}, "Write one item a line. ~ is your home folder."));
}

/** @param {Editing} editing */
function historySwitch(editing) {
  const setting = {
    name: "history.enabled", label: "Keep history", subject: "History is",
    hint: "Files are kept as they were before each call, so that you can review and undo its changes.",
  };
  return settingSwitch(editing, setting, () => []);
}

/** @param {Editing} editing */
function historyForm(editing) {
  const largest = bytesField("Largest file", "A change to a larger one cannot be undone.");
  const room = bytesField("Room for history", "The oldest changes are dropped first.");
  const fields = { "history.max_file_bytes": largest, "history.max_bytes": room };
  return settingsForm(editing, { subject: "sizes", fields, onChange: () => [largest, room].forEach(({ draw }) => draw()) },
    h("div.columns", {}, largest.element, room.element));
}
