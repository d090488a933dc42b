// Overlays the compounds ticked in the ranking, and one compound's curves across conditions.

import { chart } from "./chart.js";
import { dataOf, html } from "./dom.js";
import { tableBeside } from "./tables.js";

const curvesOfAll = () => dataOf(document.querySelector(".hookfit .overlay"));

/** A compound keeps its colour of the other figures. The rest take one that no other has. */
function coloured(compounds, spare, reserved) {
  const taken = new Set();
  const isFree = (colour) => colour && !taken.has(colour);
  return compounds.map((compound) => {
    const others = [...spare.filter((colour) => !reserved.has(colour)), ...spare];
    const colour = [compound.colour, ...others].find(isFree) ?? "#999999";
    taken.add(colour);
    return { ...compound, colour };
  });
}

function draw(figure, compounds, frame) {
  const entries = compounds.map(({ name, figures, colour }) =>
    html("li", { style: `--colour: ${colour}` }, html("b", {}, name), html("small", {}, figures)),
  );
  figure.querySelector(".chart").replaceChildren(chart(compounds, frame));
  figure.querySelector("ul").replaceChildren(...entries);
}

export function makeOverlay(panel) {
  const table = tableBeside(panel);
  const boxOf = (index) => table.row(index).node().querySelector("input");
  const ticked = new Set();
  const offered = new Set();

  async function tick(index, isOn) {
    const frame = await curvesOfAll();
    boxOf(index).checked = isOn;
    ticked[isOn ? "add" : "delete"](index);
    // The reference joins its group's first compound, but stays away once it has been unticked.
    const { reference } = frame.compounds[index];
    if (reference !== null && !offered.has(reference)) {
      offered.add(reference);
      return tick(reference, true);
    }
    const compounds = [...ticked].map((row) => frame.compounds[row]);
    const reserved = new Set(frame.compounds.map(({ colour }) => colour));
    draw(panel, coloured(compounds, frame.colours, reserved), frame);
  }

  table
    .table()
    .node()
    .addEventListener("change", ({ target }) => {
      tick(table.row(target.closest("tr")).index(), target.checked);
    });
  panel.addEventListener("toggle", () => {
    if (!panel.open || ticked.size) return;
    const shown = table.rows({ page: "current" }).nodes().toArray();
    const first = shown.find((row) => row.querySelector(".leader")) ?? shown[0];
    if (first) tick(table.row(first).index(), true);
  });
  panel.querySelector(".clear").addEventListener("click", () => {
    for (const index of ticked) tick(index, false);
  });
}

export function makeConditions(figure) {
  const menu = figure.querySelector("select");

  async function show() {
    const frame = await curvesOfAll();
    // Here the compound is the same throughout, so each condition has a colour of its own.
    const compounds = JSON.parse(menu.selectedOptions[0].dataset.rows).map(([row, condition]) => ({
      ...frame.compounds[row],
      colour: frame.colours[condition],
    }));
    draw(figure, coloured(compounds, frame.colours, new Set()), frame);
  }

  menu.addEventListener("change", show);
  figure.closest(".hookfit").addEventListener("click", ({ target }) => {
    if (!target.matches("button[data-compound]")) return;
    menu.selectedIndex = Number(target.dataset.compound);
    menu.focus();
    figure.scrollIntoView({ block: "nearest" });
    show();
  });
  show();
}
