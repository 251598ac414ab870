// Building the page. Strings only ever become text nodes, so what users typed stays text.

export const $ = (selector) => document.querySelector(selector);

export function el(tag, { style, ...properties } = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  Object.assign(element.style, style);
  element.append(...children.filter(Boolean));
  return element;
}

export const quiet = (text) => el("p", { className: "quiet" }, text);

export function fill(element, children, whenEmpty) {
  element.replaceChildren(...(children.length || !whenEmpty ? children : [quiet(whenEmpty)]));
}

export function field(label, properties) {
  return el("label", {}, label, el("input", properties));
}

export const numberOrNull = (input) => (input.value === "" ? null : input.valueAsNumber);
