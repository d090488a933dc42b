// A curve's wells are links. One is a stop for the Tab key, and the arrow keys reach the others.

import { on } from "./dom.js";

const POINT_STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

export function walkPoints() {
  on("keydown", ".curve a", (point, event) => {
    if (!(event.key in POINT_STEPS)) return;
    event.preventDefault();
    const points = [...point.closest("svg").querySelectorAll("a")];
    const next = points.at((points.indexOf(point) + POINT_STEPS[event.key]) % points.length);
    point.tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  });
}
