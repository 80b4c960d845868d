// Which rows a view shows. A view is the address's fragment, as an object of strings.

const CONTEXT_LENGTH = 24;

/** A row's outcomes. Those of a change to the reference depend on the system. */
function outcomesOf(row, system) {
  if (!row.effects) return [row.outcome];
  return system ? [row.effects[system] ?? row.outcome] : Object.values(row.effects);
}

/** For each filter, the values that a row has. */
const FACETS = {
  kind: (row) => [row.kind],
  side: (row) => [row.side],
  system: (row) => [row.system, ...Object.keys(row.effects ?? {})],
  rule: (row) => row.rule.split(", "),
  label: (row) => row.versions.map((version) => version.label),
  outcome: (row, view) => outcomesOf(row, view.system),
  decision: (row) => [row.decision ?? "undecided"],
};

function passesFacet(row, name, view) {
  const concernsEverySystem = name === "system" && row.side === "reference";
  return concernsEverySystem || FACETS[name](row, view).includes(view[name]);
}

/** The range that a row's line shows: a version's span, with some whole words on each side. */
function contextOf(version, other) {
  const text = version.layer.text;
  const ranges = other.layer.passage === version.layer.passage ? [version, other] : [version];
  const first = Math.min(...edgesOf(ranges));
  const last = Math.max(...edgesOf(ranges));
  let start = atCharacter(text, Math.max(first - CONTEXT_LENGTH, 0));
  let end = atCharacter(text, Math.min(last + CONTEXT_LENGTH, text.length));
  if (start > 0) start += text.slice(start, first).search(/\s/) + 1;
  if (end < text.length) end -= /\s\S*$/.exec(text.slice(last, end))?.[0].length ?? 0;
  return { start, end };
}

/** For each scope of a search, the strings of a row that it reads. */
const SCOPES = {
  spans: (row) => row.versions.filter((version) => version.label).map(mentionOf),
  context: (row) =>
    row.versions.map((version, index) => {
      const { start, end } = contextOf(version, row.versions[1 - index]);
      return version.layer.text.slice(start, end);
    }),
  place: (row) => [row.place, row.versions[0].layer.name ?? ""],
};

/** A view's search, which ignores case and the kind of whitespace; or null. */
function searchOf(view) {
  const query = view.text?.trim();
  if (!query) return null;
  const literal = query.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const pattern = new RegExp(literal.replace(/\s+/g, "\\s+"), "giu");
  return { pattern, scope: Object.hasOwn(SCOPES, view.scope) ? view.scope : "spans" };
}

function rowsIn(view, rows) {
  const facets = Object.keys(FACETS).filter((name) => view[name]);
  const passing = rows.filter((row) => facets.every((name) => passesFacet(row, name, view)));
  const search = searchOf(view);
  if (!search) return passing;
  const matches = (string) => string.search(search.pattern) >= 0;
  return passing.filter((row) => SCOPES[search.scope](row).some(matches));
}

/** Give each empty menu its values, and hide those that offer no choice. */
function fillMenus(form, rows) {
  for (const menu of form.querySelectorAll("select[data-filled]")) {
    const values = new Set();
    for (const row of rows) {
      for (const value of FACETS[menu.name](row, {})) values.add(value);
    }
    values.delete("");
    const sorted = [...values].sort(new Intl.Collator("en", { numeric: true }).compare);
    for (const value of sorted) menu.append(new Option(value, value));
    menu.parentElement.hidden = values.size < 2;
  }
}
