// The list of classes: a legend, and the choice of class for the next point.

import { byId, make } from "./dom.js";
import { drawMarker, freshPen } from "./paint.js";

/** @type {string[]} */
let classes = [];
export let chosen = "";

/** @param {string[]} inScene */
export function show(inScene, keepChoice = false) {
  classes = [...inScene];
  if (keepChoice && !classes.includes(chosen)) classes.push(chosen);
  if (!classes.includes(chosen)) chosen = classes[0] ?? "";
  byId("classes").replaceChildren(...classes.map(chip));
}

export function addClass() {
  chosen = unusedName();
  show(classes, true);
}

function unusedName() {
  let number = 0;
  while (classes.includes(String(number))) number++;
  return String(number);
}

/**
 * @param {string} name
 * @param {number} style
 */
function chip(name, style) {
  const marker = make("canvas");
  drawMarker(freshPen(marker, 16, 16), style, 8, 8, 5, "transparent");
  const radio = make("input", { type: "radio", name: "class", checked: name === chosen });
  radio.addEventListener("change", () => {
    chosen = name;
  });
  return make("label", { title: name }, radio, marker, make("span", {}, name));
}
