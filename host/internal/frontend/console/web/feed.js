// The live feed. A browser allows six connections to a server, so one tab holds
// the feed and passes it on to the rest. When that tab closes another takes over,
// and when the last closes the browser is no longer an attached approver.

import { Failure, request } from "./api.js";
import { pause } from "./timing.js";

/** @typedef {{link: "live", snapshot: Snapshot} | {link: "lost" | "signed out", snapshot?: undefined}} FeedState */

const tabs = new BroadcastChannel("errand-feed");
/** @type {Set<(state: FeedState) => void>} */
const listeners = new Set();
/** @type {FeedState | undefined} */
let latest;
let holding = false;

/**
 * Calls listener with the feed's state, at once if there is one, until signal aborts.
 * @param {(state: FeedState) => void} listener
 * @param {AbortSignal} [signal]
 */
export function onFeed(listener, signal) {
  if (signal?.aborted) return;
  listeners.add(listener);
  signal?.addEventListener("abort", () => listeners.delete(listener));
  if (latest) listener(latest);
}

/**
 * Calls listener when one part of the snapshot changes.
 * @param {(snapshot: Snapshot) => unknown} pick
 * @param {() => void} listener
 * @param {AbortSignal} signal
 */
export function onChange(pick, listener, signal) {
  let seen = JSON.stringify(latest?.snapshot && pick(latest.snapshot));
  onFeed(({ snapshot }) => {
    const before = seen;
    seen = JSON.stringify(snapshot && pick(snapshot));
    if (snapshot && seen !== before) listener();
  }, signal);
}

/** @param {FeedState} state */
function publish(state) {
  latest = state;
  if (holding) tabs.postMessage(state);
  listeners.forEach((listener) => listener(state));
}

/** @param {AbortSignal} signal */
async function read(signal) {
  const { body } = await request("feed", { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let piece; (piece = (await reader?.read())?.value) !== undefined;) {
    const lines = (rest + piece).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) publish({ link: "live", snapshot: JSON.parse(line) });
  }
}

/** @param {AbortSignal} signal */
async function hold(signal) {
  holding = true;
  while (!signal.aborted) {
    const failure = await read(signal).catch((error) => error);
    if (signal.aborted) break;
    publish({ link: failure instanceof Failure && failure.status === 401 ? "signed out" : "lost" });
    await pause(1500, signal);
  }
  holding = false;
}

/** Joins the tabs that share the feed, for as long as this page is shown. */
export function connect() {
  const shown = new AbortController();
  tabs.onmessage = ({ data }) => {
    if (data !== "hello") publish(data);
    else if (holding && latest) tabs.postMessage(latest);
  };
  tabs.postMessage("hello");
  navigator.locks.request("errand-feed", { signal: shown.signal }, () => hold(shown.signal)).catch(() => {});
  // A page that the browser keeps for its Back button is not an open page.
  addEventListener("pagehide", () => {
    shown.abort();
    addEventListener("pageshow", connect, { once: true });
  }, { once: true });
}
