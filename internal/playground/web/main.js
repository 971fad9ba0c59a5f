import * as address from "./address.js";
import * as digits from "./digits.js";
import { byId } from "./dom.js";
import * as points from "./points.js";

const tabs = ["points", "digits"];

function showTab() {
  const chosen = address.get("tab") === "digits" ? "digits" : "points";
  for (const tab of tabs) {
    byId(tab).hidden = tab !== chosen;
    byId(`${tab}-tab`).ariaSelected = String(tab === chosen);
  }
  if (chosen === "digits") {
    points.pause();
    digits.open();
  }
}

/** @param {string} chosen */
function openTab(chosen) {
  address.step(() => address.set({ tab: chosen === "digits" ? chosen : "" }));
  showTab();
}

for (const [i, tab] of tabs.entries()) {
  byId(`${tab}-tab`).addEventListener("click", () => openTab(tab));
  byId(`${tab}-tab`).addEventListener("keydown", ({ key }) => {
    if (key !== "ArrowLeft" && key !== "ArrowRight") return;
    openTab(tabs[1 - i]);
    byId(`${tabs[1 - i]}-tab`).focus();
  });
}

// A lesson opens in this page, which holds the files that were opened.
for (const link of byId("lessons").querySelectorAll("a")) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    points.pause();
    points.change(() => {
      address.follow(link.search);
      showTab();
    });
  });
}

address.watch(showTab);
points.begin();
digits.begin();
showTab();
