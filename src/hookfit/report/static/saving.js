// Saves any figure of the page for a slide, as SVG or PNG.

import { download, on, svg } from "./dom.js";

const PNG_WIDTH = 1680;
const MARGIN = 8;
const LOOKS = [
  ...["fill", "opacity", "font-size", "font-weight"],
  ...["stroke", "stroke-width", "stroke-linecap", "stroke-linejoin"],
];

/** A drawing with its title and key, and with the page's styles written into it. */
function standingAlone(drawing) {
  drawing.classList.add("saving");
  const { x, y, width, height } = drawing.getBBox();
  const copy = drawing.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  for (const [index, part] of drawing.querySelectorAll("*").entries()) {
    const style = getComputedStyle(part);
    for (const name of LOOKS) copies[index].setAttribute(name, style.getPropertyValue(name));
  }
  drawing.classList.remove("saving");
  for (const link of copy.querySelectorAll("a")) link.replaceWith(link.lastElementChild);
  const size = { width: width + 2 * MARGIN, height: height + 2 * MARGIN };
  const area = { x: x - MARGIN, y: y - MARGIN, ...size };
  const viewBox = Object.values(area).join(" ");
  const attributes = { viewBox, ...size, "font-family": "Arial, sans-serif" };
  const whole = svg("svg", attributes, svg("rect", { ...area, fill: "#fff" }), ...copy.children);
  return new XMLSerializer().serializeToString(whole);
}

async function asPng(text) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(PNG_WIDTH, (PNG_WIDTH * image.height) / image.width);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

export function saveFigures() {
  on("click", ".save button", async (button) => {
    const picture = button.closest(".slide").querySelector("img, svg");
    const text = picture.matches("img")
      ? decodeURIComponent(picture.src.replace(/^[^,]*,/, ""))
      : standingAlone(picture);
    const isPng = button.value === "png";
    const blob = isPng ? await asPng(text) : new Blob([text], { type: "image/svg+xml" });
    download(blob, `${button.parentElement.dataset.stem}.${button.value}`);
  });
}
