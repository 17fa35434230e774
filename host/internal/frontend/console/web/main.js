// The frame around the pages: which one is shown, and the state of the feed.

import { keepKey } from "./api.js";
import { add, fill, h, part } from "./dom.js";
import { connect, onFeed } from "./feed.js";
import { activityPage } from "./pages/activity.js";
import { agentsPage } from "./pages/agents.js";
import { approvalsPage } from "./pages/approvals.js";
import { callPage } from "./pages/call.js";
import { pluginsPage } from "./pages/plugins.js";
import { policyPage } from "./pages/policy.js";
import { sessionPage } from "./pages/session.js";
import { sessionsPage } from "./pages/sessions.js";
import { settingsPage } from "./pages/settings.js";
import { arrive } from "./places.js";
import { failure, notice } from "./widgets.js";

/** @import {FeedState} from "./feed.js" */
/** @import {Page} from "./widgets.js" */

/** @type {Record<string, (page: Page) => unknown>} */
const pages = {
  approvals: approvalsPage,
  sessions: (page) => (page.id ? sessionPage : sessionsPage)(page),
  activity: (page) => (page.id ? callPage : activityPage)(page),
  policy: policyPage,
  agents: agentsPage,
  plugins: pluginsPage,
  settings: settingsPage,
};

const main = part("main");
let leave = new AbortController();
let pageName = "", waiting = 0, broken = false;

async function route() {
  leave.abort();
  const { signal } = leave = new AbortController();
  const [, asked = "", id = "", query = ""] = /^#\/(\w+)(?:\/([\w-]+))?(?:\?(.*))?$/.exec(location.hash) ?? [];
  const name = Object.hasOwn(pages, asked) ? asked : "approvals";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#/${name}` ? "page" : null;
  }
  pageName = name.charAt(0).toUpperCase() + name.slice(1);
  showTitle();
  const root = h("div.page");
  fill(main, root);
  broken = false;
  try {
    await pages[name]({ root, id, query: new URLSearchParams(query), signal });
  } catch (error) {
    broken = !signal.aborted;
    add(root, failure(error));
  }
}

function showTitle() {
  document.title = `${waiting ? `(${waiting}) ` : ""}${pageName} · errand`;
}

/** @param {FeedState} state */
function describeTrouble({ link, snapshot }) {
  if (!snapshot) {
    return link === "lost"
      ? notice("warning", h("strong", {}, "Not connected. "), "Trying again. If ", h("code", {}, "errand serve"),
        " has restarted, sign in with ", h("code", {}, "errand console"), ".")
      : notice("warning", h("strong", {}, "Signed out. "), "Run ", h("code", {}, "errand console"), " in a terminal to sign in.");
  }
  return snapshot.config_problem && notice("error", h("details", {},
    h("summary", {}, "The configuration file is broken. The last good version stays in force."), h("pre", {}, snapshot.config_problem)));
}

/** @type {FeedState | undefined} */
let shown;

/** @param {FeedState} state */
function showFeed(state) {
  const { link, snapshot } = state;
  waiting = snapshot?.requests.length ?? 0;
  showTitle();
  fill(part("#waiting"), waiting);
  part("#waiting").hidden = waiting === 0;

  const [mood, label] = !snapshot ? ["bad", "Offline"] : snapshot.queue_problem ? ["bad", "Not attached"] : ["good", "Attached"];
  if (part("#link").textContent !== label) fill(part("#link"), label);
  part("#link").className = `status ${mood}`;
  part("#link").title = mood === "good" ? "While this page is open, calls wait for your answer." : "";

  if (link !== shown?.link || snapshot?.config_problem !== shown.snapshot?.config_problem) fill(part("#trouble"), describeTrouble(state));
  if (snapshot && shown && !shown.snapshot) {
    document.querySelectorAll(".notice.offline").forEach((stale) => stale.remove());
    if (broken) void route();
  }
  shown = state;
}

await keepKey();
connect();
onFeed(showFeed);
part("#skip").addEventListener("click", () => main.focus());
addEventListener("hashchange", ({ oldURL }) => {
  void arrive(route, oldURL);
  main.focus({ preventScroll: true });
});
await arrive(route);
