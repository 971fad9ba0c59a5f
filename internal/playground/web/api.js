// The server's answers, and how to ask for them.

import { make } from "./dom.js";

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
/** @typedef {{widths: number[], values: number[]}} Typed all the weights, just after one was typed */
/**
 * @typedef {object} Frame
 * @property {number} epoch
 * @property {string} stop empty while training can go on
 * @property {string} warning that the run is failing or has failed
 * @property {boolean} edited
 * @property {Score} train
 * @property {Score | null} test
 * @property {Regions} regions
 * @property {Layer[]} layers
 * @property {Typed} [typed] in answer to a typed weight
 * @property {string} command
 * @property {string} code
 * @property {string} caveat why those two do not train the model on show
 */
/** @typedef {{scene: Scene, problem?: string, id?: string, settings?: Record<string, string>, frame?: Frame}} Start */
/** @typedef {{layer: number, from: number, to: number, value: number}} Weight */

/** A LostError means that the server is not there, or no longer has the run. */
export class LostError extends Error {}

/**
 * What it throws has a message for the user.
 * @param {string} path
 * @param {RequestInit} [options]
 */
async function ask(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new LostError("mlp playground is not answering; start it again, and go on from here");
  });
  if (!response.ok) throw new (response.status === 410 ? LostError : Error)((await response.text()).trim());
  return response;
}

/**
 * @template T
 * @param {string} path
 * @param {object} body
 * @returns {Promise<T>}
 */
export async function post(path, body = {}) {
  return (await ask(path, { method: "POST", body: JSON.stringify(body) })).json();
}

/**
 * Saves a file. Through a plain link, a failure would not reach the page.
 * @param {string} folder
 * @param {string} name
 */
export async function download(folder, name) {
  const href = URL.createObjectURL(await (await ask(`${folder}/${name}`)).blob());
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {string} base64 */
export function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}
