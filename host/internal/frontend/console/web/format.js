// Numbers and times, as people read them.

/**
 * Takes a locale's own spaces and direction marks out of text, where they would be shown as escapes.
 * @param {string} text
 */
const plain = (text) => text.replace(/\p{Zs}/gu, " ").replace(/\p{Cf}/gu, "");

/** @param {number} n */
export const number = (n) => plain(n.toLocaleString(undefined, { maximumFractionDigits: 1 }));

/**
 * @param {number} n
 * @param {string} noun
 */
export function count(n, noun) {
  return `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {number} milliseconds */
export function duration(milliseconds) {
  if (milliseconds < 1) return "<1 ms";
  if (milliseconds < 1000) return `${milliseconds} ms`;
  return milliseconds < 59_950 ? `${(milliseconds / 1000).toFixed(1)} s` : span(milliseconds);
}

/** @param {number} milliseconds */
export function span(milliseconds) {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 120) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.round(minutes / 60)} h` : `${Math.round(minutes / 1440)} days`;
}

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1024) return count(bytes, "byte");
  const [unit, name] = bytes < 2 ** 20 ? [2 ** 10, "KiB"] : bytes < 2 ** 30 ? [2 ** 20, "MiB"] : [2 ** 30, "GiB"];
  return `${number(bytes / unit)} ${name}`;
}

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const dayAndTime = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const whole = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });

/** @param {string} time */
export const shortTime = (time) => plain(dayAndTime.format(new Date(time)));

/** @param {string} time */
export const fullTime = (time) => plain(whole.format(new Date(time)));

/**
 * Leaves out the date if it is today's.
 * @param {string} time
 */
export function recentTime(time) {
  const date = new Date(time);
  return date.toDateString() === new Date().toDateString() ? plain(clock.format(date)) : shortTime(time);
}

/**
 * Makes a sentence of one of Go's error clauses.
 * @param {string} clause
 */
export function sentence(clause) {
  return clause.trim().replace(/^(?!errand)[a-z](?=[a-z]* )/, (first) => first.toUpperCase());
}
