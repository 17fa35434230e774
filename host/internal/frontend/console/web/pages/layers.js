// Where else rules come from: the machine's file, projects' files and the presets.

import { get, post } from "../api.js";
import { fill, h, sync } from "../dom.js";
import { onChange } from "../feed.js";
import { count } from "../format.js";
import { button, failure, modal, notice, toast } from "../widgets.js";
import { hclListing } from "./hcl.js";

/** @import {Child} from "../dom.js" */

const titles = { machine: "This machine", user: "You", project: "Project" };

/**
 * @param {AbortSignal} signal
 * @param {() => void} onTrust Called when a file's trust has been given or revoked.
 */
export function sourcesSections(signal, onTrust) {
  /** @type {PolicySources} */
  let sources = { files: [], presets: [], problems: [] };
  const waiting = h("div.stack.tight"), broken = h("div.stack.tight"), errors = h("div");
  const layerList = h("ul.card.rows.layers"), presetList = h("ul.presets");
  const element = h("div.stack.loose", { tabindex: -1 },
    h("section", {}, h("h2.label", {}, "Layers"), h("div.stack.tight", {}, errors, layerList,
      h("p.footnote", {}, "The rules of all layers hold together. Projects are those of your agents and of recent sessions."))),
    h("section", {}, h("h2.label", {}, "Presets"), h("div.stack.tight", {}, presetList,
      h("p.footnote", {}, "To use one, add its name to ", h("code", {}, "presets = [...]"), " in your policy."))));

  async function refresh() {
    try {
      sources = await get("policy/sources", signal);
      fill(errors);
    } catch (error) {
      fill(errors, failure(error));
    }
    sync(layerList, sources.files, layerRow);
    layerList.hidden = sources.files.length === 0;
    sync(presetList, sources.presets, presetRow);
    sync(waiting, sources.files.filter((file) => file.awaits_trust), (file) => notice("warning", h("div.spread.offer", {},
      h("p", {}, h("strong", {}, "A project's file waits for your trust. "), "Until then only the restrictions of ", h("code", {}, file.path), " hold."),
      button("Review…", () => showLayer(file)))));
    sync(broken, sources.problems, (problem) => notice("error",
      h("strong", {}, "A project's file is broken, so no call runs in its workspace."), h("pre", {}, problem)));
  }

  /** @param {LayerFile} file */
  function layerRow(file) {
    const { layer, path, rules, settings, trusted, awaits_trust: awaitsTrust } = file;
    const verb = layer === "machine" ? "fixes" : awaitsTrust ? "would set" : "sets";
    return h("li.spread", {},
      h("div", {},
        h("p.titled", {}, h("strong", {}, titles[layer]), awaitsTrust && h("span.badge.ask", {}, "waits for trust"), trusted && h("span.badge.allow", {}, "trusted")),
        h("code", {}, path),
        h("p.muted", {}, `${count(rules, "rule")} of its own in force`, layer !== "user" && settings.length > 0 && ` · ${verb} ${settings.join(", ")}`)),
      layer !== "user" && button("Show", () => showLayer(file), { "aria-label": `Show ${path}` }));
  }

  /** @param {PresetFile} preset */
  function presetRow({ name, summary, source, used }) {
    return h("li.card.spread", {},
      h("div", {}, h("p.titled", {}, h("strong", {}, name), used && h("span.badge.allow", {}, "in use")), h("p.muted", {}, summary)),
      button("Show", () => showText(`The preset ${name}`, source), { "aria-label": `Show the preset ${name}` }));
  }

  /**
   * @param {string} title
   * @param {string} source
   * @param {{line?: number, path?: string, remarks?: Child[], action?: Child}} extras
   */
  function showText(title, source, { line, path, remarks = [], action } = {}) {
    const listing = hclListing(source);
    const dialog = modal(title, signal, path && h("code", {}, path), listing.element, remarks,
      h("div.actions.end", {}, button("Close", () => dialog.close()), action));
    dialog.classList.add("wide");
    listing.point(line);
    return dialog;
  }

  /**
   * @param {LayerFile} file
   * @param {number} [line]
   */
  function showLayer({ layer, path, source, digest, trusted, awaits_trust: awaitsTrust }, line) {
    const refusal = h("div");
    async function change() {
      try {
        await post(trusted ? "policy/distrust" : "policy/trust", { path, digest });
        dialog.close();
        onTrust();
        element.focus({ preventScroll: true }); // the button that opened the dialog goes
        toast(trusted ? "No longer trusted. Its restrictions still hold." : "Trusted, until the file changes.");
      } catch (error) {
        fill(refusal, failure(error));
      }
      await refresh();
    }
    const action = trusted ? button("Revoke the trust", change, { class: "danger" }) : awaitsTrust && button("Trust this file", change, { class: "primary" });
    const warning = awaitsTrust && notice("warning", "Trust puts its allow rules, presets, variables and sandbox lists in force. Any change to the file ends the trust.");
    const dialog = showText(layer === "machine" ? "This machine's file" : "A project's file", source, { line, path, remarks: [warning, refusal], action });
  }

  /**
   * Shows a rule that is not in the user's file.
   * @param {string} path
   * @param {number} line
   */
  async function showRule(path, line) {
    await loaded;
    if (signal.aborted) return;
    const file = sources.files.find((each) => each.path === path);
    const preset = sources.presets.find(({ name }) => path === `presets/${name}.hcl`);
    if (file) showLayer(file, line);
    else if (preset) showText(`The preset ${preset.name}`, preset.source, { line });
    else toast(`That rule is in ${path}, which is not one of these layers.`);
  }

  const loaded = refresh();
  onChange((snapshot) => snapshot.config_version, refresh, signal);
  // Projects' files are edited and trusted in other windows.
  addEventListener("focus", refresh, { signal });
  return { notices: [broken, waiting], element, showRule };
}
