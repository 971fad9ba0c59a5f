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

/** @type {WeakSet<Element>} the fields that hold text which has not been entered yet */
const unentered = new WeakSet();

/** @param {Element} field */
const isBeingTyped = (field) => field === document.activeElement && unentered.has(field);

/**
 * Gives a field's text once it is entered. A true minus, as this page writes it, becomes a hyphen.
 * @param {HTMLInputElement | HTMLSelectElement} field
 * @param {(text: string) => void} entered
 */
export function whenEntered(field, entered) {
  field.addEventListener("input", () => unentered.add(field));
  field.addEventListener("change", () => {
    unentered.delete(field);
    entered(field.value.trim().replace(/[−–]/g, "-"));
  });
}

/**
 * Sets a field's text, unless it is being typed. With the focus, the text is selected, as after a Tab.
 * @param {HTMLInputElement | HTMLSelectElement} field
 * @param {string} text
 */
export function fill(field, text) {
  if (field.value === text || isBeingTyped(field)) return;
  field.value = text;
  if (field === document.activeElement && field instanceof HTMLInputElement) field.select();
}
