// The camera's live view, with gauges for exposure, clipping and focus.

import { el, fill, quiet } from "./dom.js";
import { UNAUTHORIZED } from "./http.js";
import { poll } from "./poll.js";
import { sentence } from "./words.js";

const OLD_S = 2; // Several polls: this is no longer what lies under the camera.
const WAITING = "No frame yet. A camera that is wired to a sensor takes one only when that fires.";

const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;

function gauge(name, text, isGood, value) {
  const reading = el("b", { className: isGood ? "" : "warn" }, text);
  return el("div", {}, el("small", {}, name), reading, value != null && el("meter", { value }));
}

// Returns a function that names the frame on screen.
export function viewfinder(place) {
  let frame = null;
  let sharpest = Number.MIN_VALUE;

  function show({ view }) {
    frame = view?.frame;
    if (!view) return fill(place, [], WAITING);
    sharpest = Math.max(sharpest, view.sharpness);
    const focus = view.sharpness / sharpest;
    fill(place, [
      el("img", { src: view.picture, alt: "The camera's view", decoding: "sync" }),
      el(
        "div",
        { className: "gauges" },
        gauge("Highlights", `${percent(view.peak)}, ${view.exposure}`, view.exposure === "good", view.peak),
        gauge("Clipped (striped)", percent(view.clipped, 1), !view.clipped),
        gauge("Focus", `${percent(focus)} of best`, true, focus),
      ),
      view.age_s > OLD_S
        ? el("p", { className: "warn" }, `This frame is ${view.age_s.toFixed(0)} s old.`)
        : quiet(`Live, ${view.size.join(" × ")} pixels.`),
    ]);
  }

  function showProblem(error) {
    frame = null;
    fill(place, [], error.status === UNAUTHORIZED ? "Log in to see the camera." : sentence(error.message));
  }

  place.className = "viewfinder";
  poll(() => place.offsetParent && "camera", show, showProblem);
  return () => {
    if (!frame) throw new Error("the camera shows no frame");
    return frame;
  };
}
