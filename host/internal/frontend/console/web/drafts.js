// What the operator has typed and not yet saved. It outlasts a visit to another
// page, a reload and a new sign-in in the same tab.

/** @template Value */
class Store {
  /** @type {Map<string, Value>} */
  #values;
  #name;

  /** @param {string} name */
  constructor(name) {
    this.#name = name;
    this.#values = new Map(JSON.parse(sessionStorage.getItem(name) ?? "[]"));
  }

  keys() {
    return Array.from(this.#values.keys());
  }

  /** @param {string} key */
  get(key) {
    return this.#values.get(key);
  }

  /**
   * @param {string} key
   * @param {Value | undefined} value None removes the key.
   */
  set(key, value) {
    if (value === undefined) this.#values.delete(key);
    else this.#values.set(key, value);
    try {
      sessionStorage.setItem(this.#name, JSON.stringify(Array.from(this.#values)));
    } catch {
      // The storage is full. The value lasts until the page is unloaded.
    }
  }
}

/**
 * The text of a form's fields by name, as typed, and as the file had it when the typing began.
 * @typedef {{typed: Record<string, string>, base: Record<string, string>}} Draft
 */

/** @type {Store<Draft>} */
export const drafts = new Store("errand-drafts");

/** @type {Store<Draft[]>} */
const discarded = new Store("errand-discarded");

/**
 * Text that is not for the file, such as a note for an agent.
 * @type {Store<string>}
 */
export const notes = new Store("errand-notes");

/**
 * Sets a draft aside, from where `restore` brings it back.
 * @param {string} key
 */
export function discard(key) {
  const draft = drafts.get(key);
  if (draft) discarded.set(key, [...discarded.get(key) ?? [], draft]);
  drafts.set(key, undefined);
}

/** @param {string} key */
export function canRestore(key) {
  return !drafts.get(key) && Boolean(discarded.get(key)?.length);
}

/**
 * Brings back the draft that was discarded last.
 * @param {string} key
 */
export function restore(key) {
  if (!canRestore(key)) return;
  const earlier = discarded.get(key) ?? [];
  drafts.set(key, earlier.at(-1));
  discarded.set(key, earlier.slice(0, -1));
}

// Closing the tab would empty its storage.
addEventListener("beforeunload", (event) => drafts.keys().length > 0 && event.preventDefault());
