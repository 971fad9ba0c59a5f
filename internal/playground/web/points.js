// The tab on which a network learns points in the plane.

import * as address from "./address.js";
import * as brush from "./brush.js";
import * as controls from "./controls.js";
import { Curve } from "./curve.js";
import { byId, find, make, short, tell, write } from "./dom.js";
import { Editor } from "./editor.js";
import { Plane } from "./plane.js";
import { Session } from "./session.js";

/** @import { Frame, Score, Start } from "./api.js" */

const session = new Session({ start: showStart, frame: showFrame, state: showState, error: (error) => tell("status", error) });
const plane = new Plane(find("plane", HTMLCanvasElement), (x, y) => {
  const point = { x, y, class: brush.chosen };
  change(() => address.setPoints([...address.points(), point]));
});
const curve = new Curve(find("curve", HTMLCanvasElement));
const editor = new Editor((weight) => session.setWeight(weight), pause);

/** @type {Record<string, string | undefined>} */
const endings = {
  epochs: "Finished: every epoch has run.",
  converged: "Finished: L-BFGS can lower the loss no further.",
  "no-mistakes": "Finished: the perceptron gets every point right.",
};

export function pause() {
  session.pause();
}

/** The set-up of the run on show, as JSON. */
let shown = "";

function restart() {
  return session.start(() => {
    shown = JSON.stringify(controls.setup());
    return controls.request();
  });
}

/**
 * Changes the set-up, as a step that can be undone, and starts a run of the new one. The change
 * waits its turn, as a weight that was typed just before it may still be on its way.
 * @param {() => void} edit
 */
export function change(edit) {
  session.enqueue(() => address.step(edit));
  restart();
}

/** Shows a lesson only with the sets that it is about. */
function showLesson() {
  for (const paragraph of document.querySelectorAll("p")) {
    const { lesson, sets } = paragraph.dataset;
    if (lesson) paragraph.hidden = lesson !== address.get("lesson") || !sets?.split(" ").includes(address.get("data"));
  }
}

/** @param {Start | undefined} start */
function showStart(start) {
  const added = address.points().length > 0;
  controls.show(start?.problem ? { ...start.settings, ...address.all() } : start?.settings); // a wrong setting stays as typed
  plane.showScene(start?.scene);
  brush.show(start?.scene.classes ?? [], added && brush.chosen !== "");
  curve.clear();
  showLesson();
  byId("remove").hidden = !added;
  byId("notices").replaceChildren(...(start?.scene.notices ?? []).map((notice) => make("li", {}, notice)));
  byId("take").hidden = !start?.id;
  byId("download-points").hidden = start?.scene.argument !== "points.csv";
  if (start?.frame) return;
  editor.show([]);
  write("epoch", "0");
  showScore("train", null);
  showScore("test", null);
  showState();
}

/** @param {Frame} frame */
function showFrame(frame) {
  if (frame.typed) {
    address.step(() => address.setTyped(frame.typed));
    shown = JSON.stringify(controls.setup());
  }
  plane.showRegions(frame.regions);
  editor.show(frame.layers);
  curve.add(frame);
  write("epoch", frame.epoch.toLocaleString("en"));
  showScore("train", frame.train);
  showScore("test", frame.test);
  if (byId("command").textContent !== frame.command) {
    // A span for each word keeps a line from breaking after a flag's hyphens.
    byId("command").replaceChildren(...frame.command.split(/( )/).map((word) => (word === " " ? word : make("span", {}, word))));
  }
  write("code", frame.code);
  write("caveat", frame.caveat);
  write("editor-score", `${byId("train-right").textContent}, with a loss of ${byId("train-loss").textContent}`);
  showState();
}

/**
 * @param {"train" | "test"} part
 * @param {Score | null} score
 */
function showScore(part, score) {
  write(`${part}-loss`, score ? (score.loss === null ? "not finite" : short(score.loss)) : "–");
  write(`${part}-right`, score ? `${score.right} of ${score.rows} right` : session.frame ? "no test points" : "");
}

function showState() {
  const { frame, running } = session;
  write("run", running ? "Pause" : frame?.stop ? "Run again" : "Run");
  find("undo", HTMLButtonElement).disabled = !address.canUndo();
  if (frame) tell("status", statusOf(frame, running));
}

/**
 * @param {Frame} frame
 * @param {boolean} running
 */
function statusOf(frame, running) {
  if (frame.warning) return new Error(frame.warning);
  if (frame.stop) return endings[frame.stop] ?? "Finished.";
  if (running) return "Training…";
  if (frame.edited) return "Run trains on from these weights; Reset discards them.";
  if (frame.epoch > 0) return "Paused.";
  if (address.typed()) return "Press Run to train. The weights that you typed do not fit this network; Undo brings them back.";
  return "Press Run to train, or Step for one epoch.";
}

/** @param {HTMLButtonElement} button */
async function copy(button) {
  const label = button.textContent;
  if (label === "Copied") return;
  try {
    await navigator.clipboard.writeText(byId(button.dataset.copies ?? "").textContent ?? "");
    button.textContent = "Copied";
    setTimeout(() => button.replaceChildren(label ?? ""), 1200);
  } catch {
    tell("status", new Error("The browser refused to copy; select the text and copy it yourself."));
  }
}

export function begin() {
  // Run and Step are never disabled: the click that enters a corrected setting comes before its run has begun.
  const settled = () => session.enqueue(() => {});
  /** @type {Record<string, () => unknown>} */
  const clicks = {
    run: async () => {
      if (session.running) return pause();
      await settled();
      if (!session.live || session.frame?.stop) await restart();
      if (session.live) session.run();
    },
    step: async () => {
      pause();
      await settled();
      if (!session.live) await restart();
      session.step();
    },
    reset: () => {
      pause();
      change(() => address.setTyped(undefined));
    },
    undo: () => session.enqueue(() => history.back()),
    remove: () => change(() => address.setPoints(address.points().slice(0, -1))),
    download: () => session.download("model.mlp"),
    "download-points": () => session.download("points.csv"),
    "new-class": brush.addClass,
  };
  for (const [id, click] of Object.entries(clicks)) byId(id).addEventListener("click", click);
  for (const button of document.querySelectorAll("button")) {
    if (button.dataset.copies) button.addEventListener("click", () => copy(button));
  }
  addEventListener("pageshow", (event) => event.persisted && restart()); // leaving the page closed its run
  address.watch(() => {
    pause();
    if (JSON.stringify(controls.setup()) === shown) showState();
    else restart();
  });
  controls.watch(change, (error) => {
    pause(); // or the next frame would replace the message
    session.enqueue(() => tell("status", error));
  });
  controls.show();
  restart();
}
