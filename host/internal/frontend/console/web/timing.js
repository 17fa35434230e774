// When things are fetched again.

/**
 * Waits, but no longer than until signal aborts.
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export function pause(milliseconds, signal) {
  return new Promise((resolve) => {
    const timer = setTimeout(done, milliseconds);
    signal.addEventListener("abort", done);
    function done() {
      clearTimeout(timer);
      signal.removeEventListener("abort", done);
      resolve();
    }
  });
}

/**
 * Calls work at an interval while the tab can be seen.
 * @param {number} milliseconds
 * @param {() => unknown} work
 * @param {AbortSignal} signal
 */
export function every(milliseconds, work, signal) {
  if (signal.aborted) return;
  const timer = setInterval(() => document.hidden || work(), milliseconds);
  signal.addEventListener("abort", () => clearInterval(timer));
}

/**
 * Returns a function that asks for work to be done. Requests that come while it
 * runs, or while the tab is hidden, become one more run. Slow work is followed
 * by a long rest, so a busy record cannot keep the server busy too.
 * @param {() => Promise<void>} work
 * @param {AbortSignal} signal
 */
export function coalesced(work, signal) {
  let wanted = false, running = false;
  async function run() {
    if (running) return;
    running = true;
    try {
      while (wanted && !document.hidden && !signal.aborted) {
        wanted = false;
        const start = performance.now();
        await work();
        await pause(Math.min(3 * (performance.now() - start), 5000), signal);
      }
    } finally {
      running = false;
    }
  }
  document.addEventListener("visibilitychange", run, { signal });
  return () => {
    wanted = true;
    void run();
  };
}

/**
 * Returns a function that does work once typing has paused. Each call aborts the work of the one before.
 * @param {(signal: AbortSignal) => Promise<void> | void} work
 * @param {AbortSignal} signal
 */
export function debounced(work, signal) {
  let turn = new AbortController();
  signal.addEventListener("abort", () => turn.abort());
  return async () => {
    turn.abort();
    const mine = (turn = new AbortController()).signal;
    await pause(180, mine);
    if (!mine.aborted && !signal.aborted) await work(mine);
  };
}
