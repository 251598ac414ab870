// Lines against their limits.

import { el } from "./dom.js";

const HEADROOM = 1.15; // Above the highest line or limit.

function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

// A gap in the values is a gap in the line.
function trace(values, height) {
  const step = 100 / Math.max(1, values.length - 1);
  const point = (value, i) => `${values[i - 1] == null ? "M" : "L"}${i * step} ${height(value)}h0`;
  return values.map((value, i) => (value == null ? "" : point(value, i))).join("");
}

// Each line is { values, colour }. The scale starts at 0, and always shows the limits.
export function chart(caption, lines, limits, unit, ceiling = Infinity) {
  const highest = Math.max(...limits, ...lines.flatMap((line) => line.values));
  const top = Math.min(HEADROOM * highest, ceiling);
  const height = (value) => 100 * Math.max(0, 1 - value / top);
  const drawing = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" });
  const labels = limits.map((limit) => {
    drawing.append(svg("path", { d: `M0 ${height(limit)}H100`, stroke: "#ff8c85", "stroke-dasharray": "6 5" }));
    return el("span", { className: "bad", style: { top: `${height(limit)}%` } }, `limit ${limit}${unit}`);
  });
  for (const { values, colour } of lines) {
    const d = trace(values, height);
    // The pale edge keeps a dark ink's line visible.
    drawing.append(svg("path", { d, stroke: "#fff6", "stroke-width": 3.5 }));
    drawing.append(svg("path", { d, stroke: colour, "stroke-width": 2 }));
  }
  const plot = el("div", { className: "plot" }, drawing, ...labels);
  return el("figure", {}, el("figcaption", {}, ...caption), plot);
}
