import { bytesOf } from "./api.js";
import { Cursor } from "./cursor.js";
import { make, short } from "./dom.js";
import { classColours, drawMarker, fillPixels, freshPen, keepDrawn, theme } from "./paint.js";

/** @import { Regions, Scene } from "./api.js" */
/** @import { Place } from "./cursor.js" */

/** A Plane draws a scene's points over the regions in which each class is predicted. */
export class Plane {
  /** @type {Scene | undefined} */
  #scene;
  #regions = make("canvas");
  #points = make("canvas"); // drawn once for many frames
  #canvas;
  #cursor;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(x: number, y: number) => void} add
   */
  constructor(canvas, add) {
    const addAt = (/** @type {Place} */ place) => {
      if (this.#scene) add(valueAt(this.#scene.x, place.x), valueAt(this.#scene.y, 1 - place.y));
    };
    this.#canvas = canvas;
    this.#cursor = new Cursor(
      canvas,
      () => this.#draw(),
      () => addAt(this.#cursor.place),
    );
    canvas.addEventListener("click", (event) => addAt(this.#cursor.placeOf(event)));
    keepDrawn(canvas, () => this.#drawPoints());
  }

  /** @param {Scene | undefined} scene */
  showScene(scene) {
    this.#scene = scene;
    this.#regions = make("canvas");
    this.#drawPoints();
  }

  /** @param {Regions} regions */
  showRegions(regions) {
    const classes = bytesOf(regions.classes);
    const margins = bytesOf(regions.margins);
    // Colour fades towards a boundary, which shows doubt and hides the cells.
    const colour = (/** @type {number} */ i) => classColours[classes[i] % classColours.length];
    fillPixels(this.#regions, regions.side, colour, (i) => 0.32 * Math.sqrt(margins[i] / 255));
    this.#draw();
  }

  #drawPoints() {
    const side = this.#canvas.clientWidth;
    const pen = freshPen(this.#points, side, side);
    const scene = this.#scene;
    if (scene) {
      const radius = (side / 400) * Math.min(9, Math.max(2, 70 / Math.sqrt(scene.train.length + scene.test.length)) + 1);
      const outline = "#00000080";
      for (const points of [scene.test, scene.train]) {
        for (const p of points) {
          const [x, y] = [side * shareOf(scene.x, p.x), side * (1 - shareOf(scene.y, p.y))];
          const trains = points === scene.train;
          drawMarker(pen, scene.classes.indexOf(p.class), x, y, trains ? radius : 0.8 * radius, trains ? outline : undefined);
        }
      }
      drawAxes(pen, scene, side);
    }
    this.#draw();
  }

  #draw() {
    const side = this.#canvas.clientWidth;
    if (side === 0 || this.#points.width === 0) return;
    const pen = freshPen(this.#canvas);
    pen.drawImage(this.#regions, 0, 0, side, side);
    pen.drawImage(this.#points, 0, 0, side, side);
    this.#cursor.draw(pen);
  }
}

/**
 * @param {[number, number]} range
 * @param {number} value
 */
const shareOf = ([low, high], value) => (value - low) / (high - low);

/**
 * Rounds to about a thousandth of the range, which keeps the address short.
 * @param {[number, number]} range
 * @param {number} share
 */
function valueAt([low, high], share) {
  const decimals = Math.min(20, Math.max(0, 3 - Math.floor(Math.log10(high - low))));
  return Number((low + share * (high - low)).toFixed(decimals));
}

/**
 * Returns a few round values that are clear of a range's ends.
 * @param {[number, number]} range
 */
function ticks([low, high]) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 6));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= (high - low) / 6) ?? 10);
  const values = Array.from({ length: 7 }, (_, i) => (Math.ceil(low / step) + i) * step);
  return values.filter((value) => Math.abs(shareOf([low, high], value) - 0.5) < 0.42);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 * @param {number} side
 */
function drawAxes(pen, scene, side) {
  pen.fillStyle = theme("faint");
  pen.textAlign = "center";
  for (const x of ticks(scene.x)) {
    pen.fillRect(side * shareOf(scene.x, x), side - 4, 1, 4);
    pen.fillText(short(x, 8), side * shareOf(scene.x, x), side - 7);
  }
  pen.textAlign = "left";
  for (const y of ticks(scene.y)) {
    pen.fillRect(0, side * (1 - shareOf(scene.y, y)), 4, 1);
    pen.fillText(short(y, 8), 7, side * (1 - shareOf(scene.y, y)) + 4);
  }
  pen.fillStyle = theme("ink");
  pen.fillText(`↑ ${scene.columns[1].slice(0, 30)}`, 6, 16);
  pen.textAlign = "right";
  pen.fillText(`${scene.columns[0].slice(0, 30)} →`, side - 6, side - 22);
}
