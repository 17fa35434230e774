// A form for a part of the configuration file. A field follows the file until it
// is edited. If both then change, the operator chooses which is to hold.

import { fill, h, sync } from "./dom.js";
import { canRestore, discard, drafts, restore } from "./drafts.js";
import { button, notice } from "./widgets.js";

/**
 * A control whose value is text. `describe` puts a value into words.
 * @typedef {{label: string, read: () => string, write: (value: string) => void, describe?: (value: string) => string}} FormField
 */

/**
 * @param {string} label
 * @param {HTMLInputElement | HTMLTextAreaElement} input
 * @returns {FormField}
 */
export function textField(label, input) {
  return { label, read: () => input.value, write: (value) => { input.value = value; } };
}

/**
 * @param {string} label
 * @param {HTMLInputElement} box
 * @returns {FormField}
 */
export function tickField(label, box) {
  return { label, read: () => String(box.checked), write: (value) => { box.checked = value === "true"; } };
}

/**
 * A button that discards a draft, and then offers to bring it back.
 * @param {string} key
 * @param {() => void} redraw
 */
export function discardButton(key, redraw) {
  const element = button("", () => {
    (drafts.get(key) ? discard : restore)(key);
    redraw();
  }, { class: "quiet" });
  function draw() {
    fill(element, drafts.get(key) ? "Discard" : "Undo discard");
    element.hidden = !drafts.get(key) && !canRestore(key);
  }
  return { element, draw };
}

export class Form {
  /** Has the conflicts and the refusals. It belongs above the buttons. */
  messages = h("div.stack.tight.messages");
  errors = h("div");
  #conflicts = h("div.stack.tight", { role: "status" });
  /** @type {Record<string, string>} */
  #file = {};
  /** @type {Record<string, string>} */
  #base = {};
  #key;
  #fields;
  #onChange;

  /**
   * @param {object} options
   * @param {string} options.key Names the draft.
   * @param {Record<string, FormField>} options.fields
   * @param {string} options.action The label of the button that saves.
   * @param {() => unknown} options.onSubmit
   * @param {() => void} options.onChange
   */
  constructor({ key, fields, action, onSubmit, onChange }) {
    this.#key = key;
    this.#fields = fields;
    this.#onChange = onChange;
    this.save = h("button.primary", {}, action);
    this.discard = discardButton(key, () => {
      fill(this.errors);
      this.follow(this.#file);
    });
    this.element = h("form.stack", {
      tabindex: -1,
      oninput: () => this.#keep(),
      onsubmit(event) {
        event.preventDefault();
        onSubmit();
      },
    });
    fill(this.messages, this.#conflicts, this.errors);
  }

  /**
   * Shows the draft, with the file's values in the fields that it leaves alone.
   * @param {Record<string, string>} values
   */
  follow(values) {
    const draft = drafts.get(this.#key);
    this.#file = values;
    for (const [name, field] of Object.entries(this.#fields)) {
      const edited = draft && draft.typed[name] !== draft.base[name];
      const value = edited ? draft.typed[name] : values[name];
      this.#base[name] = edited ? draft.base[name] : values[name];
      if (field.read() !== value) field.write(value); // writing moves the caret
    }
    this.#keep();
  }

  typed() {
    return Object.fromEntries(Object.entries(this.#fields).map(([name, field]) => [name, field.read()]));
  }

  /** Returns the values that differ from the file's. */
  changes() {
    return Object.fromEntries(Object.entries(this.typed()).filter(([name, value]) => value !== this.#file[name]));
  }

  /**
   * Saves the form, unless it has conflicts, and reports whether that worked. The page must then be drawn again.
   * @param {import("./editing.js").Editing} editing
   * @param {string} path
   * @param {() => object} change
   */
  async submit(editing, path, change) {
    let sent = this.typed();
    const saved = await editing.save(path, this.errors, () => {
      sent = this.typed();
      return this.#conflicting().length > 0 ? undefined : change();
    });
    // What has been typed since is the next draft.
    if (saved) drafts.set(this.#key, { base: sent, typed: this.typed() });
    return saved;
  }

  #conflicting() {
    return Object.keys(this.#fields).filter((name) => this.#base[name] !== this.#file[name]);
  }

  /** Stores the draft, and shows how it stands. */
  #keep() {
    const typed = this.typed();
    for (const name of Object.keys(typed)) {
      if (typed[name] === this.#file[name]) this.#base[name] = typed[name];
    }
    const dirty = Object.keys(this.changes()).length > 0;
    drafts.set(this.#key, dirty ? { typed, base: { ...this.#base } } : undefined);

    const focused = this.element.contains(document.activeElement);
    const conflicts = this.#conflicting();
    sync(this.#conflicts, conflicts.map((name) => [name, this.#file[name]]), ([name, value]) => this.#conflict(name, value));
    this.save.disabled = !dirty || conflicts.length > 0;
    this.discard.draw();
    if (focused && !this.element.querySelector(":focus:enabled:not([hidden]), a:focus")) this.element.focus({ preventScroll: true });
    this.#onChange();
  }

  /**
   * @param {string} name
   * @param {string} value
   */
  #conflict(name, value) {
    const { label, write, describe = (text) => text || "(empty)" } = this.#fields[name];
    const settle = (/** @type {boolean} */ keepTyped) => {
      if (!keepTyped) write(value);
      this.#base[name] = value;
      this.#keep();
    };
    return notice("warning", h("div.spread", {},
      h("div", {}, h("strong", {}, `“${label}” has also changed in the file, to:`), h("pre", {}, describe(value))),
      h("div.actions", {}, button("Keep mine", () => settle(true)), button("Use the file's", () => settle(false)))));
  }
}
