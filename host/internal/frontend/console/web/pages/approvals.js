// The queue, beside the one request that keys and buttons answer. A change in
// the queue never puts another request in its place: only the operator does.

import { Failure, get } from "../api.js";
import { fill, h, sync } from "../dom.js";
import { notes } from "../drafts.js";
import { onChange, onFeed } from "../feed.js";
import { count, recentTime } from "../format.js";
import { pause } from "../timing.js";
import { button, empty, failure, heading, notice, prose, toast } from "../widgets.js";
import { grantsSection } from "./grants.js";
import { RequestCard } from "./request.js";
import { starterOffer } from "./starter.js";

/** @typedef {{id: string, leave: AbortController, card?: RequestCard, gone?: boolean}} Selected */

/** How long a request that has gone stays on the screen, if no other waits. */
const lingerTime = 5000;

/** @param {import("../widgets.js").Page} page */
export function approvalsPage({ root, id: linked, signal }) {
  /** @type {RequestSummary[]} */
  let queue = [];
  /** @type {Selected | undefined} */
  let current;
  /** Those that the feed has yet to drop. */
  const answered = new Set();
  /**
   * The order of arrival of every request seen, which still tells what comes next once one has left the queue.
   * @type {Map<string, number>}
   */
  const arrivals = new Map();
  /** The arrival of the request that was selected last. The requests before it have been skipped. */
  let place = -1;
  const arrival = (/** @type {{id: string}} */ { id }) => arrivals.get(id) ?? -1;
  const next = () => queue.find((request) => arrival(request) > place)?.id;

  const trouble = h("div");
  const currentPanel = h("div.current-request", { tabindex: -1 });
  const list = h("ol.queue");
  const side = h("aside", { "aria-label": "Waiting requests" }, h("h2.label", {}, "Waiting"), list,
    h("p.footnote.keys", {}, h("kbd", {}, "j"), " next  ", h("kbd", {}, "k"), " previous"));
  const idle = empty("Nothing is waiting", "When an agent makes a call that the policy asks about, it appears here. ",
    "While any page of this console is open, such calls wait for your answer.");
  const layout = h("div.approvals-layout", {}, currentPanel, side);
  const grants = grantsSection(signal);
  fill(root, heading("Approvals", "Calls that the policy asks you about, from every host."), starterOffer(signal), trouble, layout, grants.element);

  /** @param {string | undefined} id */
  async function select(id) {
    current?.leave.abort();
    const mine = current = id ? { id, leave: new AbortController() } : undefined;
    if (mine) place = arrival(mine);
    if (currentPanel.contains(document.activeElement) || document.activeElement === document.body) currentPanel.focus({ preventScroll: true });
    drawQueue();
    if (!mine) return;
    const shown = AbortSignal.any([signal, mine.leave.signal]);
    try {
      const card = new RequestCard(await get(`requests/${id}`, shown), shown, () => advance(mine.id));
      if (current !== mine) return;
      current.card = card;
      fill(currentPanel, card.element);
      if (currentPanel.getBoundingClientRect().top < 0) scrollTo(0, 0);
      if (current.gone) card.markGone(() => select(next()));
    } catch (error) {
      if (shown.aborted) return;
      if (error instanceof Failure && error.status === 404) advance(mine.id);
      else fill(currentPanel, failure(error), button("Try again", () => select(id)));
    }
  }

  /** @param {string} id A request that has been dealt with. */
  function advance(id) {
    answered.add(id);
    queue = queue.filter((request) => request.id !== id);
    grants.refresh();
    if (current?.id === id) void select(next());
  }

  /** @param {1 | -1} by */
  function step(by) {
    const id = by > 0 ? next() : queue.findLast((request) => arrival(request) < place)?.id;
    if (id || current?.gone) void select(id);
    else if (!current) void select(queue[0]?.id);
  }

  function drawQueue() {
    sync(list, queue, ({ id, agent, summary, created, caller_left: left }) => h("li", {}, button([
      h("code.clip", {}, summary), h("span.spread.muted", {}, h("span.clip", {}, agent), h("span", {}, left && "caller left · ", recentTime(created))),
    ], () => id === current?.id || select(id))));
    list.querySelectorAll("button").forEach((row, i) => { row.ariaCurrent = queue[i].id === current?.id ? "true" : null; });
    side.hidden = !current && queue.length === 0;
    layout.classList.toggle("idle", side.hidden);
    if (current) return;
    fill(currentPanel, side.hidden ? idle : empty("You are at the end of the queue",
      `You passed over ${count(queue.length, "request")}. Choose one from the list, or press j to start over.`));
  }

  /** @param {Selected} request */
  async function retire(request) {
    request.gone = true;
    request.card?.markGone(() => select(next()));
    await pause(lingerTime, signal);
    if (current === request && queue.length === 0 && !notes.get(request.id)) void select(undefined);
  }

  onFeed(({ snapshot }) => {
    if (!snapshot) return;
    fill(trouble, snapshot.queue_problem && notice("error", h("strong", {}, "The approval queue cannot be reached."), prose(snapshot.queue_problem)));
    layout.hidden = Boolean(snapshot.queue_problem) && !current;
    if (snapshot.queue_problem) return;
    queue = snapshot.requests.filter(({ id }) => !answered.has(id));
    queue.forEach(({ id }) => arrivals.has(id) || arrivals.set(id, arrivals.size));
    if (arrivals.has(linked)) void select(linked);
    else if (linked) toast("That request is no longer waiting.");
    linked = "";
    const summary = queue.find(({ id }) => id === current?.id);
    if (!current && next()) void select(next());
    else if (summary) current?.card?.update(summary);
    else if (current && !current.gone) void retire(current);
    drawQueue();
  }, signal);

  // A request that could not be fetched is fetched again once the page has reconnected.
  onChange(() => true, () => current && !current.card && select(current.id), signal);

  document.addEventListener("keydown", (event) => {
    const typing = event.target instanceof HTMLInputElement || document.querySelector("dialog");
    if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "j" || event.key === "k") step(event.key === "j" ? 1 : -1);
    else if (current?.card?.element.isConnected) current.card.press(event);
  }, { signal });
}
