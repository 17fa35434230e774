// Requests to the console's server.

const keyItem = "errand-key";

/** A request that the server refused, or that did not reach it. */
export class Failure extends Error {
  /**
   * @param {string} message
   * @param {number} status Zero if there was no answer.
   * @param {Problem[]} problems
   */
  constructor(message, status, problems = []) {
    super(message);
    this.status = status;
    this.problems = problems;
  }
}

/** Takes the key that signing in left in the address, and keeps it where only this port's pages can read it. */
export async function keepKey() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key === null) return;
  history.replaceState(null, "", "/");
  try {
    await request("settings", { headers: { "Errand-Key": key } });
    localStorage.setItem(keyItem, key);
  } catch {
    // Anyone can link here with a made-up key, which must not displace the real one.
  }
}

/**
 * @param {string} path
 * @param {RequestInit} init
 */
export async function request(path, init) {
  let response;
  try {
    response = await fetch(`/api/${path}`, { headers: { "Errand-Key": localStorage.getItem(keyItem) ?? "" }, ...init });
  } catch (error) {
    if (init.signal?.aborted) throw error;
    throw new Failure("errand does not answer. Is `errand serve` still running?", 0);
  }
  if (response.ok) return response;
  if (response.headers.get("Content-Type") !== "application/json") throw new Failure(await response.text(), response.status);
  const { message, problems } = await response.json();
  throw new Failure(message, response.status, problems);
}

/**
 * @template Result
 * @param {string} path
 * @param {AbortSignal} [signal]
 * @returns {Promise<Result>}
 */
export async function get(path, signal) {
  return (await request(path, { signal })).json();
}

/**
 * @template Result
 * @param {string} path
 * @param {object} body
 * @param {AbortSignal} [signal]
 * @returns {Promise<Result>}
 */
export async function post(path, body, signal) {
  return (await request(path, { method: "POST", body: JSON.stringify(body), signal })).json();
}
