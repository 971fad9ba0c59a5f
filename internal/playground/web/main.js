import * as address from "./address.js";
import * as digits from "./digits.js";
import { byId } from "./dom.js";
import * as points from "./points.js";

const tabs = ["points", "digits"];

/** @param {string} chosen */
function openTab(chosen) {
  for (const tab of tabs) {
    byId(tab).hidden = tab !== chosen;
    byId(`${tab}-tab`).ariaSelected = String(tab === chosen);
  }
  address.set({ tab: chosen === "digits" ? chosen : "" });
  if (chosen === "digits") {
    points.pause();
    digits.open();
  }
}

for (const [i, tab] of tabs.entries()) {
  byId(`${tab}-tab`).addEventListener("click", () => openTab(tab));
  byId(`${tab}-tab`).addEventListener("keydown", ({ key }) => {
    if (key !== "ArrowLeft" && key !== "ArrowRight") return;
    openTab(tabs[1 - i]);
    byId(`${tabs[1 - i]}-tab`).focus();
  });
}

points.begin();
digits.begin();
openTab(address.get("tab") === "digits" ? "digits" : "points");
