// Requests to the box.

export class Refused extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const UNAUTHORIZED = 401;

export async function request(method, path, { body, timeoutMs } = {}) {
  const abort = new AbortController();
  if (timeoutMs) setTimeout(() => abort.abort(), timeoutMs);
  const response = await fetch(`api/${path}`, {
    method,
    headers: { "X-Inkwatch": "1", "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
    signal: abort.signal,
  }).catch(() => {
    throw new Refused(0, "the box does not answer");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Refused(response.status, error ?? `the box answered ${response.status}`);
}

export const json = async (...call) => (await request(...call)).json();
