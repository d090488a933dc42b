// Swaps in the ranks and chances that were computed for another weight or floor.

import { dataOf, html } from "./dom.js";
import { tableBeside } from "./tables.js";

const CHANGING = [".rank", ".best", ".better"];

function rewrite(cell, [text, note, order, kind]) {
  cell.replaceChildren(text, ...(note ? [" ", html("small", {}, note)] : []));
  cell.dataset.order = order ?? "nan";
  cell.classList.toggle("leader", kind.includes("leader"));
}

function showRanking(table, ranking) {
  const rows = table.rows({ order: "index" });
  for (const [index, row] of rows.nodes().toArray().entries()) {
    for (const [column, selector] of CHANGING.entries()) {
      const cell = row.querySelector(selector);
      if (cell) rewrite(cell, ranking[index][column]);
    }
  }
  const byGroup = table.columns(".group").indexes().toArray();
  rows.invalidate("dom");
  table.order([...byGroup, 0].map((column) => [column, "asc"])).draw();
}

export function makeWeights(form) {
  const table = tableBeside(form);
  const { alpha, floor } = form.elements;
  const alphas = JSON.parse(alpha.dataset.values);
  const rankings = form.querySelectorAll("data");
  const chosen = () => rankings[alpha.valueAsNumber * floor.length + floor.selectedIndex];
  const own = rankings[form.dataset.own];

  async function apply() {
    const wanted = chosen();
    const ranking = await dataOf(wanted);
    if (wanted !== chosen()) return;
    showRanking(table, ranking);
    const weight = alphas[alpha.valueAsNumber];
    const options = `--alpha ${weight}${Number(floor.value) ? ` --min-dmax ${floor.value}` : ""}`;
    const shown = Number(weight.toFixed(2));
    alpha.ariaValueText = `α = ${shown}`;
    form.querySelector(".alpha").textContent = shown;
    form.querySelector("code").textContent = options;
    form.querySelector(".changed").hidden = wanted === own;
    form.closest(".hookfit").querySelector(".criterion").hidden = wanted !== own;
  }

  form.addEventListener("input", apply);
  form.addEventListener("reset", () => setTimeout(apply));
}
