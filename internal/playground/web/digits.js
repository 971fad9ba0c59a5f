// The tab on which a network reads a drawn digit.

import { download, post } from "./api.js";
import { byId, find, make, tell, write } from "./dom.js";
import { Pad } from "./pad.js";
import { colourOf, fillPixels, keepDrawn, theme } from "./paint.js";

/** @typedef {{pixels: number[], class?: string}} Digit */
/** @typedef {{trainRows: number, testRows: number, accuracy: number, seconds: number, samples: Digit[]}} Facts */

const seen = find("pixels", HTMLCanvasElement);
const pad = new Pad(find("pad", HTMLCanvasElement), () => {
  const pixels = pad.pixels();
  show(pixels && { pixels });
});
const bars = Array.from({ length: 10 }, (_, digit) => {
  const [bar, figure] = [make("progress", { value: 0 }), make("span")];
  byId("probabilities").append(make("label", {}, make("b", {}, String(digit)), bar, figure));
  return { bar, figure };
});

/** @type {Digit | undefined} */
let digit;
/** @type {Promise<Facts> | undefined} */
let trained;
let asking = false;

const percent = (/** @type {number} */ share) => `${(100 * Math.min(share, share < 1 ? 0.999 : 1)).toFixed(1)}%`;

const fail = (/** @type {unknown} */ error) => tell("digits-status", error);

function drawPixels() {
  const ink = colourOf(theme("ink"));
  const opacity = (/** @type {number} */ i) => (digit?.pixels[i] ?? 0) / 16;
  fillPixels(seen, 8, () => ink, opacity);
}

/**
 * Asks about one digit at a time, and skips those that are out of date by then.
 * @param {Digit | undefined} latest
 */
async function show(latest) {
  digit = latest;
  drawPixels();
  if (asking) return;
  asking = true;
  try {
    showAnswer(latest ? await post("digits/read", latest) : [], latest?.class);
  } catch (error) {
    fail(error);
  }
  asking = false;
  if (digit !== latest) await show(digit);
}

/**
 * @param {number[]} probabilities
 * @param {string | undefined} truth
 */
function showAnswer(probabilities, truth) {
  for (const [i, { bar, figure }] of bars.entries()) {
    bar.value = probabilities[i] ?? 0;
    figure.textContent = i in probabilities ? percent(probabilities[i]) : "";
  }
  const best = probabilities.indexOf(Math.max(...probabilities));
  const check = truth === undefined ? "" : truth === String(best) ? ", which is right" : `, but it is ${truth}`;
  write("verdict", best < 0 ? "Nothing is drawn" : `It reads ${best}${check}`);
}

/** Trains the model, the first time that it is called. */
export async function open() {
  trained ??= post("digits");
  try {
    const { trainRows, testRows, accuracy, seconds, samples } = await trained;
    const training = `Trained here on ${trainRows.toLocaleString("en")} digits in ${seconds.toFixed(1)} s.`;
    tell("digits-status", `${training} It reads ${percent(accuracy)} of ${testRows} held-out ones rightly. Yours may be harder.`);
    return samples;
  } catch (error) {
    trained = undefined;
    fail(error);
    return [];
  }
}

export function begin() {
  keepDrawn(seen, drawPixels);
  byId("clear").addEventListener("click", () => {
    pad.clear();
    show(undefined);
  });
  byId("sample").addEventListener("click", async () => {
    const samples = await open();
    pad.clear();
    show(samples[Math.floor(Math.random() * samples.length)]);
  });
  byId("download-digits").addEventListener("click", () => download("digits", "digits.mlp").catch(fail));
  show(undefined);
}
