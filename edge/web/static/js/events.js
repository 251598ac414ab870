// What the journal says that people did.

import { el, fill } from "./dom.js";
import { poll } from "./poll.js";
import { sentence, when } from "./words.js";

const SHOWN = 6;

export function followEvents(place, kind) {
  poll(() => place.offsetParent && `events?kind=${kind}`, ({ events }) => show(place, events));
}

function show(place, events) {
  const rows = events.filter((event) => event.who).slice(0, SHOWN).map((event) => {
    const source = el("div", { className: "quiet" }, `${when(event.time)} · ${event.who}`);
    return el("div", { className: "entry" }, el("div", {}, source, sentence(event.message)));
  });
  fill(place, rows, "None in the last 30 days.");
}
