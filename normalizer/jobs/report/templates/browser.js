"use strict";
// Only one page of rows is ever in the document, and corpus text goes in as text nodes alone.
const PAGE = 50;
const CONTEXT = 20;
const byId = (id) => document.getElementById(id);
const rows = JSON.parse(byId("data").textContent).map(([system, rule, outcome, place, versions]) => ({
  place,
  versions,
  facets: { system: [system], rule: [rule], outcome: [outcome], label: versions.map((v) => v[1]) },
  text: [place, ...versions.map((v) => v[2].map((s) => s[0]).join(""))].join(" ").replace(/\s+/g, " ").toLowerCase(),
}));
const form = byId("filters");
const selects = [...form.querySelectorAll("select")];
let shown = rows;
let first = 0;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function versionLine([caption, label, stretches]) {
  const text = element("span", "text");
  let wasInside = false;
  stretches.forEach(([content, inside, moved], index) => {
    if (inside !== wasInside) text.append(element("span", "bracket", inside ? "⟦" : "⟧"));
    // The context is cut to whole words.
    let part = content;
    if (index === 0 && part.length > CONTEXT) part = part.slice(-CONTEXT).replace(/^\S*\s/, "… ");
    if (index === stretches.length - 1 && part.length > CONTEXT) part = part.slice(0, CONTEXT).replace(/\s\S*$/, " …");
    text.append(element(moved ? "mark" : "span", inside && !moved ? "inside" : "", part));
    wasInside = inside;
  });
  return element("div", "version", element("span", "caption", caption), text, element("span", "tag", label || "none"));
}

function rowItem({ facets, place, versions }) {
  const details = [facets.rule[0], facets.system[0], place].filter(Boolean).map((part) => ` · ${part}`);
  const meta = element("div", "meta", element("b", "", facets.outcome[0]), ...details);
  return element("li", "", meta, ...versions.map(versionLine));
}

function showPage(start) {
  if (start < 0 || (start && start >= shown.length)) return;
  first = start;
  const last = Math.min(first + PAGE, shown.length);
  const count = (number) => number.toLocaleString("en");
  byId("rows").replaceChildren(...shown.slice(first, last).map(rowItem));
  byId("status").textContent = last ? `${count(first + 1)} to ${count(last)} of ${count(shown.length)}` : "Nothing to show";
  byId("previous").ariaDisabled = first === 0;
  byId("next").ariaDisabled = last === shown.length;
}

function applyFilters() {
  const text = form.elements.text.value.toLowerCase();
  const chosen = selects.filter((select) => select.value).map((select) => [select.name, select.value]);
  shown = rows.filter((row) => row.text.includes(text) && chosen.every(([name, value]) => row.facets[name].includes(value)));
  showPage(0);
}

for (const select of selects) {
  const values = [...new Set(rows.flatMap((row) => row.facets[select.name]))].filter(Boolean).sort();
  for (const value of values) select.append(new Option(value, value));
  select.parentElement.hidden = !values.length;
}
form.addEventListener("input", applyFilters);
form.addEventListener("submit", (event) => event.preventDefault());
byId("previous").addEventListener("click", () => showPage(first - PAGE));
byId("next").addEventListener("click", () => showPage(first + PAGE));
applyFilters();
