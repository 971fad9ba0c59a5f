// The settings and the added points live in the page's address, so that a link restores them.

/** @import { Point } from "./api.js" */

const opening = "data=spiral&hidden=8,8&activation=tanh&lr=0.01&batch=32&epochs=300";
const query = new URLSearchParams(location.search);
for (const [name, value] of new URLSearchParams(query.has("data") || query.has("preset") ? "data=spiral" : opening)) {
  if (!query.has(name)) query.set(name, value);
}

function save() {
  history.replaceState(null, "", `?${query.toString().replaceAll("%2C", ",")}`);
}

/** @param {string} name */
export const get = (name) => query.get(name) ?? "";

export const all = () => Object.fromEntries(query);

/** @param {Record<string, string>} changes an empty value removes its setting */
export function set(changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (value) query.set(name, value);
    else query.delete(name);
  }
  save();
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
  save();
}
