// The sessions in the record, the one with the latest call first.

import { get } from "../api.js";
import { fill, h, sync } from "../dom.js";
import { onChange } from "../feed.js";
import { count, fullTime, recentTime } from "../format.js";
import { setAddress } from "../places.js";
import { coalesced } from "../timing.js";
import { button, empty, failure, heading } from "../widgets.js";

const batch = 50;

/** @param {SessionSummary} session */
export function sessionTitle({ client, agent, workspace }) {
  return `${client || agent} in ${workspace.split(/[\\/]/).pop() || workspace}`;
}

/** @param {import("../widgets.js").Page} page */
export async function sessionsPage({ root, query, signal }) {
  let limit = Number(query.get("limit")) || batch;
  const errors = h("div"), nothing = h("div");
  const list = h("ul.card.rows.sessions", { hidden: true });
  const more = button("Show older sessions", showMore, { hidden: true });
  fill(root, heading("Sessions", "Each run of an agent. Open one to see what it changed, and to undo that."), errors, list, nothing, more);

  async function load() {
    /** @type {ListedSession[]} */
    const sessions = await get(`sessions?limit=${limit + 1}`, signal);
    sync(list, sessions.slice(0, limit), sessionRow);
    list.hidden = sessions.length === 0;
    more.hidden = sessions.length <= limit;
    fill(nothing, list.hidden && empty("No sessions yet", "Connect an agent with ", h("code", {}, "errand connect"), ". Its session appears here with its first call."));
  }

  const refresh = coalesced(() => load().then(() => fill(errors), (error) => fill(errors, failure(error))), signal);

  function showMore() {
    limit += batch;
    setAddress(`#/sessions?limit=${limit}`);
    refresh();
  }

  onChange((snapshot) => snapshot.record_revision, refresh, signal);
  await load();
}

/** @param {ListedSession} session */
function sessionRow(session) {
  return h("li", {},
    h("div", {},
      h("a", { href: `#/sessions/${session.session}` }, sessionTitle(session)),
      h("p.muted", {}, session.agent, " · ", h("code", {}, session.workspace))),
    h("div.titled", {},
      session.refused > 0 && h("span.badge.ask", {}, `${session.refused} refused`),
      session.failed > 0 && h("span.badge.deny", {}, `${session.failed} failed`),
      session.changed_files > 0 && h("span.badge.files", {}, `${count(session.changed_files, "file")} changed`)),
    h("p.muted.when", { title: fullTime(session.last_call) }, count(session.calls, "call"), " · ", recentTime(session.last_call)));
}
