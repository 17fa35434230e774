// One request, with the means to answer it.

import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { notes } from "../drafts.js";
import { count, span } from "../format.js";
import { every } from "../timing.js";
import { button, choice, codeBlock, confirm, effectList, failure, fieldList, notice, toast } from "../widgets.js";

/** How long a request is before the operator's eyes until it can be answered. A double click is over by then. */
const readingTime = 700;

/** The longest note that the queue takes, in bytes of UTF-8. */
const maxNoteBytes = 4096;

export class RequestCard {
  #errors = h("div");
  /** Says why a key or a note has not been taken. */
  #hint = h("div.hint", { role: "status" });
  #absence = notice("info", h("strong", {}, "The caller is no longer waiting. "),
    "Nothing runs when you approve. Your answer is kept for the agent, in case it makes the same call again.");
  #expiry = h("span.muted.expiry");
  #controls = h("fieldset.answer", { "aria-label": "Your answer" });
  /** @type {Record<string, HTMLElement>} */
  #keys;
  #deny = h("button.danger", { "aria-keyshortcuts": "n" }, "Deny", h("kbd", { "aria-hidden": "true" }, "n"));
  /** @type {number | undefined} */
  #reading;
  #read = false;
  #hasty = false;
  #gone = false;
  #sending = false;

  /**
   * @param {ApprovalRequest} request
   * @param {AbortSignal} signal Aborts when the card is no longer shown.
   * @param {() => void} onAnswered
   */
  constructor(request, signal, onAnswered) {
    this.request = request;
    this.signal = signal;
    this.onAnswered = onAnswered;

    /** @type {(label: string, key: string, onclick: () => unknown, kind?: string) => HTMLElement} */
    const keyed = (label, key, onclick, kind) =>
      button([label, h("kbd", { "aria-hidden": "true" }, key)], onclick, { class: kind, "aria-keyshortcuts": key });
    this.note = h("input", {
      type: "text", autocomplete: "off", value: notes.get(request.id) ?? "", "aria-label": "Note for the agent",
      placeholder: "Reason to deny (optional)",
    });
    this.note.addEventListener("input", () => {
      notes.set(request.id, this.note.value || undefined);
      this.#enable();
    });
    this.note.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.element.focus({ preventScroll: true });
      else if (event.key === "Enter") this.#explainHaste();
    });
    this.#keys = {
      y: keyed("Approve once", "y", () => this.#send({ approve: true }, "Approved for one call."), "primary"),
      s: keyed("For this session…", "s", () => this.#remember("session")),
      a: keyed("Always…", "a", () => this.#remember("always")),
    };
    const deny = (/** @type {Event} */ event) => {
      event.preventDefault();
      void this.#send({ approve: false, note: this.note.value.trim() }, "Denied.");
    };
    fill(this.#controls, h("div.actions", {}, Object.values(this.#keys)),
      h("form.deny", { onsubmit: deny }, this.note, this.#deny));

    this.element = h("article.card.request", { tabindex: -1, "aria-label": `Request ${request.id}` },
      h("header", {},
        h("div.spread", {}, h("h2", {}, h("strong", {}, request.agent), " asks to use ", h("strong", {}, request.tool)), this.#expiry),
        h("p.muted", {}, "in ", h("code", {}, request.workspace))),
      describeCall(request), describeEffects(request.effects), h("footer", {}, this.#controls, this.#hint, this.#absence, this.#errors));

    this.update(request);
    every(1000, () => this.#showExpiry(), signal);
    document.addEventListener("visibilitychange", () => this.#startReading(), { signal });
    this.#startReading();
  }

  /** Starts the reading time over, unless it has passed. It runs only while the tab can be seen. */
  #startReading() {
    clearTimeout(this.#reading);
    if (this.#read || document.hidden) return;
    this.#reading = setTimeout(() => {
      this.#read = true;
      this.#enable();
    }, readingTime);
  }

  #enable() {
    const { exact, session_ended: ended } = this.request;
    const closed = this.#gone || !this.#read;
    const never = exact ? "" : "Such a call asks each time.";
    for (const [key, obstacle] of [["y", ""], ["s", never || (ended ? "Its session has ended." : "")], ["a", never]]) {
      this.#keys[key].toggleAttribute("disabled", closed || obstacle !== "");
      this.#keys[key].title = obstacle;
    }
    const excess = new TextEncoder().encode(this.note.value.trim()).length - maxNoteBytes;
    this.#deny.disabled = closed || excess > 0;
    this.#absence.hidden = this.#gone || !this.request.caller_left;
    fill(this.#hint, excess > 0 ? h("span.failed", {}, `The note is ${count(excess, "byte")} too long.`)
      : this.#hasty && !this.#gone && "That came too soon after this request appeared, so nothing was sent. Press it again.");
  }

  #explainHaste() {
    this.#hasty = !this.#read;
    this.#enable();
  }

  #showExpiry() {
    fill(this.#expiry, this.#gone ? "no longer waiting" : `expires in ${span(Date.parse(this.request.expires) - Date.now())}`);
  }

  /** @param {RequestSummary} summary */
  update(summary) {
    Object.assign(this.request, summary);
    this.#enable();
    this.#showExpiry();
  }

  /**
   * Keeps the card where it is, with its note, but past answering.
   * @param {() => void} onNext
   */
  markGone(onNext) {
    this.#gone = true;
    this.#showExpiry();
    this.#enable();
    if (this.#sending) return; // this page's own answer is why
    this.element.classList.add("gone");
    fill(this.#errors, notice("info", h("div.spread", { role: "status" },
      h("span", {}, "This request was answered elsewhere, was withdrawn or has expired."), button("Move on", onNext))));
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    this.#startReading(); // so that words typed ahead cannot run on into an answer
    if (event.key === "n") {
      event.preventDefault();
      this.note.focus();
    } else if (Object.hasOwn(this.#keys, event.key)) {
      event.preventDefault();
      const key = this.#keys[event.key];
      this.#explainHaste();
      if (key.title) fill(this.#hint, key.title);
      key.click();
    }
  }

  /** @param {"session" | "always"} scope */
  async #remember(scope) {
    const { agent, workspace, exact, widened, reach } = this.request;
    const wide = h("input", { type: "radio", name: "width" });
    const exactly = reach.any_content ? "This, with any content" : "Exactly this";
    const covers = (/** @type {string} */ description) => h("code", {}, description);
    const confirmed = await confirm(
      { title: scope === "always" ? "Always approve this?" : "Approve this for the session?", action: "Approve and remember", signal: this.signal },
      h("p.muted", {}, "It will be remembered for ", h("strong", {}, agent), " in ", h("code", {}, workspace),
        scope === "always" ? ", until you revoke it." : ", until its session ends."),
      h("fieldset.options", { "aria-label": "What to remember" },
        exact && choice(h("input", { type: "radio", name: "width", checked: true }), exactly, covers(exact.description)),
        widened && choice(wide, "With any arguments", covers(widened.description))),
      reach.any_content && notice("warning", h("strong", {}, "This goes beyond the change that you see. "),
        "Later calls may write anything to the same files, or delete them, without asking."),
      reach.any_traffic && notice("warning", h("strong", {}, "This goes beyond the command that you see. "),
        "Later commands may send anything to the same hosts without asking."));
    if (confirmed) await this.#send({ approve: true, scope, widen: wide.checked }, "Approved and remembered.");
  }

  /**
   * @param {Answer} answer
   * @param {string} receipt
   */
  async #send(answer, receipt) {
    if (!this.#read || this.#sending || this.#gone) return;
    this.#sending = true;
    try {
      const grant = await post(`requests/${this.request.id}`, answer);
      const done = answer.scope && !grant ? "Approved for one call, since its session is over." : receipt;
      toast(answer.approve && this.request.caller_left ? `${done} Nothing runs until the agent calls again.` : done);
      notes.set(this.request.id, undefined);
      this.onAnswered();
    } catch (error) {
      fill(this.#errors, failure(error), this.#gone && button("Move on", this.onAnswered));
    } finally {
      this.#sending = false;
    }
  }
}

/** @param {ApprovalRequest} request */
function describeCall({ preview: { title, body, format }, input }) {
  if (!body) return h("section", {}, title && h("p", {}, title), fieldList(input));
  if (format === "command") {
    const others = input.filter(({ text }) => text !== body);
    return h("section", {}, codeBlock(body, format), others.length > 0 && fieldList(others));
  }
  return h("section", {}, title && h("p", {}, title), codeBlock(body, format === "diff" ? "diff" : "text"),
    h("details", {}, h("summary", {}, "The call's input"), fieldList(input)));
}

/** @param {Effect[]} effects */
function describeEffects(effects) {
  const allowed = effects.filter(({ decision }) => decision === "allow");
  return h("section", {},
    h("h3.label", {}, "Needs your approval"), effectList(effects.filter(({ decision }) => decision !== "allow")),
    allowed.length > 0 && h("details", { open: allowed.length <= 3 }, h("summary", {}, `Already allowed (${allowed.length})`), effectList(allowed)));
}
