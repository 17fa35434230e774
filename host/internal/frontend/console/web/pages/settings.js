// Whether commands run, and their limits.

import { fill, h } from "../dom.js";
import { Editing } from "../editing.js";
import { size, span } from "../format.js";
import { choice, heading, labeled, notice } from "../widgets.js";

/** @param {import("../widgets.js").Page} page */
export async function settingsPage({ root, signal }) {
  const editing = await Editing.open(signal);
  const switchErrors = h("div"), limitErrors = h("div"), reach = h("p.muted");
  const timeoutHint = h("span"), outputHint = h("span");
  const enabled = h("input.switch", { type: "checkbox", role: "switch", onchange: saveSwitch });
  const timeout = h("input", { type: "number", min: 1, required: true });
  const unlimited = h("input", { type: "checkbox" });
  const output = h("input", { type: "number", min: 1, required: true });
  const save = h("button.primary", {}, "Save limits");

  /** Holds only what differs from the file. */
  function changes() {
    const { timeout_seconds: seconds, output_bytes: bytes } = editing.settings;
    return {
      ...unlimited.checked ? seconds !== 0 && { no_timeout: true } : timeout.valueAsNumber !== seconds && { timeout_seconds: timeout.valueAsNumber },
      ...output.valueAsNumber !== bytes && { output_bytes: output.valueAsNumber },
    };
  }
  const dirty = () => Object.keys(changes()).length > 0;

  function reflect() {
    timeout.disabled = unlimited.checked;
    save.disabled = !dirty();
    fill(timeoutHint, !unlimited.checked && timeout.valueAsNumber >= 60 && `About ${span(timeout.valueAsNumber * 1000)}. `);
    fill(outputHint, output.valueAsNumber >= 1024 && `${size(output.valueAsNumber)}. `);
  }

  function drawSwitch() {
    enabled.checked = editing.settings.enabled;
    const holders = editing.settings.agents.filter(({ capabilities }) => capabilities.includes("local_execution")).map(({ name }) => name);
    fill(reach, holders.length > 0 ? `Agents with “Local commands”: ${holders.join(", ")}. ` : "No agent has “Local commands” yet. ",
      h("a", { href: "#/agents" }, "Choose agents"));
  }

  function draw() {
    drawSwitch();
    unlimited.checked = editing.settings.timeout_seconds === 0;
    timeout.valueAsNumber = editing.settings.timeout_seconds || 300;
    output.valueAsNumber = editing.settings.output_bytes;
    fill(switchErrors);
    fill(limitErrors);
    reflect();
  }

  async function saveSwitch() {
    await editing.save("execution", { enabled: enabled.checked }, `Local commands are ${enabled.checked ? "on" : "off"}.`, switchErrors);
    drawSwitch();
  }

  /** @param {Event} event */
  async function saveLimits(event) {
    event.preventDefault();
    await editing.save("execution", changes(), "Limits saved.", limitErrors);
    reflect();
  }

  editing.show({ draw, dirty });
  root.classList.add("narrow");
  fill(root, heading("Settings", "These hold for every agent."), editing.banner,
    h("section", {}, h("h2.label", {}, "Local execution"), h("div.card.rows", {},
      h("div.stack", {},
        choice(enabled, "Allow local commands", "Agents can run shell commands on this machine, as far as the policy allows."),
        notice("warning", h("strong", {}, "Commands run as your user, and nothing is rolled back. "),
          "Without the sandbox, a command can read, change or delete whatever you can, inside the workspace or not."),
        reach, switchErrors),
      h("form.stack", { oninput: reflect, onsubmit: saveLimits },
        h("div.columns", {},
          h("div.stack.tight", {},
            labeled("Time limit, in seconds", timeout, [timeoutHint, "A command that runs longer is stopped."]), choice(unlimited, "No time limit")),
          labeled("Output limit, in bytes", output, [outputHint, "Longer output loses its middle."])),
        limitErrors, h("div.actions", {}, save)))),
    editing.footer());
}
