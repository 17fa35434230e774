// The offer of the starter, for as long as there is no configuration or no policy in it.

import { get, post } from "../api.js";
import { fill, h, part, sync } from "../dom.js";
import { onChange } from "../feed.js";
import { button, choice, failure, modal, notice, toast } from "../widgets.js";
import { hclListing } from "./hcl.js";

/**
 * @param {AbortSignal} signal
 * @param {(policy: string) => void} [usePolicy] Puts the starter's policy in the page's editor.
 */
export function starterOffer(signal, usePolicy) {
  const element = h("div");

  async function refresh() {
    /** @type {StarterOffer | undefined} */
    const offer = await get("starter", signal).catch(() => undefined); // the frame shows a lost connection
    if (offer) sync(element, offer.policy ? [offer] : [], render);
  }

  /** @param {StarterOffer} offer */
  function render({ file, sandbox = false, policy = "" }) {
    const action = file ? button("Use the starter…", () => starterDialog(file, sandbox, signal), { class: "primary" })
      : usePolicy ? button("Use the starter's policy", () => usePolicy(policy), { class: "primary" })
        : h("a", { href: "#/policy" }, "Choose a policy");
    return notice("warning", h("div.spread.offer", {},
      h("p", {}, h("strong", {}, file ? "There is no configuration yet. " : "There is no policy yet. "),
        "Without rules, every command waits for your approval, even ", h("code", {}, "ls"),
        ". The starter allows everyday work, denies credentials, and asks before anything is published."),
      action));
  }

  void refresh();
  onChange((snapshot) => snapshot.config_version, refresh, signal);
  return element;
}

/**
 * @param {string} file
 * @param {boolean} sandbox
 * @param {AbortSignal} signal
 */
function starterDialog(file, sandbox, signal) {
  const commands = h("input", { type: "checkbox" }), errors = h("div");
  const consequence = sandbox ? "They run in the sandbox, where they write only in the workspace, /tmp and your tools' caches."
    : "The sandbox does not work on this machine, so a build or a test can do anything that you can.";

  async function write() {
    try {
      await post("starter", { sandbox, commands: commands.checked });
      dialog.close();
      part("main").focus(); // the offer goes, with its button
      toast(`Wrote the starter. Local commands are ${commands.checked ? "on" : "off until you allow them in Settings"}.`);
    } catch (error) {
      fill(errors, failure(error));
    }
  }

  const dialog = modal("Use the starter?", signal, hclListing(file).element,
    choice(commands, "Also allow local commands", consequence), errors,
    h("div.actions.end", {}, button("Cancel", () => dialog.close()), button("Write the file", write, { class: "primary" })));
  dialog.classList.add("wide");
}
