// Making elements. Corpus text goes into the page as text nodes and attribute values alone.

const byId = (id) => document.getElementById(id);
const formatted = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${formatted(number)} ${noun}${number === 1 ? "" : "s"}`;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** A button whose click runs the row's action of that name. */
function actionButton(action, caption) {
  const button = element("button", action, caption);
  button.type = "button";
  button.dataset.action = action;
  return button;
}

/** The pieces, as [start, end], into which some offsets cut a range. */
function piecesBetween(start, end, offsets) {
  const inside = offsets.filter((offset) => offset > start && offset < end);
  const cuts = [...new Set([start, end, ...inside])].sort((one, other) => one - other);
  return cuts.slice(1).map((cut, index) => [cuts[index], cut]);
}

const edgesOf = (ranges) => ranges.flatMap((range) => [range.start, range.end]);
const covers = (range, offset) => range.start <= offset && offset < range.end;
const overlap = (one, other) => one.start < other.end && other.start < one.end;
const sameSpan = (one, other) =>
  one.start === other.start && one.end === other.end && one.label === other.label;

/** The offset, or the one before it if it would cut a surrogate pair. */
function atCharacter(text, offset) {
  return /[\udc00-\udfff]/.test(text.charAt(offset)) ? offset - 1 : offset;
}
