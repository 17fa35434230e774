// The clients that `errand connect` has set up, below the agents.

import { get } from "../api.js";
import { fill, h, sync } from "../dom.js";
import { sentence } from "../format.js";
import { coalesced, every } from "../timing.js";
import { failure, notice } from "../widgets.js";

/** @param {AbortSignal} signal */
export function clientsSection(signal) {
  const list = h("ul.card.rows.clients", { hidden: true });
  const others = h("p.muted"), errors = h("div");

  const refresh = coalesced(async () => {
    try {
      /** @type {Clients} */
      const clients = await get("clients", signal);
      sync(list, clients.connected, row);
      list.hidden = clients.connected.length === 0;
      sync(others, [clients.others], advice);
      fill(errors);
    } catch (error) {
      fill(errors, failure(error));
    }
  }, signal);

  refresh();
  every(3000, refresh, signal);
  return h("section", {}, h("h2.label", {}, "Connected clients"), h("div.stack", {}, errors, list, others));
}

/** @param {string[]} names */
function advice(names) {
  return h("span", {}, names.length > 0 && "A client's own tools pass through errand only once it is connected: ",
    names.flatMap((name, i) => [i > 0 && ", ", h("code.command-line", {}, `errand connect ${name}`)]));
}

/** @param {Connection} connection */
function row({ client, project, command, faults = [], obstacles = [], unseen = [] }) {
  const works = faults.length + obstacles.length === 0;
  const points = (/** @type {string[]} */ clauses) => h("ul.points", {}, clauses.map((clause) => h("li", {}, sentence(clause))));
  return h("li.stack.tight", {},
    h("div.spread", {},
      h("div", {}, h("h2", {}, client), h("p.muted", {}, project ? ["In ", h("code", {}, project)] : "In all of your projects")),
      h(`span.status.${works ? "good" : "bad"}`, {}, works ? "Connected" : "Not working")),
    faults.length > 0 && notice("error", points(faults), h("p", {}, "To mend it, run ", h("code", {}, command))),
    obstacles.length > 0 && notice("error", points(obstacles), h("p", {}, "Take that setting out.")),
    works && h("details", {}, h("summary", {}, "What errand does not see"), points([...unseen, "its tools that no rule names are not judged"])));
}
