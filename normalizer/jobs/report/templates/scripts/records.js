// The lines of a decisions file.

const VERDICTS = ["accept", "refuse"];
const UNSAFE_IN_LINE = /[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

function utf8Length(codePoint) {
  if (codePoint < 0x80) return 1;
  if (codePoint < 0x800) return 2;
  return codePoint < 0x10000 ? 3 : 4;
}

/** As many of some characters as fit into a number of bytes of UTF-8. */
function fitting(characters, bytes) {
  let left = bytes;
  return characters.filter((character) => {
    left -= utf8Length(character.codePointAt(0));
    return left >= 0;
  });
}

/** A mention as a log has it, from what proposals.py kept of it. */
function wholeMention(mention, passage, contextBytes) {
  if ("text" in mention) return mention;
  const slice = (start, end) => passage.string.slice(passage.offset(start), passage.offset(end));
  const before = [...slice(Math.max(mention.start - contextBytes, 0), mention.start)];
  const after = [...slice(mention.end, mention.end + contextBytes)];
  return {
    ...mention,
    text: slice(mention.start, mention.end),
    left: fitting(before.reverse(), contextBytes).reverse().join(""),
    right: fitting(after, contextBytes).join(""),
  };
}

/** A row's record, with its decision. */
function recordOf(row, contextBytes) {
  const passage = row.versions[0].layer.passage;
  return {
    ...row.record,
    before: wholeMention(row.record.before, passage, contextBytes),
    after: wholeMention(row.record.after, passage, contextBytes),
    decision: row.decision,
  };
}

/** What a row's record shares with a line about the same change, however files are formatted. */
function changeKey(record, passage) {
  function essence({ label, text, start, end }) {
    const mention = text ?? passage?.string.slice(passage.offset(start), passage.offset(end));
    return [label, String(mention).replace(/\s+/g, "").normalize()];
  }
  const anchor = Object.entries(record.anchor ?? {}).sort();
  const mentions = [essence(record.before ?? {}), essence(record.after ?? {})];
  return JSON.stringify([record.document, anchor, mentions]);
}

/** JSON that is spaced and escaped as a log's, so that the two can be compared line by line. */
function jsonText(value) {
  if (typeof value === "string") return JSON.stringify(value).replace(UNSAFE_IN_LINE, escaped);
  if (Array.isArray(value)) return `[${value.map(jsonText).join(", ")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const members = Object.entries(value).map(([key, own]) => `${jsonText(key)}: ${jsonText(own)}`);
  return `{${members.join(", ")}}`;
}

/** The records of a file. It throws if any line is no change. */
function parseRecords(content) {
  return content.split("\n").flatMap((line, index) => {
    if (!line.trim()) return [];
    let record;
    try {
      record = JSON.parse(line);
    } catch {
      throw new Error(`line ${index + 1} is not JSON`);
    }
    if (!record?.before && !record?.after) throw new Error(`line ${index + 1} is not a change`);
    if (record.decision && !VERDICTS.includes(record.decision)) {
      throw new Error(`the decision in line ${index + 1} is neither "accept" nor "refuse"`);
    }
    return [record];
  });
}
