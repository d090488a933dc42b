// Brings the sections to life. `assets.py` joins these modules into one, so names must not repeat.

import { makeSteppable } from "./decks.js";
import { makeFilters } from "./filters.js";
import { followLinks } from "./links.js";
import { makeMarking } from "./marking.js";
import { makeConditions, makeOverlay } from "./overlay.js";
import { walkPlates } from "./plates.js";
import { walkPoints } from "./points.js";
import { makeWeights } from "./reranking.js";
import { saveFigures } from "./saving.js";
import { makeSortable, printAllRows } from "./tables.js";

const enhancers = {
  "table.sortable": makeSortable,
  ".deck.packed": makeSteppable,
  ".filters": makeFilters,
  ".weights": makeWeights,
  ".overlay": makeOverlay,
  ".conditions": makeConditions,
  ".marking": makeMarking,
};
const enhanced = new WeakSet();

// A notebook adds its sections one by one, and each calls this.
window.hookfitEnhance = () => {
  for (const [selector, enhance] of Object.entries(enhancers)) {
    for (const element of document.querySelectorAll(`.hookfit ${selector}`)) {
      if (!enhanced.has(element)) enhance(element);
      enhanced.add(element);
    }
  }
};
window.hookfitEnhance();
printAllRows();
saveFigures();
walkPoints();
walkPlates();
followLinks();
