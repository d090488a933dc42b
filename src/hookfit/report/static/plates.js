// Picks out a well of a heat map, by link, pointer or arrow keys, and offers to mark it.

import { dataOf, html, on, svg } from "./dom.js";
import { isMarked, toggleMark } from "./marking.js";

const WELL_STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

const nameOf = (rows, row, column) => `${rows[row]}${String(column + 1).padStart(2, "0")}`;

function placeOf(rows, well) {
  const [, letters, digits] = well.match(/^([A-Z]+)(\d+)$/) ?? [];
  return [rows.indexOf(letters), digits - 1];
}

function box(rows, well, kind) {
  const [y, x] = placeOf(rows, well);
  return svg("rect", { class: kind, x, y, width: 1, height: 1 });
}

function describe(map, { plate, wells }) {
  const { well } = map.dataset;
  const [content, reading, leftOut, anchor] = wells[well] ?? ["not read"];
  const name = anchor ? html("a", { href: `#${anchor}` }, content) : content;
  const remarks = [reading, leftOut && `left out: ${leftOut}`].filter(Boolean);
  const words = [html("b", {}, well), " ", name, ...remarks.map((remark) => ` · ${remark}`)];
  map.querySelector("output").replaceChildren(...words);
  const button = map.querySelector(".mark");
  button.hidden = !wells[well] || Boolean(leftOut);
  button.textContent = isMarked(plate, well) ? "Unmark" : "Mark to leave out";
}

async function refresh(map) {
  const data = await dataOf(map);
  const marked = Object.keys(data.wells).filter((well) => isMarked(data.plate, well));
  const boxes = marked.map((well) => box(data.rows, well, "marked"));
  if (map.dataset.well) {
    boxes.push(box(data.rows, map.dataset.well, "cursor"));
    describe(map, data);
  }
  map.querySelector(".boxes").replaceChildren(...boxes);
}

/** `where` gives the new row and column from the plate's data and the present ones. */
async function moveCursor(map, where) {
  const data = await dataOf(map);
  const [row, column] = where(data, placeOf(data.rows, map.dataset.well ?? "A01"));
  if (!(row in data.rows && column >= 0 && column < data.columns)) return;
  map.dataset.well = nameOf(data.rows, row, column);
  await refresh(map);
}

async function markAtCursor(map) {
  const { plate, wells } = await dataOf(map);
  const { well } = map.dataset;
  if (well in wells && !wells[well][2]) toggleMark(plate, well);
}

export function walkPlates() {
  on("hookfit:reached", "article:has(.map)", async (card, { detail }) => {
    if (!detail.has("well")) return;
    await moveCursor(card.querySelector(".map"), ({ rows }) => placeOf(rows, detail.get("well")));
    card.querySelector(".plate").focus({ preventScroll: true });
  });
  on("click", ".plate", (plate, { clientX, clientY }) => {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(plate.getScreenCTM().inverse());
    moveCursor(plate.closest(".map"), () => [Math.floor(y), Math.floor(x)]);
  });
  on("keydown", ".plate", (plate, event) => {
    const map = plate.closest(".map");
    if (event.key in WELL_STEPS) {
      const [down, across] = map.dataset.well ? WELL_STEPS[event.key] : [0, 0];
      moveCursor(map, (_, [row, column]) => [row + down, column + across]);
    } else if (event.key === " " || event.key === "Enter") markAtCursor(map);
    else return;
    event.preventDefault();
  });
  on("click", ".map .mark", (button) => markAtCursor(button.closest(".map")));
  on("hookfit:shown", "article:has(.map)", (card) => refresh(card.querySelector(".map")));
  on("hookfit:marked", ".marking", () => {
    for (const map of document.querySelectorAll("article:not([hidden]) .map")) refresh(map);
  });
}
