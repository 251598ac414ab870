// Codes and times, as people read them.

export const SIGNS = { pass: "✓", reject: "✕", not_inspected: "?" };

export const spaced = (code) => code.replaceAll("_", " ");

export function sentence(text) {
  return text ? text[0].toUpperCase() + text.slice(1) + (text.endsWith(".") ? "" : ".") : "";
}

export function when(seconds) {
  const date = new Date(1000 * seconds);
  const isToday = date.toDateString() === new Date().toDateString();
  return isToday ? date.toLocaleTimeString() : date.toLocaleString();
}
