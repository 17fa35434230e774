// What the pages that change the configuration file have in common.

import { Failure, get, post } from "./api.js";
import { fill, h } from "./dom.js";
import { onChange } from "./feed.js";
import { failure } from "./widgets.js";

/** How often a change is tried on a file that keeps changing under it. */
const attempts = 3;

/** The latest version of the file, for a page that follows it and saves changes to it. */
export class Editing {
  #saving = Promise.resolve();
  #draw = () => {};
  /** @type {Set<Element>} */
  #refusals = new Set();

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
   * Draws the page, and again whenever the file may have changed.
   * @param {() => void} draw It must keep what has been typed.
   */
  show(draw) {
    this.#draw = draw;
    draw();
    onChange((snapshot) => snapshot.config_version, () => this.#saving.then(() => this.reload()), this.signal);
    // A broken file that has been mended is no longer the reason for a refusal.
    onChange((snapshot) => snapshot.config_problem ?? "", () => this.#refusals.forEach((errors) => fill(errors)), this.signal);
  }

  async reload() {
    const before = this.settings;
    /** @type {Settings | undefined} */
    const latest = await get("settings", this.signal).catch(() => undefined); // the frame shows a lost connection
    if (!latest || before !== this.settings) return;
    this.settings = latest;
    this.#draw();
  }

  /**
   * Saves a change after those that are under way, and reports whether that worked.
   * If the file has changed meanwhile, the page is drawn again and asked for the change anew.
   * @param {string} path
   * @param {Element} errors Where to explain a refusal.
   * @param {() => object | undefined} change Returns nothing if it conflicts with the file.
   */
  save(path, errors, change) {
    const saved = this.#saving.then(() => this.#post(path, errors, change));
    this.#saving = saved.then(() => {});
    return saved;
  }

  /**
   * @param {string} path
   * @param {Element} errors
   * @param {() => object | undefined} change
   */
  async #post(path, errors, change) {
    fill(errors);
    for (let attempt = 1; ; attempt++) {
      const body = change();
      if (!body) return false;
      try {
        this.settings = await post(path, { ...body, version: this.settings.version });
        return true;
      } catch (error) {
        if (attempt === attempts || !(error instanceof Failure && error.status === 409)) {
          this.#refusals.add(errors);
          fill(errors, failure(error));
          return false;
        }
      }
      await this.reload();
    }
  }

  /** Names the file that changes go to. */
  footer() {
    return h("p.footnote", {}, "Changes are saved to ", h("code", {}, this.settings.path), ", whose comments are kept. Running hosts obey from their next call.");
  }
}
