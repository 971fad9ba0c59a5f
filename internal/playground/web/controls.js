// The settings form, and the file that can be opened or dropped.

import * as address from "./address.js";
import { post } from "./api.js";
import { byId, fill, find, whenEntered } from "./dom.js";

const form = find("settings", HTMLFormElement);
const fields = [...form.querySelectorAll("select"), ...form.querySelectorAll("input")].filter((field) => field.name);
const fileOption = find("file-option", HTMLOptionElement);
const unset = { preset: "plain", seed: "0", poly: "1", l2: "0", dropout: "0", lr: "" };
const mostBytes = 1 << 20;
/** @type {Map<string, string>} the bytes of each file that was opened, as base64, by its name */
const files = new Map();
let latestFile = "";

/** Returns all that a run depends on, but for the bytes of its file. */
export function setup() {
  const settings = Object.fromEntries(fields.map(({ name }) => [name, address.get(name)]));
  return { settings, data: settings.data, fileName: address.get("file"), added: address.points(), typed: address.typed() };
}

const lacksFile = () => address.get("data") === "file" && !files.has(address.get("file"));

/** Returns what the server needs to start a run. */
export function request() {
  if (lacksFile()) throw new Error(`The address does not carry its file. Open ${address.get("file") || "the CSV file"} again.`);
  return { ...setup(), file: files.get(address.get("file")) };
}

/** @param {Record<string, string>} settled the settings in use, defaults included */
export function show(settled = {}) {
  const values = /** @type {Record<string, string>} */ ({ ...unset, ...address.all(), ...settled });
  const idle = [
    ...(values.optimizer === "lbfgs" ? ["lr", "batch", "dropout"] : []),
    ...(values.hidden === "none" ? ["activation", "dropout"] : []),
  ];
  latestFile = address.get("file") || latestFile;
  fileOption.disabled = !latestFile;
  fileOption.text = latestFile || "CSV file";
  for (const field of fields) {
    field.disabled = idle.includes(field.name);
    if (field.name in values) fill(field, values[field.name]);
  }
}

/**
 * @param {(edit: () => void) => void} change given a function that changes the address
 * @param {(error: Error) => void} failed
 */
export function watch(change, failed) {
  form.addEventListener("submit", (event) => event.preventDefault());
  for (const field of fields) {
    whenEntered(field, (value) => change(() => set(field.name, value)));
  }
  const open = (/** @type {File | undefined} */ chosen) => chosen && read(chosen).then(() => change(() => useFile(chosen.name)), failed);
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
function set(name, value) {
  if (name === "data") return address.chooseSet(value, value === "file" ? latestFile : "");
  if (name === "preset") {
    const others = fields.filter((field) => field.name !== "data" && field.name !== "seed");
    address.set({ ...Object.fromEntries(others.map((field) => [field.name, ""])), lesson: "" });
  }
  if (["preset", "seed", "initializer"].includes(name)) address.setTyped(undefined);
  address.set({ [name]: value });
}

/**
 * Keeps a file's bytes, unless the server, which reads them as mlp train would, refuses them.
 * @param {File} chosen
 */
async function read(chosen) {
  if (chosen.size > mostBytes)
    throw new Error(`${chosen.name} is larger than the 1 MiB that the playground takes; use fewer rows, or mlp train`);
  const bytes = new Uint8Array(await chosen.arrayBuffer());
  const file = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  await post("check", { data: "file", fileName: chosen.name, file });
  files.set(chosen.name, file);
}

/** @param {string} name */
function useFile(name) {
  if (lacksFile() || name === address.get("file")) return address.set({ file: name }); // the one that this set-up is for
  address.chooseSet("file", name);
  // A file's numbers can be of any size, and most presets take them as they are.
  if (!address.get("scale") && address.get("preset") !== "auto") address.set({ scale: "standard" });
}
