// The settings form, and the file that can be opened or dropped.

import * as address from "./address.js";
import { byId, find, write } from "./dom.js";

const form = find("settings", HTMLFormElement);
const fields = [...form.querySelectorAll("select"), ...form.querySelectorAll("input")].filter((field) => field.name);
const unset = { preset: "plain", seed: "0", poly: "1", l2: "0", dropout: "0", lr: "" };
const mostBytes = 1 << 20;
let file = { file: "", fileName: "" };

/** Returns what the server needs to start a run. */
export function request() {
  const settings = Object.fromEntries(fields.map(({ name }) => [name, address.get(name)]));
  return { settings, data: settings.data, added: address.points(), ...(settings.data === "file" ? file : {}) };
}

export const lacksFile = () => address.get("data") === "file" && !file.fileName;

/** @param {Record<string, string>} settled the settings in use, defaults included */
export function show(settled = {}) {
  const values = /** @type {Record<string, string>} */ ({ ...unset, ...address.all(), ...settled });
  const idle = [
    ...(values.optimizer === "lbfgs" ? ["lr", "batch", "dropout"] : []),
    ...(values.hidden === "none" ? ["activation", "dropout"] : []),
  ];
  for (const field of fields) {
    field.disabled = idle.includes(field.name);
    const typing = field === document.activeElement && field instanceof HTMLInputElement && field.value !== "";
    if (field.name in values && !typing) field.value = values[field.name];
  }
}

/**
 * @param {() => void} changed
 * @param {(error: Error) => void} failed
 */
export function watch(changed, failed) {
  form.addEventListener("submit", (event) => event.preventDefault());
  for (const field of fields) {
    field.addEventListener("change", () => {
      change(field.name, field.value.trim());
      changed();
    });
  }
  const open = (/** @type {File | undefined} */ chosen) => chosen && read(chosen).then(changed, failed);
  const picker = find("file", HTMLInputElement);
  byId("open").addEventListener("click", () => picker.click());
  picker.addEventListener("change", async () => {
    await open(picker.files?.[0]);
    picker.value = ""; // so that the same file can be opened again once it is mended
  });
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(type, (event) => {
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") open(event.dataTransfer?.files[0]);
    });
  }
}

/**
 * Also forgets the settings that went with the old value.
 * @param {string} name
 * @param {string} value
 */
function change(name, value) {
  if (name === "preset") {
    const others = fields.filter((field) => field.name !== "data" && field.name !== "seed");
    address.set(Object.fromEntries(others.map((field) => [field.name, ""])));
  }
  if (name === "data") address.setPoints([]);
  address.set({ [name]: value });
}

/**
 * Keeps the file's bytes, as base64, for the server to read as mlp train would.
 * @param {File} chosen
 */
async function read(chosen) {
  if (chosen.size > mostBytes)
    throw new Error(`${chosen.name} is larger than the 1 MiB that the playground takes; use fewer rows, or mlp train`);
  const bytes = new Uint8Array(await chosen.arrayBuffer());
  file = { file: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")), fileName: chosen.name };
  find("file-option", HTMLOptionElement).disabled = false;
  write("file-option", chosen.name);
  change("data", "file");
  // A file's numbers can be of any size, and most presets take them as they are.
  if (!address.get("scale") && address.get("preset") !== "auto") change("scale", "standard");
}
