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
  address.setPoints([...address.points(), { x, y, class: brush.chosen }]);
  restart();
});
const curve = new Curve(find("curve", HTMLCanvasElement));
const editor = new Editor((weight) => session.setWeight(weight), pause);

/** @type {Record<string, string | Error | undefined>} */
const endings = {
  epochs: "Finished: every epoch has run.",
  converged: "Finished: L-BFGS can lower the loss no further.",
  "no-mistakes": "Finished: the perceptron gets every point right.",
  diverged: new Error("Diverged: the loss is no longer a finite number. Lower the rate, or scale the inputs."),
};

export function pause() {
  session.pause();
}

async function restart() {
  if (!controls.lacksFile()) return session.start(controls.request());
  showStart(undefined);
  tell("status", "A link does not carry its file. Open the CSV file again.");
}

/** @param {Start | undefined} start */
function showStart(start) {
  const added = address.points().length > 0;
  controls.show(start?.problem ? { ...start.settings, ...address.all() } : start?.settings); // a wrong setting stays as typed
  plane.showScene(start?.scene);
  brush.show(start?.scene.classes ?? [], added && brush.chosen !== "");
  curve.clear();
  byId("undo").hidden = !added;
  byId("notices").replaceChildren(...(start?.scene.notices ?? []).map((notice) => make("li", {}, notice)));
  byId("take").hidden = !start?.id;
  byId("download-points").hidden = start?.scene.argument !== "points.csv";
  find("download", HTMLAnchorElement).href = `api/runs/${start?.id}/model.mlp`;
  find("download-points", HTMLAnchorElement).href = `api/runs/${start?.id}/points.csv`;
  if (start?.frame) return;
  editor.show([]);
  write("epoch", "0");
  showScore("train", null);
  showScore("test", null);
  showState();
}

/** @param {Frame} frame */
function showFrame(frame) {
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
  byId("edited").hidden = !frame.edited;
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
  find("run", HTMLButtonElement).disabled = !frame;
  find("step", HTMLButtonElement).disabled = !frame || frame.stop !== "";
  if (frame) tell("status", statusOf(frame, running));
}

/**
 * @param {Frame} frame
 * @param {boolean} running
 */
function statusOf(frame, running) {
  if (frame.rising && frame.stop !== "diverged") return new Error("Diverging: the loss is far above where it began. Lower the rate.");
  if (frame.stop) return endings[frame.stop] ?? "Finished.";
  if (running) return "Training…";
  if (frame.edited) return "Run trains on from these weights; Reset discards them.";
  return frame.epoch === 0 ? "Press Run to train, or Step for one epoch." : "Paused.";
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
  /** @type {Record<string, () => unknown>} */
  const clicks = {
    run: async () => {
      if (session.running) return pause();
      if (session.frame?.stop) await restart();
      return session.run();
    },
    step: () => {
      pause();
      session.step();
    },
    reset: () => {
      pause();
      restart();
    },
    undo: () => {
      address.setPoints(address.points().slice(0, -1));
      restart();
    },
    "new-class": brush.addClass,
  };
  for (const [id, click] of Object.entries(clicks)) byId(id).addEventListener("click", click);
  for (const button of document.querySelectorAll("button")) {
    if (button.dataset.copies) button.addEventListener("click", () => copy(button));
  }
  for (const lesson of document.querySelectorAll("p")) {
    if (lesson.dataset.lesson) lesson.hidden = lesson.dataset.lesson !== address.get("lesson");
  }
  addEventListener("pageshow", (event) => event.persisted && restart()); // leaving the page closed its run
  controls.watch(restart, (error) => tell("status", error));
  controls.show();
  restart();
}
