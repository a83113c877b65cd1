// Building elements and spelling numbers. Text enters the page only as text nodes and attribute
// values, never as markup, so nothing that a model wrote can run.
"use strict";

// Attributes named on... are listeners and `style` is an object. Null and false are left out.
function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach((p) => node.style.setProperty(...p));
    else node.setAttribute(name, value);
  }
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) node.append(child);
  }
  return node;
}

// el("td.number", {title: "..."}, "0.5")
function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = build(document.createElement(tag), attributes, children);
  node.classList.add(...classes);
  return node;
}

function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function card(title, caption, ...children) {
  return el("section.card", {}, el("h2", {}, title), el("p.caption", {}, caption), children);
}

function table(selector, headings, rows) {
  return el(selector, {}, el("thead", {}, el("tr", {}, headings)), el("tbody", {}, rows));
}

// A wide table scrolls within its card, by keyboard too.
function scroller(label, content) {
  return el("div.scroller", { tabindex: 0, role: "region", "aria-label": label }, content);
}

// `onchange` takes the position of the text that was chosen.
function choice(label, texts, onchange, selected = 0) {
  const attributes = { name: label, onchange: () => onchange(select.selectedIndex) };
  const select = el("select", attributes, texts.map((text) => el("option", {}, text)));
  select.selectedIndex = selected;
  return el("label.field", {}, el("span", {}, label), select);
}

// A choice, above what `render` makes of its position.
function switcher(label, texts, render) {
  const holder = el("div", {}, render(0));
  return [el("div.controls", {}, choice(label, texts, (i) => fill(holder, render(i)))), holder];
}

// The style that gives a mark one of the theme's colours, such as "--win".
const tinted = (colour) => ({ "--colour": `var(${colour})` });
const swatch = (text, colour) => el("span.key", { style: tinted(colour) }, text);

function formatScore(value) {
  if (value == null) return "–";
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-4)) return value.toExponential(2);
  return value.toFixed(size >= 10 ? 2 : 3).replace("-", "−");
}

const formatSigned = (value) => (value > 0 ? "+" : "") + formatScore(value);
const formatCount = (count) => count.toLocaleString("en-US");
const formatInterval = (ci) => (ci ? `${formatScore(ci[0])} to ${formatScore(ci[1])}` : "–");
const formatTick = (value) => String(Number(value.toPrecision(4)));
const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
const spaced = (name) => name.replaceAll("_", " ");
const percent = (fraction) => `${(100 * fraction).toFixed(2)}%`;
const distinct = (values) => [...new Set(values)];
const sum = (values) => values.reduce((total, value) => total + value, 0);

// `columns` are {title, cell(row), key(row), kind, descending}. Those with a key can be sorted,
// and the rows arrive in the order of the first.
function sortableTable(label, columns, rows) {
  const cells = (row) => columns.map(({ kind, cell }) => el("td", { class: kind }, cell(row)));
  const lines = (shown) => shown.map((row) => el("tr", {}, cells(row)));
  const sortBy = (column, heading) => {
    const now = heading.getAttribute("aria-sort");
    const descending = now ? now === "ascending" : Boolean(column.descending);
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const sorted = [...rows].sort((a, b) => compareKeys(column.key(a), column.key(b), descending));
    fill(whole.tBodies[0], lines(sorted));
  };
  const headings = columns.map((column) => {
    const heading = el("th", { scope: "col", class: column.kind });
    const onclick = () => sortBy(column, heading);
    return fill(heading, column.key ? el("button", { onclick }, column.title) : column.title);
  });
  headings[0].setAttribute("aria-sort", "ascending");
  const whole = table("table.data", headings, lines(rows));
  return scroller(label, whole);
}

// Undefined keys come last either way.
function compareKeys(a, b, descending) {
  if (a == null || b == null) return (a == null) - (b == null);
  const order = typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b;
  return descending ? -order : order;
}
