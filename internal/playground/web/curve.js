import { short } from "./dom.js";
import { freshPen, keepDrawn, theme } from "./paint.js";

/** @import { Frame } from "./api.js" */

/** A Curve draws the training and test loss of the frames so far. */
export class Curve {
  /** @type {[number, number][][]} the epochs and losses of training, and of the test */
  #lines = [[], []];
  #canvas;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    keepDrawn(canvas, () => this.#draw());
  }

  clear() {
    this.#lines = [[], []];
    this.#draw();
  }

  /** @param {Frame} frame */
  add(frame) {
    for (const [i, score] of [frame.train, frame.test].entries()) {
      if (typeof score?.loss === "number") this.#lines[i].push([frame.epoch, score.loss]);
    }
    this.#draw();
  }

  #draw() {
    const pen = freshPen(this.#canvas);
    const [left, top, right, bottom] = [44, 10, this.#canvas.clientWidth - 4, this.#canvas.clientHeight - 16];
    const points = this.#lines.flat();
    const epochs = points.reduce((most, [epoch]) => Math.max(most, epoch), 10);
    const highest = points.reduce((most, [, loss]) => Math.max(most, loss), 0) || 1;
    pen.strokeStyle = theme("line");
    pen.stroke(new Path2D(`M${left} ${top}V${bottom}H${right}`));
    pen.fillStyle = theme("faint");
    pen.textAlign = "right";
    pen.fillText(short(highest, 2), left - 5, top + 4, left - 5);
    pen.fillText("0", left - 5, bottom + 3);
    pen.fillText(`epoch ${epochs.toLocaleString("en")}`, right, bottom + 13);
    pen.lineWidth = 2;
    for (const [i, line] of this.#lines.entries()) {
      pen.strokeStyle = theme(i ? "accent" : "ink");
      pen.setLineDash(i ? [2, 4] : []);
      pen.beginPath();
      for (const [epoch, loss] of line) pen.lineTo(left + ((right - left) * epoch) / epochs, bottom - ((bottom - top) * loss) / highest);
      pen.stroke();
    }
  }
}
