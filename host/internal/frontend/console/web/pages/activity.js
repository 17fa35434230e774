// The record: a chart, filters and a page of calls. The address holds the filters, so Back returns to them.

import { get } from "../api.js";
import { fill, h, sync } from "../dom.js";
import { onChange } from "../feed.js";
import { duration, fullTime, recentTime } from "../format.js";
import { setAddress } from "../places.js";
import { coalesced, debounced, every, pause } from "../timing.js";
import { badge, button, choice, empty, failure, heading } from "../widgets.js";
import { outcome } from "./call.js";
import { chart, periods } from "./chart.js";
import { sessionTitle } from "./sessions.js";

/** How long rows hold still after the pointer has moved over them, so that a click finds the one it was aimed at. */
const aimingTime = 1200;

/** @param {import("../widgets.js").Page} page */
export async function activityPage({ root, query, signal }) {
  const errors = h("div");
  const rows = h("tbody");
  let aimedAt = -Infinity;
  const table = h("table.calls", { onpointermove: () => { aimedAt = performance.now(); } },
    h("thead", {}, h("tr", {}, ["Time", "Agent", "Tool", "Call", "Decision", "Outcome", "Took"].map((name) => h("th", { scope: "col" }, name)))), rows);
  const card = h("div.card", { hidden: true }, table);
  const nothing = h("div");
  const graph = chart();

  /** The last call of each page before this one. */
  let cursors = query.getAll("before");
  let last = "";
  const newer = button("← Newer", () => turn(cursors.slice(0, -1)));
  const older = button("Older →", () => cursors.includes(last) || turn([...cursors, last]));
  const place = h("span.muted");
  const pager = h("div.spread.pager", { hidden: true }, newer, place, older);

  /** @type {(name: string, any: string, choices: string[][]) => HTMLSelectElement} */
  const menu = (name, any, choices) => {
    const select = h("select", { name, "aria-label": name === "since" ? "time" : name, onchange: filter }, h("option", { value: "" }, any),
      choices.map(([value, label]) => h("option", { value }, label ?? value)));
    offer(select, [query.get(name) ?? ""]);
    select.value = query.get(name) ?? "";
    return select;
  };
  const agents = menu("agent", "Any agent", []);
  const tools = menu("tool", "Any tool", []);
  const sessions = menu("session", "Any session", []);
  /** @type {(name: string, label: string) => HTMLInputElement} */
  const field = (name, label) =>
    h("input", { type: "search", name, value: query.get(name) ?? "", placeholder: label, "aria-label": label, oninput: debounced(filter, signal) });
  const search = field("contains", "Search calls");
  const fields = [search, field("path", "Path")];
  const changed = h("input", { type: "checkbox", checked: query.has("changed"), onchange: filter });
  const menus = [sessions, agents, tools,
    menu("decision", "Any decision", [["allow"], ["ask"], ["deny"]]),
    menu("state", "Any state", [["waiting"], ["running"], ["finished"], ["failed"], ["refused"], ["interrupted"]]),
    menu("since", "Any time", Object.entries(periods).map(([value, { label }]) => [value, label]))];
  const controls = [...fields, ...menus];

  function filters() {
    const chosen = new URLSearchParams(controls.filter(({ value }) => value).map(({ name, value }) => [name, value]));
    if (changed.checked) chosen.set("changed", "yes");
    return chosen;
  }

  fill(root, heading("Activity", "Every call from every host, refused ones too."),
    graph.element, h("div.filters", { role: "search" }, h("div", {}, fields, choice(changed, "Changed files")), h("div", {}, menus)),
    errors, card, nothing, pager);

  /** @param {CallPage} page */
  function draw(page) {
    offer(agents, page.agents ?? []);
    offer(tools, page.tools ?? []);
    sync(rows, [...page.waiting, ...page.calls], (row) => "created" in row ? waitingRow(row) : callRow(row));
    last = page.calls.at(-1)?.id ?? "";
    card.hidden = rows.children.length === 0;
    graph.element.hidden = !page.agents;
    pager.hidden = !page.more && cursors.length === 0;
    newer.disabled = cursors.length === 0;
    older.disabled = !page.more;
    fill(place, `Page ${cursors.length + 1}`);
    fill(nothing, card.hidden && (page.agents
      ? empty("No calls match", "Try other words, or ", button("clear the filters", clear, { class: "link" }), ".")
      : empty("No calls yet", "Connect an agent through ", h("code", {}, "errand mcp"), ", or try ", h("code", {}, "errand exec 'ls'"), ". Calls appear here as they happen.")));
  }

  let view = new AbortController();
  let refresh = () => {};

  /** Starts over with the filters and the page as they stand, and waits until both rows and chart are drawn. */
  async function load() {
    view.abort();
    const shown = AbortSignal.any([signal, (view = new AbortController()).signal]);
    const address = filters(), asked = filters();
    cursors.forEach((cursor) => address.append("before", cursor));
    setAddress(`#/activity${address.size > 0 ? `?${address}` : ""}`);
    asked.set("before", cursors.at(-1) ?? "");
    const explain = (/** @type {unknown} */ error) => { if (!shown.aborted) fill(errors, failure(error)); };
    let live = false;
    const loadRows = () => get(`calls?${asked}`, shown).then(async (page) => {
      while (live && performance.now() - aimedAt < aimingTime && !shown.aborted) await pause(200, shown);
      if (shown.aborted) return;
      live = true;
      fill(errors);
      draw(page);
    }, explain);
    const loadChart = () => graph.load(filters(), shown).catch(explain);
    const rowsDrawn = loadRows(), chartDrawn = loadChart();
    // An update waits for the first answer, which could otherwise come later and replace it.
    const refreshRows = coalesced(() => rowsDrawn.then(loadRows), shown);
    const refreshChart = coalesced(() => chartDrawn.then(loadChart), shown);
    refresh = () => {
      refreshRows();
      refreshChart();
    };
    await Promise.all([rowsDrawn, chartDrawn]);
  }

  /** Fills the menu of sessions with the latest ones. The address may name any other. */
  async function offerSessions() {
    /** @type {ListedSession[]} */
    const latest = await get("sessions?limit=30", signal);
    offer(sessions, latest.map(({ session }) => session));
    for (const option of sessions.options) {
      const session = latest.find(({ session }) => session === option.value);
      if (session) fill(option, sessionTitle(session), " · ", recentTime(session.started));
    }
  }

  function filter() {
    cursors = [];
    void load();
  }

  function clear() {
    controls.forEach((control) => { control.value = ""; });
    changed.checked = false;
    filter();
    search.focus();
  }

  /** @param {string[]} to */
  function turn(to) {
    cursors = to;
    void load();
    scrollTo(0, 0);
  }

  // The menu is filled when it is used, and does not follow every call. The rows report a record that cannot be read.
  const refreshSessions = () => offerSessions().catch(() => {});
  sessions.addEventListener("focus", refreshSessions);
  void refreshSessions();
  onChange((snapshot) => [snapshot.record_revision, snapshot.requests], () => refresh(), signal);
  every(60_000, () => refresh(), signal); // the chart moves on with the clock
  await load();
}

/**
 * Adds to a menu the values that it lacks.
 * @param {HTMLSelectElement} select
 * @param {string[]} values
 */
function offer(select, values) {
  const offered = new Set(Array.from(select.options, ({ value }) => value));
  select.append(...values.filter((value) => !offered.has(value)).map((value) => h("option", { value }, value)));
}

/** @param {CallSummary} call */
function callRow(call) {
  return h("tr", {},
    h("td.time", { title: fullTime(call.time) }, recentTime(call.time)),
    h("td.agent", {}, call.agent || "operator"),
    h("td.tool", {}, call.tool),
    h("td.summary", {}, h("a", { href: `#/activity/${call.id}` }, h("code", {}, call.summary || call.tool))),
    h("td.decision", {}, call.agent && badge(call.denied ? "deny" : call.decision)),
    h("td.outcome", {}, outcome(call)),
    h("td.took", {}, call.state === "finished" && duration(call.duration_ms)));
}

/** @param {RequestSummary} request */
function waitingRow(request) {
  return h("tr.waiting", {},
    h("td.time", { title: fullTime(request.created) }, recentTime(request.created)),
    h("td.agent", {}, request.agent),
    h("td.tool", {}, request.tool),
    h("td.summary", {}, h("a", { href: `#/approvals/${request.id}` }, h("code", {}, request.summary))),
    h("td.decision", {}, badge("ask")),
    h("td.outcome", {}, "waiting"),
    h("td.took"));
}
