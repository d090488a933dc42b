// Narrows the ranking to the rows that pass every filter.

import { dataOf } from "./dom.js";
import { tableBeside } from "./tables.js";

/** A filled-in control's test of a row, given by its index. */
function testOf(control, { facets, dc50, dmax }) {
  const { name, value, valueAsNumber } = control;
  if (name === "dc50") return (row) => dc50[row] !== null && dc50[row] <= valueAsNumber;
  if (name === "dmax") return (row) => dmax[row] !== null && dmax[row] >= valueAsNumber;
  const values = facets[control.dataset.facet];
  if (control.matches("select")) return (row) => values[row].includes(value);
  const typed = value.trim().toLowerCase();
  return (row) => values[row].some((own) => own.toLowerCase().includes(typed));
}

export function makeFilters(form) {
  const table = tableBeside(form);
  const count = form.querySelector("output");

  async function apply() {
    const data = await dataOf(form);
    const controls = [...form.querySelectorAll("select, input")].filter(({ value }) => value);
    const tests = controls.map((control) => testOf(control, data));
    table.search.fixed("filters", (_text, _cells, row) => tests.every((test) => test(row))).draw();
    const { recordsDisplay, recordsTotal } = table.page.info();
    count.value = tests.length ? `${recordsDisplay} of ${recordsTotal} shown` : "";
  }

  form.addEventListener("input", apply);
  // The controls are cleared only once this event is over.
  form.addEventListener("reset", () => setTimeout(apply));
  form.addEventListener("submit", (event) => event.preventDefault());
}
