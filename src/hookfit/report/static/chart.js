// Draws several compounds' fitted curves on one pair of axes.

import { svg } from "./dom.js";

const FRAME = { left: 58, right: 548, top: 8, bottom: 272, width: 560, height: 312 };
const KEY_LINE = 18;
const MOST_BANDS = 6;

const scale = (low, high, start, end) => (value) =>
  Number((start + ((value - low) * (end - start)) / (high - low)).toFixed(1));

/** Round responses that span the whole scale and every curve. */
function responseTicks(curves, fullScale) {
  const values = [0, fullScale, ...curves.flatMap(({ median }) => median)];
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const decade = 10 ** Math.floor(Math.log10((high - low) / 6));
  const step = decade * [1, 2, 5, 10].find((digit) => (high - low) / (digit * decade) <= 7);
  const first = Math.ceil(low / step);
  const count = Math.floor(high / step) - first + 1;
  const margin = 0.07 * (high - low);
  const ticks = Array.from({ length: count }, (_, index) => (first + index) * step);
  return { low: low - margin, high: high + margin, ticks };
}

function axes(x, y, responses, { ticks, responseLabel }) {
  const { left, right, top, bottom } = FRAME;
  const centred = (attributes, text) =>
    svg("text", { "text-anchor": "middle", ...attributes }, text);
  return [
    ...responses.flatMap((tick) => [
      svg("path", { class: tick ? "grid" : "zero", d: `M${left},${y(tick)}H${right}` }),
      svg(
        "text",
        { x: left - 6, y: y(tick) + 4, "text-anchor": "end" },
        `${tick}`.replace("-", "−"),
      ),
    ]),
    svg("path", { class: "zero", d: `M${left},${bottom}H${right}` }),
    ...ticks.flatMap(([dose, label]) => [
      svg("path", { class: "zero", d: `M${x(dose)},${bottom}v5` }),
      centred({ x: x(dose), y: bottom + 18 }, label),
    ]),
    centred({ x: (left + right) / 2, y: bottom + 36 }, "Concentration"),
    centred({ transform: `translate(13 ${(top + bottom) / 2}) rotate(-90)` }, responseLabel),
  ];
}

/** The key that a saved figure has beneath it; on the page it is a list beside the chart. */
function slideKey(compounds) {
  const lines = compounds.flatMap(({ name, figures, colour }, index) => {
    const y = FRAME.height + KEY_LINE * (index + 1);
    return [
      svg("path", { class: "median", stroke: colour, d: `M${FRAME.left},${y - 4}h18` }),
      svg("text", { x: FRAME.left + 26, y }, `${name}: ${figures}`),
    ];
  });
  return svg("g", { class: "on-slide" }, ...lines);
}

export function chart(compounds, frame) {
  const curves = compounds.flatMap(({ curves, colour }) => curves.map((c) => ({ ...c, colour })));
  const { low, high, ticks } = responseTicks(curves, frame.fullScale);
  const x = scale(...frame.doses, FRAME.left, FRAME.right);
  const y = scale(low, high, FRAME.bottom, FRAME.top);
  const points = ([first, last], values) =>
    values.map((value, index) => {
      const dose = first + ((last - first) * index) / (values.length - 1);
      return `${x(dose)},${y(Math.min(Math.max(value, low), high))}`;
    });
  const bands = curves.map(({ doses, low, high, colour }) => {
    const outline = [...points(doses, low), ...points(doses, high).reverse()];
    return svg("path", { class: "band", fill: colour, d: `M${outline.join(" ")}` });
  });
  const medians = curves.map(({ doses, median, colour }) =>
    svg("path", { class: "median", stroke: colour, d: `M${points(doses, median).join(" ")}` }),
  );
  return svg(
    "svg",
    {
      class: "curve",
      viewBox: `0 0 ${FRAME.width} ${FRAME.height}`,
      role: "img",
      "aria-label": `Fitted curves of ${compounds.map(({ name }) => name).join(", ")}`,
    },
    ...axes(x, y, ticks, frame),
    ...(bands.length <= MOST_BANDS ? bands : []),
    ...medians,
    slideKey(compounds),
  );
}
