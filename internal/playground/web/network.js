import { bytesOf } from "./api.js";
import { arrows } from "./cursor.js";
import { make, short } from "./dom.js";
import { classColours, colourOf, fillPixels, keepDrawn, theme } from "./paint.js";

/** @import { Layer } from "./api.js" */
/** @typedef {{x: number, y: number}} Centre */

const svgSpace = "http://www.w3.org/2000/svg";
// Weights are written on the edges between two layers if there are at most this many.
const mostWritten = 4;

/** A Network draws each unit as its response over the plane, and each weight as an edge. */
export class Network {
  /** @type {Layer[]} */
  #layers = [];
  /** @type {(() => void)[]} each brings one element up to date with #layers */
  #updates = [];
  #layout = "";
  #chosen = { layer: 0, unit: 0 };
  #colours = [colourOf("#000000")];
  #box;
  #choose;

  /**
   * @param {HTMLElement} box
   * @param {(layer: number, unit: number, from?: number) => void} choose called for a unit, or an edge into it
   */
  constructor(box, choose) {
    this.#box = box;
    this.#choose = choose;
    box.addEventListener("keydown", (event) => this.#move(event));
    keepDrawn(box, () => this.show(this.#layers, this.#chosen));
  }

  /**
   * @param {Layer[]} layers
   * @param {{layer: number, unit: number}} chosen
   */
  show(layers, chosen) {
    this.#layers = layers;
    this.#chosen = chosen;
    this.#colours = [colourOf(theme("negative")), colourOf(theme("positive"))];
    this.#box.style.minWidth = `${layers.length * 76}px`;
    this.#box.style.minHeight = `${Math.max(190, ...layers.map(({ units }, l) => units.length * (26 + this.#gap(l)))) + 64}px`;
    const shape = layers.map((layer) => [layer.size, layer.units.map((unit) => unit.name)]);
    const layout = JSON.stringify([shape, this.#box.clientWidth, this.#box.clientHeight]);
    if (layout !== this.#layout) this.#build();
    this.#layout = layout;
    for (const update of this.#updates) update();
  }

  /**
   * The units are one stop for the Tab key, and the arrow keys go among them.
   * @param {KeyboardEvent} event
   */
  #move(event) {
    const [right, down] = arrows[event.key] ?? [0, 0];
    const layer = this.#chosen.layer + right;
    if ((!right && !down) || event.altKey || layer < 1 || layer >= this.#layers.length) return;
    event.preventDefault();
    this.#choose(layer, Math.max(0, Math.min(this.#chosen.unit + down, this.#layers[layer].units.length - 1)));
    [...this.#box.querySelectorAll("button")].find((unit) => unit.tabIndex === 0)?.focus();
  }

  #build() {
    const layers = this.#layers;
    const [width, height] = [this.#box.clientWidth, this.#box.clientHeight - 64];
    const tile = Math.min(72, width / layers.length / 2.2, ...layers.map(({ units }, l) => height / units.length - this.#gap(l)));
    const inset = Math.max(36, tile / 2 + 12, layers.length === 2 ? width / 6 : 0);
    const centres = layers.map((layer, l) =>
      layer.units.map((_, j) => ({
        x: inset + ((width - 2 * inset) * l) / (layers.length - 1),
        y: 40 + height / 2 + (j - (layer.units.length - 1) / 2) * Math.min(height / layer.units.length, 2.2 * tile + 8),
      })),
    );
    const svg = document.createElementNS(svgSpace, "svg");
    svg.ariaHidden = "true";
    this.#updates = [];
    this.#box.replaceChildren(svg);
    this.#box.style.setProperty("--tile", `${tile}px`);
    for (const [l, layer] of layers.entries()) {
      this.#addHeading(l, centres[l][0].x, 40 + height);
      for (const [j, centre] of centres[l].entries()) {
        this.#addUnit(l, j, centre);
        for (const [i, from] of (centres[l - 1] ?? []).entries()) {
          this.#addEdge(svg, l, j, i, { x: from.x + tile / 2, y: from.y }, { x: centre.x - tile / 2, y: centre.y });
        }
        if (this.#isNamed(l)) {
          const { name } = layer.units[j];
          this.#addTag("name", l > 0 && /^\d+$/.test(name) ? `class ${name}` : name, { x: centre.x, y: centre.y + tile / 2 + 15 });
        }
      }
    }
  }

  /**
   * @param {number} l
   * @param {number} x
   * @param {number} bottom
   */
  #addHeading(l, x, bottom) {
    const { size, units } = this.#layers[l];
    const noun = l === 0 ? "input" : l === this.#layers.length - 1 ? "output" : "unit";
    this.#addTag("", `${size} ${noun}${size === 1 ? "" : "s"}`, { x, y: 20 });
    if (size > units.length) this.#addTag("", `+ ${size - units.length} more`, { x, y: bottom + 12 });
  }

  /**
   * @param {number} l
   * @param {number} j
   * @param {Centre} centre
   */
  #addUnit(l, j, centre) {
    const { name } = this.#layers[l].units[j];
    const canvas = make("canvas");
    const tile = make(l === 0 ? "div" : "button", { className: "unit", title: name }, canvas);
    if (l > 0) {
      tile.ariaLabel = `Weights into ${l === this.#layers.length - 1 ? "the output" : "unit"} ${name}`;
      tile.addEventListener("click", () => this.#choose(l, j));
    }
    this.#place(tile, centre);
    const bias = l > 0 && this.#isWritten(l) ? this.#addTag("", "", { x: centre.x, y: centre.y - tile.offsetHeight / 2 - 14 }) : undefined;
    this.#updates.push(() => {
      const unit = this.#layers[l].units[j];
      const shades = bytesOf(unit.response);
      // An output shows only where it speaks for its class, in that class's colour.
      const colour = (/** @type {number} */ i) =>
        unit.class === null ? this.#colours[shades[i] < 128 ? 0 : 1] : classColours[unit.class % classColours.length];
      const opacity = (/** @type {number} */ i) => Math.max(shades[i] - 128, unit.class === null ? 128 - shades[i] : 0) / 127;
      fillPixels(canvas, Math.sqrt(shades.length), colour, opacity);
      if (bias) bias.textContent = unit.bias === null ? "" : `bias ${short(unit.bias)}`;
      const chosen = l === this.#chosen.layer && j === this.#chosen.unit;
      if (l > 0) Object.assign(tile, { ariaPressed: String(chosen), tabIndex: chosen ? 0 : -1 });
    });
  }

  /**
   * @param {SVGElement} svg
   * @param {number} l
   * @param {number} j the unit that it goes into
   * @param {number} i the one in the layer before
   * @param {Centre} from
   * @param {Centre} to
   */
  #addEdge(svg, l, j, i, from, to) {
    const edge = svg.appendChild(document.createElementNS(svgSpace, "path"));
    const middle = (from.x + to.x) / 2;
    edge.setAttribute("d", `M${from.x} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${to.x} ${to.y}`);
    edge.addEventListener("click", () => this.#choose(l, j, i));
    const written = this.#isWritten(l);
    // The curve at t = 0.3, where edges that will cross are still apart.
    const tag = written
      ? this.#addTag("weight", "", { x: from.x + 0.342 * (to.x - from.x), y: from.y + 0.216 * (to.y - from.y) })
      : undefined;
    this.#updates.push(() => {
      const weight = this.#layers[l].units[j].weights[i];
      const strength = Math.abs(weight) / (Math.abs(weight) + 2);
      edge.setAttribute("class", weight < 0 ? "negative" : "positive");
      edge.setAttribute("stroke-width", String(0.7 + 4 * strength));
      edge.setAttribute("stroke-opacity", String(0.25 + 0.75 * strength));
      if (tag) tag.textContent = short(weight);
    });
  }

  /** @param {number} l */
  #isWritten(l) {
    const roomy = this.#box.clientWidth / this.#layers.length > 150;
    return roomy && this.#layers[l].units.length * this.#layers[l - 1].units.length <= mostWritten;
  }

  /** @param {number} l */
  #isNamed(l) {
    return l === 0 || l === this.#layers.length - 1;
  }

  /** @param {number} l */
  #gap(l) {
    return this.#isNamed(l) ? 26 : 8;
  }

  /**
   * @param {string} kind
   * @param {string} text
   * @param {Centre} centre
   */
  #addTag(kind, text, centre) {
    return this.#place(make("span", { className: `tag ${kind}` }, text), centre);
  }

  /**
   * @param {HTMLElement} element
   * @param {Centre} centre
   */
  #place(element, centre) {
    element.style.left = `${centre.x}px`;
    element.style.top = `${centre.y}px`;
    return this.#box.appendChild(element);
  }
}
