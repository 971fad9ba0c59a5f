// The server's answers, and how to ask for them.

/** @typedef {{x: number, y: number, class: string}} Point */
/**
 * @typedef {object} Scene
 * @property {[string, string, string]} columns
 * @property {[number, number]} x from left to right
 * @property {[number, number]} y from bottom to top
 * @property {Point[]} train
 * @property {Point[]} test
 * @property {string[]} classes
 * @property {string[]} notices
 * @property {string} argument
 */
/** @typedef {{loss: number | null, right: number, rows: number}} Score */
/** @typedef {{side: number, classes: string, margins: string}} Regions */
/** @typedef {{index: number, name: string, class: number | null, bias: number | null, weights: number[], response: string}} Unit */
/** @typedef {{size: number, units: Unit[]}} Layer */
/**
 * @typedef {object} Frame
 * @property {number} epoch
 * @property {string} stop empty while training can go on
 * @property {boolean} rising
 * @property {boolean} edited
 * @property {Score} train
 * @property {Score | null} test
 * @property {Regions} regions
 * @property {Layer[]} layers
 * @property {string} command
 * @property {string} code
 */
/** @typedef {{scene: Scene, problem?: string, id?: string, settings?: Record<string, string>, frame?: Frame}} Start */
/** @typedef {{layer: number, from: number, to: number, value: number}} Weight */

/**
 * Posts JSON. What it throws has a message for the user.
 * @template T
 * @param {string} path
 * @param {object} body
 * @returns {Promise<T>}
 */
export async function post(path, body = {}) {
  const response = await fetch(`api/${path}`, { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("mlp playground is not answering; start it again, then reload this page");
  });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.json();
}

/** @param {string} base64 */
export function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}
