// Calls by decision over time, as stacked bars.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { count, number, shortTime } from "../format.js";

/** @type {Record<string, {label: string, minutes: number, step: number}>} */
export const periods = {
  "1h": { label: "Last hour", minutes: 60, step: 1 },
  "24h": { label: "Last 24 hours", minutes: 1440, step: 30 },
  "7d": { label: "Last 7 days", minutes: 7 * 1440, step: 180 },
  "30d": { label: "Last 30 days", minutes: 30 * 1440, step: 720 },
};

const kinds = /** @type {const} */ (["allow", "ask", "deny", "unjudged"]);

/** @param {Bucket} bucket */
const total = (bucket) => kinds.reduce((sum, kind) => sum + bucket[kind], 0);

export function chart() {
  const element = h("figure.card.chart");

  /**
   * @param {URLSearchParams} filters
   * @param {AbortSignal} signal
   */
  async function load(filters, signal) {
    const { label, minutes, step } = periods[filters.get("since") ?? ""] ?? periods["24h"];
    // Bars start at round local times, so that they do not shift with each update.
    const zone = new Date().getTimezoneOffset();
    const end = (Math.floor((Date.now() / 60_000 - zone) / step) + 1) * step + zone;
    filters.set("since", new Date((end - minutes) * 60_000).toISOString());
    filters.set("step", `${step}m`);
    draw(label, await get(`chart?${filters}`, signal));
  }

  /**
   * @param {string} label
   * @param {Bucket[]} buckets
   */
  function draw(label, buckets) {
    const peak = Math.max(1, ...buckets.map(total));
    const sum = (/** @type {(bucket: Bucket) => number} */ of) => buckets.reduce((n, bucket) => n + of(bucket), 0);
    fill(element,
      h("figcaption.spread", {},
        h("span", {}, h("strong", {}, count(sum(total), "call")), h("span.muted", {}, ` · ${label.toLowerCase()}`)),
        h("ul.legend", {}, kinds.map((kind) => {
          const n = sum((bucket) => bucket[kind]);
          return (n > 0 || kind !== "unjudged") && h(`li.${kind}`, {}, `${number(n)} ${kind}`);
        }))),
      h("div.bars", { role: "img", "aria-label": `Calls by decision over time. The busiest span has ${count(peak, "call")}.` },
        buckets.map((bucket) => bar(bucket, peak))),
      h("div.spread.axis", {}, h("span", {}, buckets[0] && shortTime(buckets[0].start)), h("span", {}, "now")));
  }

  return { element, load };
}

/**
 * @param {Bucket} bucket
 * @param {number} peak
 */
function bar(bucket, peak) {
  const present = kinds.filter((kind) => bucket[kind] > 0);
  const title = `${shortTime(bucket.start)}: ${present.map((kind) => `${bucket[kind]} ${kind}`).join(", ") || "no calls"}`;
  return h("div", { title }, present.map((kind) => {
    const piece = h(`span.${kind}`);
    piece.style.height = `${100 * bucket[kind] / peak}%`;
    return piece;
  }));
}
