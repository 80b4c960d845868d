// A row: what it is, and a line for each version of its span.

/** The ranges in which a pattern matches within a range of a text. */
function matchesIn(text, range, pattern) {
  const found = text.slice(range.start, range.end).matchAll(pattern);
  return Array.from(found, (match) => {
    const start = range.start + match.index;
    return { start, end: start + match[0].length };
  });
}

/** The spans on a line. A side that has none shows those that overlap its range. */
function spansOnLine(version) {
  if (version.label) return [version];
  return version.layer.spans.filter((span) => overlap(span, version));
}

function bracketsAt(offset, spans) {
  const closing = spans.filter((span) => span.end === offset && span.start < offset);
  const opening = spans.filter((span) => span.start === offset);
  const signs = opening.map((span) => (span.end === offset ? "⟦⟧" : "⟦"));
  const brackets = "⟧".repeat(closing.length) + signs.join("");
  return brackets ? [element("span", "bracket", brackets)] : [];
}

function excerpt(version, other, spans, search) {
  const text = version.layer.text;
  const context = contextOf(version, other);
  const start = Math.min(context.start, ...edgesOf(spans));
  const end = Math.max(context.end, ...edgesOf(spans));
  const isComparable = version.label && other.label && other.layer.text === text;
  const compared = isComparable ? [version, other] : [];
  const searched = { spans: version.label ? version : null, context }[search?.scope];
  const matches = searched ? matchesIn(text, searched, search.pattern) : [];

  const line = element("span", "text", start > 0 ? "…\u00a0" : "");
  line.dir = "auto";
  const cuts = edgesOf([version, ...spans, ...compared, ...matches]);
  for (const [from, to] of piecesBetween(start, end, cuts)) {
    const isMatch = matches.some((match) => covers(match, from));
    const piece = element(isMatch ? "mark" : "span", "", text.slice(from, to));
    if (spans.some((span) => covers(span, from))) piece.classList.add("inside");
    if (!version.label && covers(version, from)) piece.classList.add("unmarked");
    if (isComparable && covers(version, from) !== covers(other, from)) {
      piece.classList.add("differs");
    }
    line.append(...bracketsAt(from, spans), piece);
  }
  line.append(...bracketsAt(end, spans), end < text.length ? "\u00a0…" : "");
  return line;
}

function versionLine(version, other, search) {
  const spans = spansOnLine(version);
  const labels = [...new Set(spans.map((span) => span.label))].join(", ");
  const tag = element("span", "tag", labels || "no span");
  if (labels && !version.label) tag.append(" (another span)");
  const isRelabelled = other.label && version.label.toLowerCase() !== other.label.toLowerCase();
  if (version.label && isRelabelled) tag.classList.add("differs");
  const caption = element("span", "caption", version.caption);
  return element("div", "version", caption, excerpt(version, other, spans, search), tag);
}

/** The outcome, with the systems that it holds for if they differ. */
function outcomeText(row, system) {
  if (!row.effects || system) return outcomesOf(row, system)[0];
  const systems = Object.keys(row.effects);
  const phrases = [...new Set(Object.values(row.effects))].map((outcome) => {
    const names = systems.filter((name) => row.effects[name] === outcome);
    return `${outcome} in ${names.length > 3 ? counted(names.length, "system") : names.join(", ")}`;
  });
  return phrases.join("; ");
}

function placeOf(row, search) {
  const name = row.versions[0].layer.name;
  const isNamedByFile = !name || row.place.includes(name.replace(/#\d+$/, ""));
  const text = isNamedByFile ? row.place : `${row.place} (${name})`;
  const whole = { start: 0, end: text.length };
  const matches = search?.scope === "place" ? matchesIn(text, whole, search.pattern) : [];
  const pieces = piecesBetween(0, text.length, edgesOf(matches)).map(([from, to]) => {
    const piece = text.slice(from, to);
    return matches.some((match) => covers(match, from)) ? element("mark", "", piece) : piece;
  });
  return element("span", "place", ...pieces);
}

/** The elements that describe a row in a view. */
function rowContent(row, view) {
  const search = searchOf(view);
  const meta = element("div", "meta");
  if (["doubt", "blocked", "discontinuous"].includes(row.kind)) {
    meta.append(element("b", "badge", row.kind), " ");
  }
  const outcome = outcomeText(row, view.system);
  if (outcome) meta.append(element("b", "", outcome), " · ");
  const owner = row.side === "reference" ? "reference" : row.system;
  for (const fact of [row.rule, owner].filter(Boolean)) meta.append(`${fact} · `);
  meta.append(placeOf(row, search));

  const [first, second] = row.versions;
  const isUnchanged = row.kind !== "error" && sameSpan(first, second);
  const lines = isUnchanged
    ? [versionLine({ ...first, caption: "span" }, second, search)]
    : [versionLine(first, second, search), versionLine(second, first, search)];
  if (row.note) lines.push(element("div", "reason", row.note));
  return [meta, ...lines];
}
