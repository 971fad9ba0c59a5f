// Finding and making elements. Text only ever enters the page as text.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function find(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return element;
}

/** @param {string} id */
export const byId = (id) => find(id, HTMLElement);

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/**
 * Leaves equal text alone, so that a selection stays and a screen reader does not repeat it.
 * @param {string} id
 * @param {string} text
 */
export function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/**
 * Shows a message, or an Error as an alarm.
 * @param {string} id
 * @param {unknown} message
 */
export function tell(id, message) {
  const alarm = message instanceof Error;
  write(id, alarm ? message.message : String(message));
  byId(id).classList.toggle("alarm", alarm);
}

/**
 * Writes a number to so many significant digits, with a true minus.
 * @param {number} x
 */
export function short(x, digits = 3) {
  const rounded = Number(x.toPrecision(digits));
  const size = Math.abs(rounded);
  return (size >= 1e6 || (size < 1e-4 && size > 0) ? rounded.toExponential() : String(rounded)).replaceAll("-", "−");
}
