// Unpacking what packing.py stored. Its offsets count code points; those made here count UTF-16.

/** A document's text. */
class Passage {
  constructor(string) {
    this.string = string;
    const pairs = string.matchAll(/[\u{10000}-\u{10ffff}]/gu);
    this.pairOffsets = Array.from(pairs, (pair, earlier) => pair.index - earlier);
  }

  /** Where a code point lies in the string. */
  offset(codePoint) {
    let low = 0;
    let high = this.pairOffsets.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.pairOffsets[middle] < codePoint) low = middle + 1;
      else high = middle;
    }
    return codePoint + low;
  }
}

/** One annotation of a document. An excerpt has no name. */
class Layer {
  #packedSpans;
  #words;
  #spans;

  constructor(name, passage, packedSpans, words) {
    this.name = name;
    this.passage = passage;
    this.text = passage.string;
    this.#packedSpans = packedSpans;
    this.#words = words;
  }

  get spans() {
    this.#spans ??= this.#packedSpans.map(([start, end, label]) => ({
      start: this.passage.offset(start),
      end: this.passage.offset(end),
      label: this.#words[label],
    }));
    return this.#spans;
  }
}

async function inflate(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

function unpackRows(data) {
  const { words, paths } = data;
  const passages = data.texts.map((text) => new Passage(text));
  const layers = data.layers.map(
    ([name, text, spans]) => new Layer(name, passages[text], spans, words),
  );

  function version([caption, number, start, end, label]) {
    const layer = layers[number];
    return {
      caption: words[caption],
      layer,
      start: layer.passage.offset(start),
      end: layer.passage.offset(end),
      label: words[label],
    };
  }

  return data.rows.map(([facts, [path, line, column], first, second, effects, record], id) => {
    const [kind, outcome, system, side, rule, note] = facts.map((fact) => words[fact]);
    const place = `${paths[path]}:${line}:${column}`;
    const versions = [version(first), version(second)];
    return { id, kind, outcome, system, side, rule, note, place, versions, effects, record };
  });
}

const mentionOf = (version) => version.layer.text.slice(version.start, version.end);
