// One request at a time, so a slow page asks for less and nothing queues up on the box.

import { json } from "./http.js";

const PERIOD_MS = 500;
const TIMEOUT_MS = 2000;

// `path` gives what to ask for, or nothing while that is not on screen.
export async function poll(path, onAnswer, onError = () => {}) {
  for (;;) {
    const wanted = !document.hidden && path();
    if (wanted) await json("GET", wanted, { timeoutMs: TIMEOUT_MS }).then(onAnswer).catch(onError);
    await new Promise((resolve) => setTimeout(resolve, PERIOD_MS));
  }
}
