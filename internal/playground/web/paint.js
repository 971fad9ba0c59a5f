// Canvases, the theme's colours, and the colour and marker of each class.

/** @typedef {[number, number, number]} Colour */

// Package plot's palette, with its darkest colours lightened to show on a dark page.
const palette = ["#1580c4", "#e69f00", "#009e73", "#cc79a7", "#808080", "#d55e00", "#56b4e9", "#b0407a", "#999933", "#7462d9"];

/**
 * @param {string} hex
 * @returns {Colour}
 */
export function colourOf(hex) {
  const n = Number.parseInt(hex.slice(1), 16);
  return [n >> 16, (n >> 8) & 255, n & 255];
}

export const classColours = palette.map(colourOf);

/** @param {string} name of a variable in style.css */
export const theme = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** @param {HTMLCanvasElement} canvas */
export function penOf(canvas) {
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser cannot draw on a canvas");
  return pen;
}

/**
 * Clears a canvas, and returns a pen that works in CSS pixels and is sharp on any screen.
 * @param {HTMLCanvasElement} canvas
 */
export function freshPen(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = penOf(canvas);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.lineJoin = "round";
  pen.lineCap = "round";
  return pen;
}

/**
 * Makes a canvas side×side pixels, each of a colour and an opacity from 0 to 1.
 * @param {HTMLCanvasElement} canvas
 * @param {number} side
 * @param {(pixel: number) => Colour} colour
 * @param {(pixel: number) => number} opacity
 */
export function fillPixels(canvas, side, colour, opacity) {
  const image = new ImageData(side, side);
  for (let i = 0; i < side * side; i++) {
    image.data.set(colour(i), 4 * i);
    image.data[4 * i + 3] = 255 * opacity(i);
  }
  canvas.width = side;
  canvas.height = side;
  penOf(canvas).putImageData(image, 0, 0);
}

/**
 * Draws again when an element changes size, or the page turns from light to dark.
 * @param {Element} element
 * @param {() => void} draw
 */
export function keepDrawn(element, draw) {
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(element);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
}

// Corners, turn, and the outer and inner radius. Seven shapes in ten colours tell 70 classes apart.
const shapes = [
  [16, 0, 1, 1],
  [3, 0, 1.35, 1.35],
  [4, 0.125, 1.25, 1.25],
  [4, 0, 1.3, 1.3],
  [8, 0.125, 1.5, 0.6],
  [3, 0.5, 1.35, 1.35],
  [10, 0, 1.5, 0.7],
];

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} style the class's place in the list
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 * @param {string} [outline] without it the marker is hollow
 */
export function drawMarker(pen, style, x, y, radius, outline) {
  const [corners, turn, outer, inner] = shapes[style % shapes.length];
  pen.beginPath();
  for (let i = 0; i < corners; i++) {
    const angle = 2 * Math.PI * (turn + i / corners);
    const reach = radius * (i % 2 ? inner : outer);
    pen.lineTo(x + reach * Math.sin(angle), y - reach * Math.cos(angle));
  }
  pen.closePath();
  pen.fillStyle = palette[style % palette.length];
  pen.strokeStyle = outline ?? pen.fillStyle;
  pen.lineWidth = outline ? Math.max(0.7, radius / 6) : 1;
  if (outline) pen.fill();
  pen.stroke();
}
