// Drawing reference patches, named regions and ignored areas on the first golden.

import { $, el, field, fill, numberOrNull } from "./dom.js";

const MIN_DRAG_PX = 8; // On the screen; less is a tap.
const KINDS = { region: "Region", reference: "Reference patch", ignore: "Ignored area" };
const canvas = $("#canvas");
let areas = [];
let frameSize = null;
let start = null;

export function drawOn(golden) {
  if (String(golden.size) !== String(frameSize)) clearAreas();
  frameSize = golden.size;
  $("#canvas img").src = `api/goldens/${golden.name}`;
}

export function clearAreas() {
  areas = [];
  showList();
}

export const areasOf = (kind) => areas.filter((area) => area.kind === kind);

function outline({ kind, name, box }) {
  const [left, top, width, height] = box.map((value, i) => `${(100 * value) / frameSize[i % 2]}%`);
  return el("div", { className: `area area-${kind}`, style: { left, top, width, height } }, el("span", {}, name));
}

function showOutlines(...unfinished) {
  fill($("#canvas > div"), [...areas, ...unfinished].map(outline));
}

function row(area) {
  const rename = ({ target }) => {
    area.name = target.value;
    showOutlines();
  };
  const limit = ({ target }) => (area.tolerance = numberOrNull(target));
  const remove = () => {
    areas = areas.filter((other) => other !== area);
    showList();
  };
  const fields = [
    field("Name", { value: area.name, required: true, maxLength: 80, oninput: rename }),
    field("Its tolerance", { type: "number", step: "any", value: area.tolerance, placeholder: "the job's", oninput: limit }),
  ];
  const content = area.kind === "region" ? fields : [el("b", {}, area.name)];
  return el("div", { className: "row" }, ...content, el("button", { type: "button", onclick: remove }, "Remove"));
}

function showList() {
  showOutlines();
  fill($("#areas"), areas.map(row), "No areas: each colour of the product is found and judged.");
}

function inFrame({ clientX, clientY }) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const shares = [(clientX - left) / width, (clientY - top) / height];
  return shares.map((share, i) => Math.round(frameSize[i] * Math.min(1, Math.max(0, share))));
}

function dragged(event) {
  const [from, to] = [start, inFrame(event)];
  const box = [...from.map((v, i) => Math.min(v, to[i])), ...from.map((v, i) => Math.abs(v - to[i]))];
  const kind = $("#tools :checked").value;
  let number = 1;
  while (areas.some((area) => area.name === `${KINDS[kind]} ${number}`)) number += 1;
  return { kind, box, name: `${KINDS[kind]} ${number}`, tolerance: null };
}

canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  start = inFrame(event);
};
canvas.onpointermove = (event) => {
  if (start) showOutlines(dragged(event));
};
canvas.onpointerup = (event) => {
  const area = start && dragged(event);
  const least = (MIN_DRAG_PX * frameSize[0]) / canvas.clientWidth;
  if (area && Math.min(...area.box.slice(2)) >= least) areas.push(area);
  start = null;
  showList();
};
canvas.onpointercancel = () => {
  start = null;
  showOutlines();
};
