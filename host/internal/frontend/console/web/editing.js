// What the pages that change the configuration file have in common.

import { Failure, get, post } from "./api.js";
import { fill, h } from "./dom.js";
import { onChange } from "./feed.js";
import { button, failure, notice, toast } from "./widgets.js";

/**
 * The version of the file that a page shows. The page follows the file while it
 * has no unsaved changes. With some, it stays as it is, and the server refuses them.
 */
export class Editing {
  /** Says so when the file has moved on. */
  banner = h("div", { role: "status" });
  #saving = Promise.resolve();
  #view = { draw() {}, dirty: () => false };

  /**
   * @param {Settings} settings
   * @param {AbortSignal} signal
   */
  constructor(settings, signal) {
    this.settings = settings;
    this.signal = signal;
  }

  /** @param {AbortSignal} signal */
  static async open(signal) {
    return new Editing(await get("settings", signal), signal);
  }

  /**
   * Draws the page, and again whenever it takes up another version.
   * @param {{draw: () => void, dirty: () => boolean}} view
   */
  show(view) {
    this.#view = view;
    view.draw();
    onChange((snapshot) => snapshot.config_version, () => this.#follow(false), this.signal);
    addEventListener("beforeunload", (event) => view.dirty() && event.preventDefault(), { signal: this.signal });
  }

  /** @param {boolean} forced */
  async #follow(forced) {
    await this.#saving;
    const before = this.settings;
    /** @type {Settings | undefined} */
    const latest = await get("settings", this.signal).catch(() => undefined); // the frame shows a lost connection
    if (!latest || before !== this.settings || latest.version === before.version && !forced) return;
    if (this.#view.dirty() && !forced) {
      this.#markStale();
      return;
    }
    this.settings = latest;
    fill(this.banner);
    this.#view.draw();
  }

  /**
   * Goes back to the older version on which the page's unsaved changes are based.
   * @param {Settings} settings
   */
  fallBehind(settings) {
    this.settings = settings;
    this.#markStale();
  }

  /** Takes up the version that unsaved changes held back, now that they are gone. */
  catchUp() {
    if (this.banner.hasChildNodes()) void this.#follow(false);
  }

  #markStale() {
    fill(this.banner, notice("warning", h("div.spread", {},
      h("span", {}, "The configuration file has changed since this page read it."),
      button("Load the new version", () => this.#follow(true)))));
  }

  /**
   * Saves a change after those that are under way, and reports whether that worked.
   * @param {string} path
   * @param {object} change
   * @param {string} receipt
   * @param {Element} errors Where to explain a refusal.
   */
  save(path, change, receipt, errors) {
    const saved = this.#saving.then(async () => {
      try {
        this.settings = await post(path, { ...change, version: this.settings.version });
        fill(errors);
        fill(this.banner);
        toast(receipt);
        return true;
      } catch (error) {
        fill(errors, failure(error));
        if (error instanceof Failure && error.status === 409) this.#markStale();
        return false;
      }
    });
    this.#saving = saved.then(() => {});
    return saved;
  }

  /** Names the file that changes go to. */
  footer() {
    return h("p.footnote", {}, "Changes are saved to ", h("code", {}, this.settings.path), ", whose comments are kept. Running hosts obey from their next call.");
  }
}
