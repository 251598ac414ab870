// Teaching a job: aim, capture, draw, set limits, try.

import { areasOf, clearAreas, drawOn } from "./areas.js";
import { $, el, fill, numberOrNull } from "./dom.js";
import { review } from "./draft.js";
import { chooseJob } from "./jobs.js";
import { action } from "./messages.js";
import { call } from "./session.js";
import { viewfinder } from "./viewfinder.js";

const frameOnScreen = viewfinder($("#teach-camera"));
const form = $("#lesson");
const inputs = form.elements;
let goldens = [];

function showGoldens(answer) {
  goldens = answer.goldens;
  const figures = goldens.map(({ name }, index) => {
    const remove = action(async () => showGoldens(await call("DELETE", `goldens/${name}`)));
    const picture = el("img", { src: `api/goldens/${name}`, alt: `Golden ${index + 1}` });
    return el("figure", {}, picture, el("button", { onclick: remove }, `Remove ${index + 1}`));
  });
  fill($("#goldens"), figures, "None yet.");
  $("#to-areas").disabled = !goldens.length;
}

function showStep(isAiming) {
  $("#aim").hidden = !isAiming;
  form.hidden = isAiming;
}

function lesson() {
  const boxes = (kind) => areasOf(kind).map((area) => area.box);
  return {
    goldens: goldens.map((golden) => golden.name),
    limits: {
      tolerance: inputs.tolerance.valueAsNumber,
      warning: numberOrNull(inputs.warning),
      formula: inputs.formula.value,
      ignore: boxes("ignore"),
    },
    references: boxes("reference"),
    regions: areasOf("region").map(({ name, box, tolerance }) => ({ name, box, tolerance })),
    background: inputs.background.value,
    fixed_light: inputs.fixed_light.checked,
    linear: JSON.parse(inputs.linear.value),
  };
}

$("#capture").onclick = action(async () => showGoldens(await call("POST", "goldens", { frame: frameOnScreen() })));
$("#to-aim").onclick = () => showStep(true);
$("#to-areas").onclick = () => {
  drawOn(goldens[0]);
  showStep(false);
};
form.onsubmit = action(async () => {
  review(await call("POST", `jobs/${inputs.job.valueAsNumber}/teach`, lesson()), ({ job }) => {
    form.reset();
    clearAreas();
    chooseJob(job);
    location.hash = "jobs";
  });
});

export async function enterTeach() {
  showStep(true);
  showGoldens({ goldens: [] });
  showGoldens(await call("GET", "goldens"));
  const { jobs, in_force } = await call("GET", "jobs");
  inputs.job.value ||= jobs.includes(in_force) ? Math.max(...jobs) + 1 : in_force;
}
