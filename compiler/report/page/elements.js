// Builds the page's elements. A model's names reach it only as text nodes, never as markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat()) element.append(child);
  return element;
}

function html(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fill(id, ...children) {
  const element = document.getElementById(id);
  element.replaceChildren();
  build(element, {}, children);
}

function hint(text) {
  return html("p", { class: "hint" }, text);
}

/** The attributes of something that a click or the Enter key chooses. */
function choosable(choose) {
  const onkeydown = (event) => event.key === "Enter" && choose();
  return { tabindex: 0, role: "button", onclick: choose, onkeydown };
}

function colorOf(backend) {
  return ["cpu", "qnn", "portable"].includes(backend) ? backend : "other";
}

function nameOf(step) {
  return step.source || step.op || step.backend;
}

function sum(numbers) {
  return numbers.reduce((total, each) => total + each, 0);
}

function formatBytes(bytes) {
  if (bytes < 1e3) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

function formatTime(ms) {
  return ms < 0.1 ? `${(ms * 1e3).toFixed(1)} µs` : `${ms.toFixed(2)} ms`;
}

function formatSqnr(sqnr) {
  return Number(sqnr) === Infinity ? "exact" : `${Number(sqnr).toFixed(1)} dB`;
}

function formatTensor(tensor) {
  return `${tensor.type}[${tensor.shape.join(", ")}]`;
}
