import { byId, fill, make, tell, whenEntered, write } from "./dom.js";
import { Network } from "./network.js";

/** @import { Layer, Weight } from "./api.js" */

/**
 * fieldText is short enough for a field, which would clip a long number to look like a smaller one.
 * @param {number} value
 */
function fieldText(value) {
  const size = Math.abs(value);
  if (size >= 1e4) return value.toExponential(size < 1e10 ? 1 : 0).replace("+", "");
  return String(Number(size < 1 ? value.toFixed(3) : value.toPrecision(4)));
}

/** An Editor shows the network, and fields for the bias and the weights of one unit. */
export class Editor {
  /** @type {Layer[]} */
  #layers = [];
  #chosen = { layer: 0, unit: 0 };
  /** @type {HTMLInputElement[]} the bias, then the weights */
  #fields = [];
  #shown = "";
  #network = new Network(byId("network"), (layer, unit, from) => this.#choose(layer, unit, from));
  #set;

  /**
   * @param {(weight: Weight) => void} set
   * @param {() => void} hold called when a field takes the focus, since training would move its weight
   */
  constructor(set, hold) {
    this.#set = set;
    byId("editor").addEventListener("focusin", hold);
  }

  /** @param {Layer[]} layers */
  show(layers) {
    if (layers.length !== this.#layers.length || !layers[this.#chosen.layer]?.units[this.#chosen.unit]) {
      this.#chosen = { layer: layers.length - 1, unit: 0 };
    }
    this.#layers = layers;
    byId("editor").hidden = layers.length === 0;
    if (layers.length > 0) this.#fill();
    this.#network.show(layers, this.#chosen);
  }

  /**
   * @param {number} layer
   * @param {number} unit
   * @param {number} [from] the edge that was clicked
   */
  #choose(layer, unit, from) {
    this.#chosen = { layer, unit };
    this.show(this.#layers);
    if (from !== undefined) this.#fields[from + 1].select();
  }

  #fill() {
    const { layer } = this.#chosen;
    const unit = this.#layers[layer].units[this.#chosen.unit];
    const sources = [{ index: -1, name: "bias" }, ...this.#layers[layer - 1].units.map(({ index, name }) => ({ index, name }))];
    const shown = JSON.stringify([this.#chosen, sources]);
    if (shown !== this.#shown) {
      this.#shown = shown;
      this.#fields = sources.map((source) => this.#field(layer - 1, source.index, unit.index));
      byId("editor-fields").replaceChildren(
        ...sources.map(({ name }, i) => make("label", { title: name }, make("span", {}, name), this.#fields[i])),
      );
    }
    write("editor-unit", layer === this.#layers.length - 1 ? `the output for class ${unit.name}` : `unit ${unit.name}`);
    for (const [i, value] of [unit.bias, ...unit.weights].entries()) {
      const field = this.#fields[i];
      field.disabled = value === null;
      fill(field, value === null ? "" : fieldText(value));
    }
  }

  /**
   * @param {number} layer
   * @param {number} from
   * @param {number} to
   */
  #field(layer, from, to) {
    const field = make("input", { spellcheck: false }); // a number field would drop a true minus, and keep the digits
    whenEntered(field, (text) => {
      if (text !== "" && Number.isFinite(Number(text))) this.#set({ layer, from, to, value: Number(text) });
      else tell("status", new Error(`The weight “${text}” is not a number; write it as in −1.5.`));
    });
    field.addEventListener("keydown", ({ key }) => {
      const value = Number(field.value) + (key === "ArrowUp" ? 1 : key === "ArrowDown" ? -1 : Number.NaN);
      if (!Number.isFinite(value)) return;
      field.value = fieldText(value);
      field.dispatchEvent(new Event("change"));
    });
    return field;
  }
}
