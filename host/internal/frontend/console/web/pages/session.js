// One session: what it changed, beside what it called, was refused and reached.

import { get } from "../api.js";
import { add, fill, h, sync } from "../dom.js";
import { onChange } from "../feed.js";
import { count, fullTime, number, recentTime, span } from "../format.js";
import { backLink } from "../places.js";
import { coalesced, every } from "../timing.js";
import { facts, failure, heading, inBatches } from "../widgets.js";
import { outcome } from "./call.js";
import { changesSection } from "./changes.js";
import { sessionTitle } from "./sessions.js";

/** @param {import("../widgets.js").Page} page */
export async function sessionPage({ root, id, signal }) {
  fill(root, backLink("#/sessions"));
  const changes = changesSection({ session: id }, signal);
  /** @type {() => Promise<[Session, boolean]>} */
  const load = () => Promise.all([get(`sessions/${id}`, signal), changes.refresh()]);
  /** @type {(filters?: Record<string, string>) => string} */
  const inActivity = (filters) => `#/activity?${new URLSearchParams({ session: id, ...filters })}`;

  const [first] = await load();
  const errors = h("div"), summary = h("div.card.padded"), hosts = h("section");
  const problems = callList("Refused and failed"), latest = callList("Calls");
  add(root, heading(sessionTitle(first), h("code", {}, first.workspace), changes.undoAll), errors, summary,
    h("div.review", {}, changes.element, h("aside.stack.loose", {}, problems.element, hosts, latest.element)));

  /** @param {Session} session */
  function draw(session) {
    /** @type {(n: number, filters?: Record<string, string>) => Element} */
    const counted = (n, filters) => n > 0 ? h("a", { href: inActivity(filters) }, number(n)) : h("span.muted", {}, "0");
    sync(summary, [{ ...session, latest: [], problems: [] }], () => facts([
      ["Client", session.client],
      ["Agent", session.agent],
      ["Started", fullTime(session.started)],
      ["Lasted", span(Date.parse(session.last_call) - Date.parse(session.started))],
      ["Calls", counted(session.calls)],
      ["Refused", counted(session.refused, { state: "refused" })],
      ["Failed", counted(session.failed, { state: "failed" })],
    ]));
    problems.draw(session.problems, session.refused + session.failed, inActivity());
    latest.draw(session.latest, session.calls, inActivity());
    sync(hosts, [session.hosts ?? []], hostList);
  }
  draw(first);

  const refresh = coalesced(() => load().then(([session]) => {
    fill(errors);
    draw(session);
  }, (error) => fill(errors, failure(error))), signal);
  onChange((snapshot) => snapshot.record_revision, refresh, signal);
  every(10_000, refresh, signal); // a terminal changes files without a new revision
}

/** @param {string} title */
function callList(title) {
  const list = h("ol.card.rows.brief"), rest = h("p.footnote");
  const element = h("section", {}, h("h2.label", {}, title), list, rest);

  /**
   * @param {SessionCall[]} calls
   * @param {number} total
   * @param {string} href
   */
  function draw(calls, total, href) {
    element.hidden = total === 0;
    sync(list, calls, (call) => h("li", {},
      h("a.clip", { href: `#/activity/${call.id}` }, h("code", {}, call.summary || call.tool)),
      h("p.spread.muted", {},
        h("span.clip", {}, recentTime(call.time), " · ", call.tool),
        h("span.whole", {}, call.changed_files > 0 && h("span.files", {}, count(call.changed_files, "file")), !call.succeeded && outcome(call)))));
    fill(rest, total > calls.length && [`These are the latest of ${number(total)}. `, h("a", { href }, "See all in Activity")]);
  }

  return { element, draw };
}

/** @param {HostContact[]} hosts */
function hostList(hosts) {
  const looks = { reached: "allow", allowed: "unjudged", refused: "deny" };
  return h("div", {}, h("h2.label", {}, "Hosts"), hosts.length === 0
    ? h("p.footnote", {}, "None recorded. errand sees connections only while the sandbox limits the network.")
    : inBatches(h("ul.card.rows.brief.hosts"), hosts, 20, "host", ({ host, state }) =>
      h("li.spread", {}, h("code", {}, host), h(`span.badge.${looks[state]}`, {}, state))));
}
