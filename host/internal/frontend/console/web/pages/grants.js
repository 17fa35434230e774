// The remembered approvals, below the queue.

import { get, request } from "../api.js";
import { fill, h, sync } from "../dom.js";
import { shortTime } from "../format.js";
import { coalesced, every } from "../timing.js";
import { button, confirm, failure, toast } from "../widgets.js";

/** @param {AbortSignal} signal */
export function grantsSection(signal) {
  const list = h("ul.card.rows", { hidden: true });
  const none = h("p.muted", { hidden: true }, "None yet. What you approve for a session or always is listed here, where you can revoke it.");
  const errors = h("div");
  const element = h("section", { hidden: true, tabindex: -1 }, h("h2.label", {}, "Remembered approvals"), errors, list, none);

  /** @param {Grant} grant */
  async function revoke(grant) {
    const question = { title: "Revoke this approval?", action: "Revoke", danger: true, signal };
    if (!await confirm(question, h("p", {}, h("code", {}, grant.description)), h("p.muted", {}, `${grant.agent} will have to ask again.`))) return;
    try {
      await request(`grants/${encodeURIComponent(grant.id)}`, { method: "DELETE" });
      fill(errors);
      toast("Revoked.");
      element.focus({ preventScroll: true }); // the button goes with its row
    } catch (error) {
      fill(errors, failure(error));
    }
    refresh();
  }

  const refresh = coalesced(async () => {
    /** @type {Grant[] | undefined} */
    const grants = await get("grants", signal).catch(() => undefined); // the page shows why the queue is out of reach
    element.hidden = !grants;
    if (!grants) return;
    list.hidden = grants.length === 0;
    none.hidden = !list.hidden;
    sync(list, grants, (grant) => h("li.spread", {},
      h("div", {}, h("code", {}, grant.description),
        h("p.muted", {}, grant.scope === "always" ? "Always" : "For one session", ` · ${grant.agent} in `, grant.workspace,
          ` · ${grant.approver}, ${shortTime(grant.created)}`)),
      button("Revoke", () => revoke(grant), { "aria-label": `Revoke ${grant.description}` })));
  }, signal);

  refresh();
  every(2000, refresh, signal);
  return { element, refresh };
}
