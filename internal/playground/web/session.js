import { download, LostError, post } from "./api.js";

/** @import { Frame, Start, Weight } from "./api.js" */
/**
 * @typedef {object} Display
 * @property {(start: Start | undefined) => void} start
 * @property {(frame: Frame) => void} frame
 * @property {() => void} state called when training starts or pauses
 * @property {(error: unknown) => void} error
 */

// The engine would finish most runs in a blink, so frames are paced for the eye.
const frameMilliseconds = 40;

/** A Session drives one run on the server. Its requests go one at a time, in order. */
export class Session {
  running = false;
  /** @type {Frame | undefined} */
  frame;
  #id = "";
  #lost = false;
  #queue = Promise.resolve();
  #starts = 0;
  #looping = false;
  #display;

  /** @param {Display} display */
  constructor(display) {
    this.#display = display;
    addEventListener("pagehide", () => {
      this.pause();
      this.#close();
    });
  }

  /** Whether the server has the run, as far as is known. */
  get live() {
    return this.#id !== "" && !this.#lost;
  }

  /**
   * Replaces the run. Of several that wait, only the last is started.
   * @param {() => object} request called when its turn comes; it may throw
   */
  start(request) {
    const number = ++this.#starts;
    return this.enqueue(async () => {
      if (number !== this.#starts) return;
      this.#close();
      /** @type {Start | undefined} */
      let start;
      try {
        start = await post("runs", request());
      } finally {
        this.#id = start?.id ?? "";
        this.#lost = false;
        this.frame = undefined;
        this.#display.start(start);
      }
      if (!start?.frame) throw new Error(start?.problem);
      this.#show(start.frame);
    });
  }

  step(epochs = 1) {
    return this.#ask("train", { epochs });
  }

  /** @param {Weight} weight */
  setWeight(weight) {
    return this.#ask("weight", weight);
  }

  /** @param {string} name */
  download(name) {
    return this.enqueue(() => download(`runs/${this.#id}`, name));
  }

  async run() {
    this.running = true;
    this.#display.state();
    if (this.#looping) return;
    this.#looping = true;
    while (this.running && this.frame) {
      const paced = new Promise((done) => setTimeout(done, frameMilliseconds));
      await this.step(1 + Math.floor(this.frame.epoch / 30));
      await paced;
      await new Promise(requestAnimationFrame); // which never comes while the tab is hidden
    }
    this.#looping = false;
    if (this.running) this.pause();
  }

  pause() {
    if (!this.running) return;
    this.running = false;
    this.#display.state();
  }

  /**
   * @param {string} action
   * @param {object} body
   */
  #ask(action, body) {
    return this.enqueue(async () => {
      if (this.#id) this.#show(await post(`runs/${this.#id}/${action}`, body));
    });
  }

  /** @param {Frame} frame */
  #show(frame) {
    this.frame = frame;
    if (frame.stop) this.running = false;
    this.#display.frame(frame);
  }

  /**
   * Does some work once all that was asked for before it is done.
   * @param {() => void | Promise<void>} work
   */
  enqueue(work) {
    this.#queue = this.#queue.then(work).catch((error) => {
      this.#lost ||= error instanceof LostError;
      this.pause();
      this.#display.error(error);
    });
    return this.#queue;
  }

  #close() {
    if (this.#id) navigator.sendBeacon(`api/runs/${this.#id}/close`, "{}");
    this.#id = "";
  }
}
