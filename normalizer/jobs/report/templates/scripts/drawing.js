// A whole document, with its annotations drawn over the text. Each span has brackets and a lane
// of its own above or below the line, so that nested and crossing ones can be told apart.

const BLOCK_LENGTH = 3000; // a long text is drawn block by block, as it comes into view
const LANES = 3;
const LANE_PIXELS = 3;

/** The spans of one or two layers, each with an owner: "first", "second" or "both". */
function ownedSpans(layers) {
  const keyOf = (span) => `${span.start} ${span.end} ${span.label.toLowerCase()}`;
  const unmatched = new Map();
  const spans = [];
  for (const { layer, owner } of layers) {
    for (const span of layer.spans) {
      const key = keyOf(span);
      const twin = owner === "second" && unmatched.get(key)?.pop();
      if (twin) {
        twin.owner = "both";
        continue;
      }
      const owned = { ...span, owner };
      spans.push(owned);
      if (owner === "first") unmatched.set(key, [...(unmatched.get(key) ?? []), owned]);
    }
  }
  return spans.sort((one, other) => one.start - other.start || other.end - one.end);
}

/** Give each of some sorted spans the first lane that is free on its side of the line. */
function assignLanes(spans) {
  const busyUntil = { top: [], bottom: [] };
  for (const span of spans) {
    span.edge = span.owner === "first" ? "top" : "bottom";
    const lanes = busyUntil[span.edge];
    const free = lanes.findIndex((end) => end <= span.start);
    span.lane = free < 0 ? lanes.length : free;
    lanes[span.lane] = span.end;
  }
}

function stroke(span) {
  const distance = (span.lane % LANES) * LANE_PIXELS;
  return `var(--${span.owner}-stroke) left 0 ${span.edge} ${distance}px / 100% 2px no-repeat`;
}

/** The bracket at one end of a span. It is drawn by CSS, so copying and finding pass it over. */
function edgeSign(span, side) {
  const sign = element("i", `${side} ${span.owner}`);
  if (side === "closes") sign.dataset.label = span.label;
  return sign;
}

function drawBlock(block, range, text, allSpans, focus) {
  const spans = allSpans.filter((span) => span.start <= range.end && span.end >= range.start);
  const content = document.createDocumentFragment();
  const signs = (side, test) => spans.filter(test).map((span) => edgeSign(span, side));
  for (const [from, to] of piecesBetween(range.start, range.end, edgesOf([...spans, ...focus]))) {
    const piece = element("span", "piece", text.slice(from, to));
    const strokes = spans.filter((span) => covers(span, from)).map(stroke);
    if (focus.some((own) => covers(own, from))) {
      piece.classList.add("focus");
      strokes.push("var(--focus)");
    }
    if (focus.some((own) => own.start === from)) piece.classList.add("target");
    piece.style.background = strokes.join(",");
    content.append(
      ...signs("opens", (span) => span.start === from),
      ...signs("closes", (span) => span.start === from && span.end === from),
      piece,
      ...signs("closes", (span) => span.end === to && span.start < to).reverse(),
    );
  }
  block.replaceChildren(content);
}

/** Ranges that divide a text, where possible after a line or a word. */
function blockRanges(text) {
  const ranges = [];
  for (let start = 0; start < text.length; start = ranges.at(-1).end) {
    const least = atCharacter(text, Math.min(start + BLOCK_LENGTH, text.length));
    const ahead = text.slice(least, least + BLOCK_LENGTH);
    const gap = ahead.includes("\n") ? ahead.indexOf("\n") : ahead.indexOf(" ");
    ranges.push({ start, end: least + gap + 1 });
  }
  return ranges;
}

/** An element that shows some layers of one text, with the ranges in `focus` lit. */
function documentPane(layers, focus) {
  const text = layers[0].layer.text;
  const spans = ownedSpans(layers);
  assignLanes(spans);
  const pane = element("div", "pane");
  pane.tabIndex = 0;

  const ranges = new Map();
  const watcher = new IntersectionObserver(drawVisible, { root: pane, rootMargin: "100% 0px" });
  function drawVisible(entries) {
    for (const entry of entries) if (entry.isIntersecting) draw(entry.target);
  }
  function draw(block) {
    watcher.unobserve(block);
    drawBlock(block, ranges.get(block), text, spans, focus);
  }

  for (const range of blockRanges(text)) {
    const block = element("div", "block", text.slice(range.start, range.end));
    block.dir = "auto";
    ranges.set(block, range);
    pane.append(block);
    const around = { start: range.start - BLOCK_LENGTH, end: range.end + BLOCK_LENGTH };
    if (focus.some((own) => overlap(own, around))) {
      block.classList.add("near");
      draw(block);
    } else {
      watcher.observe(block);
    }
  }
  return pane;
}

/** Fill the dialog with a row's document: one pane, or one for each side if their texts differ. */
function showDocument(row) {
  const [first, second] = row.versions;
  const layers = [
    { layer: first.layer, owner: "first" },
    { layer: second.layer, owner: "second" },
  ];
  const isOneText = first.layer.passage === second.layer.passage;
  const panes = isOneText
    ? [documentPane(layers, row.versions)]
    : layers.map((own, index) => documentPane([own], [row.versions[index]]));
  byId("document-name").textContent = first.layer.name;
  byId("first-name").textContent = isOneText ? `${first.caption} only` : first.caption;
  byId("second-name").textContent = isOneText ? `${second.caption} only` : second.caption;
  byId("both-name").hidden = !isOneText;
  byId("panes").replaceChildren(...panes);
  for (const pane of panes) {
    const target = pane.querySelector(".target") ?? pane.lastElementChild;
    target?.scrollIntoView({ block: "center" });
  }
  panes[0].focus({ preventScroll: true });
}
