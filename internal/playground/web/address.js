// The set-up lives in the browser's history: the settings and the added points in the address, so that
// a link restores them, and the rest beside it. Every change is a step that Back undoes.

/** @import { Point, Typed } from "./api.js" */
/**
 * What is too large or too private for the address.
 * @typedef {object} Beside
 * @property {number} steps the changes that led here
 * @property {Record<string, Point[]>} aside the points that were added to other sets
 * @property {Typed} [typed]
 */

const opening = "data=spiral&hidden=8,8&activation=tanh&lr=0.01&batch=32&epochs=300";
let query = parse(location.search);
/** @type {Beside} */
let beside = history.state ?? { steps: 0, aside: {} };

/** @param {string} search */
function parse(search) {
  const parsed = new URLSearchParams(search);
  for (const [name, value] of new URLSearchParams(parsed.has("data") || parsed.has("preset") ? "data=spiral" : opening)) {
    if (!parsed.has(name)) parsed.set(name, value);
  }
  return parsed;
}

const url = () => `?${query.toString().replaceAll("%2C", ",")}`;

/**
 * Makes one step of the history out of the changes that a function makes, if there are any.
 * @param {() => void} change
 */
export function step(change) {
  const state = () => JSON.stringify([url(), beside]);
  const before = state();
  change();
  if (state() === before) return;
  beside.steps++;
  history.pushState(beside, "", url());
}

export const canUndo = () => beside.steps > 0;

/** @type {(() => void)[]} */
const watchers = [];

/** @param {() => void} moved called after Back or Forward */
export function watch(moved) {
  watchers.push(moved);
}

history.replaceState(beside, "", url());
addEventListener("popstate", () => {
  query = parse(location.search);
  beside = history.state ?? { steps: 0, aside: {} };
  for (const moved of watchers) moved();
});

/** @param {string} name */
export const get = (name) => query.get(name) ?? "";

export const all = () => Object.fromEntries(query);

/** @param {Record<string, string>} changes an empty value removes its setting */
export function set(changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (value) query.set(name, value);
    else query.delete(name);
  }
}

/** @returns {Point[]} */
export function points() {
  return query
    .getAll("point")
    .map((text) => text.split(","))
    .map(([x, y, ...label]) => ({ x: Number(x), y: Number(y), class: label.join(",") }))
    .filter((point) => Number.isFinite(point.x + point.y) && point.class);
}

/** @param {Point[]} list */
export function setPoints(list) {
  query.delete("point");
  for (const point of list) query.append("point", `${point.x},${point.y},${point.class}`);
}

const setName = () => `${get("data")} ${get("file")}`;

/**
 * Goes to another set. Each keeps the points that were added to it.
 * @param {string} data
 * @param {string} file its name, if data is "file"
 */
export function chooseSet(data, file = "") {
  beside.aside[setName()] = points();
  set({ data, file });
  setPoints(beside.aside[setName()] ?? []);
  delete beside.aside[setName()];
}

/**
 * Goes to the set-up of a link.
 * @param {string} search
 */
export function follow(search) {
  if (points().length > 0) beside.aside[setName()] = points();
  query = parse(search);
  setTyped(undefined);
}

export const typed = () => beside.typed;

/** @param {Typed | undefined} weights */
export function setTyped(weights) {
  beside.typed = weights;
}
