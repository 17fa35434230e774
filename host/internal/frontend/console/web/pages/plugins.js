// The plugins: how each is doing, what it offers, and its switch.

import { get } from "../api.js";
import { fill, h, sync } from "../dom.js";
import { Editing } from "../editing.js";
import { coalesced, every } from "../timing.js";
import { confirm, failure, fieldList, heading, notice, prose, toast } from "../widgets.js";

const healths = { ok: ["good", "Healthy"], failing: ["bad", "Failing"], disabled: ["off", "Off"] };

/** @param {import("../widgets.js").Page} page */
export async function pluginsPage({ root, signal }) {
  const editing = await Editing.open(signal);
  const errors = h("div"), refusals = h("div");
  const list = h("ul.card.rows", {}, h("li.muted", {}, "Asking each plugin how it is…"));

  const refresh = coalesced(async () => {
    try {
      /** @type {PluginStatus[]} */
      const plugins = await get("plugins", signal);
      const focused = list.querySelector("input:focus")?.ariaLabel;
      sync(list, plugins.toSorted((a, b) => a.name.localeCompare(b.name)), row);
      Array.from(list.querySelectorAll("input")).find(({ ariaLabel }) => ariaLabel === focused)?.focus();
      fill(errors);
    } catch (error) {
      fill(errors, failure(error));
    }
  }, signal);

  /**
   * @param {PluginStatus} plugin
   * @param {HTMLInputElement} control
   */
  async function flip({ name, approver }, control) {
    const enabled = control.checked;
    const meant = enabled || !approver || await confirm({ title: `Switch off ${name}?`, action: "Switch off", danger: true, signal },
      h("p.muted", {}, "If it has the approvals role, every call that the policy asks about is refused until it is back on."));
    if (meant && await editing.save("plugins", refusals, () => ({ name, enabled }))) toast(`${name} is ${enabled ? "on" : "off"}.`);
    else control.checked = !enabled;
    refresh();
  }

  /** @param {PluginStatus} plugin */
  function row(plugin) {
    const [mood, health] = healths[plugin.health];
    /** @type {HTMLInputElement} */
    const control = h("input.switch", {
      type: "checkbox", role: "switch", checked: plugin.enabled, "aria-label": `Enable ${plugin.name}`, onchange: () => flip(plugin, control),
    });
    const tags = [plugin.standard && "standard", plugin.pinned && "pinned", plugin.approver && "approver"];
    const details = [
      { name: "Tools", text: plugin.tools.join(", ") }, { name: "bin/ folder", text: plugin.bin_dir ?? "" },
      { name: "Program", text: plugin.standard ? "" : plugin.binary ?? "" }, { name: "Version", text: plugin.standard ? "" : plugin.version ?? "" },
    ].filter(({ text }) => text);
    return h("li.stack.tight", {},
      h("div.spread", {},
        h("h2.titled", {}, plugin.name, tags.map((tag) => tag && h("span.tag", {}, tag))),
        h("div.actions.firm", {}, h(`span.status.${mood}`, {}, health), control)),
      details.length > 0 && fieldList(details),
      plugin.problem && notice("error", prose(plugin.problem)));
  }

  editing.show(refresh);
  every(5000, refresh, signal);
  root.classList.add("narrow");
  fill(root, heading("Plugins", ["Every tool comes from a plugin. Add your own with ", h("code", {}, "errand plugin install"), "."]),
    errors, refusals, list, editing.footer());
}
