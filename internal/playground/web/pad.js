import { Cursor } from "./cursor.js";
import { make } from "./dom.js";
import { freshPen, keepDrawn, penOf, theme } from "./paint.js";

/** @import { Place } from "./cursor.js" */

/** A Pad takes strokes from a pointer or the keyboard. */
export class Pad {
  /** @type {Place[][]} */
  #strokes = [];
  /** @type {"" | "pointer" | "keys"} what holds the pen down */
  #down = "";
  #canvas;
  #cursor;
  #changed;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} changed
   */
  constructor(canvas, changed) {
    this.#canvas = canvas;
    this.#changed = changed;
    this.#cursor = new Cursor(
      canvas,
      () => (this.#down === "keys" ? this.#extend(this.#cursor.place) : this.#draw()),
      () => this.#hold(this.#down ? "" : "keys"),
    );
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#hold("pointer");
      this.#extend(this.#cursor.placeOf(event));
    });
    canvas.addEventListener("pointermove", (event) => this.#down === "pointer" && this.#extend(this.#cursor.placeOf(event)));
    for (const type of ["pointerup", "pointercancel", "blur"]) canvas.addEventListener(type, () => this.#hold(""));
    keepDrawn(canvas, () => this.#draw());
  }

  clear() {
    this.#strokes = [];
    this.#down = "";
    this.#draw();
  }

  /**
   * Returns the drawing as the embedded digits were made: a 32×32 bitmap that the digit
   * fills from top to bottom, with the ink counted in each 4×4 block.
   * @returns {number[] | undefined}
   */
  pixels() {
    const [side, nib, widest] = [32, 5.5, 17];
    const places = this.#strokes.flat();
    if (places.length === 0) return undefined;
    const [xs, ys] = [places.map((place) => place.x), places.map((place) => place.y)];
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    const tall = (side - nib) / Math.max(bottom - top, (right - left) / 2, 0.05);
    const wide = Math.min(tall, widest / (right - left));
    const pen = penOf(make("canvas", { width: side, height: side }));
    this.#trace(pen, nib, ({ x, y }) => [side / 2 + wide * (x - (left + right) / 2), side / 2 + tall * (y - (top + bottom) / 2)]);
    const { data } = pen.getImageData(0, 0, side, side);
    const counts = new Array(64).fill(0);
    for (let i = 0; i < side * side; i++) counts[8 * Math.floor(i / side / 4) + Math.floor((i % side) / 4)] += data[4 * i + 3] / 255;
    return counts.map(Math.round);
  }

  /** @param {"" | "pointer" | "keys"} by */
  #hold(by) {
    this.#down = by;
    if (by) this.#strokes.push([]);
  }

  /** @param {Place} place */
  #extend(place) {
    this.#strokes.at(-1)?.push(place);
    this.#draw();
    this.#changed();
  }

  #draw() {
    const side = this.#canvas.clientWidth;
    const pen = freshPen(this.#canvas);
    pen.strokeStyle = theme("ink");
    this.#trace(pen, side / 14, ({ x, y }) => [x * side, y * side]);
    this.#cursor.draw(pen);
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} width
   * @param {(place: Place) => [number, number]} at
   */
  #trace(pen, width, at) {
    pen.lineWidth = width;
    pen.lineCap = "round";
    pen.lineJoin = "round";
    pen.beginPath();
    for (const stroke of this.#strokes.filter((places) => places.length > 0)) {
      const [x, y] = at(stroke[0]);
      pen.moveTo(x + 0.01, y); // so that a dot shows
      for (const place of stroke) pen.lineTo(...at(place));
    }
    pen.stroke();
  }
}
