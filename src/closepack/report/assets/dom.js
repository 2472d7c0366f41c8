// Helpers for the other scripts, which the page joins into one module. Text is only ever set as text.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null && value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const dataIn = (node) => JSON.parse(node.querySelector("script").textContent);
const records = ({ keys, rows }) => rows.map((row) => Object.fromEntries(keys.map((key, i) => [key, row[i]])));

// Plots, tables and viewers follow one another through this event alone.
const pick = (id) => document.dispatchEvent(new CustomEvent("pick", { detail: id }));

// Pick a row from elsewhere on the page, and bring it into view.
function goTo(id) {
  document.dispatchEvent(new CustomEvent("go", { detail: id }));
}

function whenPicked(rows, show) {
  const byId = new Map(rows.map((row) => [row.id, row]));
  document.addEventListener("pick", ({ detail }) => byId.has(detail) && show(byId.get(detail)));
}

const menu = (label, titles, change) =>
  html("label", {}, `${label} `, html("select", { change: ({ target }) => change(target.selectedIndex) }, ...titles.map((title) => html("option", {}, title))));

const save = (href, download) => html("a", { href, download }).click();
const saveButton = (label, click) => html("button", { class: "save", click }, label);

// Plots and 3D views are slow to set up, so those further down wait until they are in sight, or printed.
function whenSeen(node, setUp) {
  const sight = new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && start());
  function start() {
    sight.disconnect();
    removeEventListener("beforeprint", start);
    setUp();
  }
  sight.observe(node);
  addEventListener("beforeprint", start);
}
