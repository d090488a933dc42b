// Keeps the wells that the reader has marked, and saves them as a file for --exclude.

import { dataOf, download, html } from "./dom.js";

const marks = new Map();
const markKey = (plate, well) => JSON.stringify([...plate, well]);

export const isMarked = (plate, well) => marks.has(markKey(plate, well));

export function toggleMark(plate, well) {
  const key = markKey(plate, well);
  if (!marks.delete(key)) marks.set(key, { plate, well, reason: "" });
  const tray = document.querySelector(".hookfit .marking");
  tray.dispatchEvent(new Event("hookfit:marked", { bubbles: true }));
}

function markEntry(mark) {
  const name = [...mark.plate, mark.well].filter(Boolean).join(" ");
  const reason = html("input", { placeholder: "Why?", "aria-label": `Reason for ${name}` });
  reason.value = mark.reason;
  reason.addEventListener("input", () => {
    mark.reason = reason.value;
  });
  const remove = html("button", { type: "button", "aria-label": `Unmark ${name}` }, "Unmark");
  remove.addEventListener("click", () => toggleMark(mark.plate, mark.well));
  return html("li", {}, html("b", {}, name), reason, remove);
}

/** A spreadsheet shows ="=1+1" as text, and hookfit reads it as that text. */
function csvCell(text) {
  const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;
  return quoted(/^\s*[-+=@]/.test(text) ? `=${quoted(text)}` : text);
}

async function saveMarks(tray) {
  const { heading, earlier } = await dataOf(tray);
  const added = [...marks.values()].map(({ plate, well, reason }) => [
    ...plate,
    "",
    well,
    reason.trim() || "marked in the report",
  ]);
  const lines = [heading, ...earlier, ...added].map((row) => `${row.map(csvCell).join(",")}\r\n`);
  // The byte-order mark tells Excel that this is UTF-8.
  download(new Blob(["\ufeff", ...lines], { type: "text/csv" }), tray.dataset.file);
}

export function makeMarking(tray) {
  tray.addEventListener("hookfit:marked", () => {
    tray.hidden = marks.size === 0;
    tray.querySelector("ul").replaceChildren(...[...marks.values()].map(markEntry));
  });
  tray.querySelector(".save-marks").addEventListener("click", () => saveMarks(tray));
}
