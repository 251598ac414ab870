// Logging in when the box asks for it, and going on with what was being done.

import { $ } from "./dom.js";
import { UNAUTHORIZED, json, request } from "./http.js";
import { action } from "./messages.js";
import { sentence } from "./words.js";

const dialog = $("#login");
const form = $("#login form");
const NO_ACCOUNTS = "Nobody may log in yet. On the box, run: inkwatch user NAME --config station.toml";
let user = null;

export function showUser(name) {
  user = name;
  $("#account").textContent = name ? `Log out ${name}` : "Log in";
}

export function logIn() {
  if (!dialog.open) {
    form.reset();
    $("#login-note").textContent = "";
    dialog.returnValue = "";
    dialog.showModal();
    json("GET", "session").then((session) => {
      if (!session.has_accounts) $("#login-note").textContent = NO_ACCOUNTS;
    }, showProblem);
  }
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "in"), { once: true });
  });
}

export async function requestAsUser(method, path, body) {
  try {
    return await request(method, path, { body });
  } catch (error) {
    if (error.status === UNAUTHORIZED && (await logIn())) return request(method, path, { body });
    throw error;
  }
}

export const call = async (...asked) => (await requestAsUser(...asked)).json();

function showProblem(error) {
  $("#login-note").textContent = sentence(error.message);
}

form.onsubmit = action(async () => {
  const body = Object.fromEntries(new FormData(form));
  form.elements.password.value = "";
  await request("POST", "session", { body }).then(() => {
    showUser(body.name);
    dialog.close("in");
  }, showProblem);
});
$("#login-cancel").onclick = () => dialog.close();
$("#account").onclick = action(async () => {
  if (!user) return logIn();
  await request("DELETE", "session");
  showUser(null);
  location.hash = "live";
});
