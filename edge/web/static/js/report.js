// Downloading a report.

import { $, el } from "./dom.js";
import { action } from "./messages.js";
import { requestAsUser } from "./session.js";

const SHIFT_MS = 8 * 3600 * 1000;
const form = $("#report-form");
let url = "";

form.onsubmit = action(async () => {
  const query = new URLSearchParams(new FormData(form));
  query.set("zone", Intl.DateTimeFormat().resolvedOptions().timeZone);
  const response = await requestAsUser("GET", `report?${query}`);
  const download = response.headers.get("Content-Disposition").split('"')[1];
  URL.revokeObjectURL(url);
  url = URL.createObjectURL(await response.blob());
  el("a", { href: url, download }).click();
});

export async function enterReport() {
  const start = new Date(Date.now() - SHIFT_MS);
  const local = new Date(start - 60_000 * start.getTimezoneOffset());
  form.elements.since.value = local.toISOString().slice(0, 16);
}
