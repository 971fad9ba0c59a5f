import { theme } from "./paint.js";

/** @typedef {{x: number, y: number}} Place as shares of a canvas, from its top left */

/** @type {Record<string, [number, number] | undefined>} */
export const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** A Cursor does with the keyboard what a pointer does on a canvas. */
export class Cursor {
  /** @type {Place} */
  place = { x: 0.5, y: 0.5 };

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} changed called when it moves, shows or hides
   * @param {() => void} pressed called for Enter or Space
   */
  constructor(canvas, changed, pressed) {
    this.canvas = canvas;
    canvas.addEventListener("focus", changed);
    canvas.addEventListener("blur", changed);
    canvas.addEventListener("keydown", (event) => {
      const arrow = arrows[event.key];
      if (arrow) {
        const step = event.shiftKey ? 0.01 : 0.05;
        const within = (/** @type {number} */ share) => Math.min(1, Math.max(0, share));
        this.place = { x: within(this.place.x + step * arrow[0]), y: within(this.place.y + step * arrow[1]) };
      } else if (event.key === "Enter" || event.key === " ") {
        pressed();
      } else {
        return;
      }
      event.preventDefault();
      changed();
    });
  }

  /**
   * @param {MouseEvent} event
   * @returns {Place}
   */
  placeOf(event) {
    const box = this.canvas.getBoundingClientRect();
    return { x: (event.clientX - box.left) / box.width, y: (event.clientY - box.top) / box.height };
  }

  /** @param {CanvasRenderingContext2D} pen */
  draw(pen) {
    if (!this.canvas.matches(":focus-visible")) return;
    const x = this.place.x * this.canvas.clientWidth;
    const y = this.place.y * this.canvas.clientHeight;
    pen.strokeStyle = theme("ink");
    pen.lineWidth = 2;
    pen.stroke(new Path2D(`M${x - 14} ${y}h9m10 0h9M${x} ${y - 14}v9m0 10v9`));
  }
}
