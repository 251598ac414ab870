// Telling and asking the user.

import { $ } from "./dom.js";
import { UNAUTHORIZED } from "./http.js";
import { sentence } from "./words.js";

function show(text, isQuestion) {
  const dialog = $("#message");
  $("#message p").textContent = sentence(text).replace(/\?\.$/, "?");
  $("#message button").hidden = !isQuestion;
  dialog.returnValue = "";
  if (!dialog.open) dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

export const tell = (text) => show(text, false);
export const ask = (text) => show(text, true);

export function tellError(error) {
  if (error.status !== UNAUTHORIZED) tell(error.message); // Else the login was just cancelled.
}

// A handler for a button or a form. A second tap does nothing, and an error is shown.
export function action(work) {
  return async (event) => {
    event.preventDefault();
    const button = event.submitter ?? event.currentTarget;
    button.disabled = true;
    button.setAttribute("aria-busy", "true");
    try {
      await work();
    } catch (error) {
      tellError(error);
    } finally {
      button.disabled = false;
      button.removeAttribute("aria-busy");
    }
  };
}
