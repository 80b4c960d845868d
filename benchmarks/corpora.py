"""The generated sentences as files, in each format and shape."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path

from benchmarks.generate import SIDES, Span, sentences

SHAPES = ("document", "documents", "files")  # one huge one; many in one file; one in each file
_SENTENCES_IN_DOCUMENT = 20
_TOKEN = re.compile(r"\w+(?:,\d+)*|\S")
_UNSPOKEN = str.maketrans("", "", "()")  # in a transcript they would mark optional words
_WEBANNO_HEADER = (
    "#FORMAT=WebAnno TSV 3.3\n"
    "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|value\n\n"
)

Lines = Sequence[tuple[str, list[Span]]]  # a document's sentences, with one side's spans


def _inline(text: str, spans: list[Span], opening: str = "<{}>", closing: str = "</{}>") -> str:
    for start, end, label in reversed(spans):
        marked = opening.format(label) + text[start:end] + closing.format(label)
        text = text[:start] + marked + text[end:]
    return text


def tagged_tokens(text: str, spans: list[Span]) -> Iterator[tuple[str, str, int]]:
    """Each token with its BIO tag, and the start of its span."""
    for token in _TOKEN.finditer(text):
        for start, end, label in spans:
            if start <= token.start() < end:
                yield token[0], f"{'B' if token.start() == start else 'I'}-{label}", start
                break
        else:
            yield token[0], "O", -1


def _joined(lines: Lines) -> tuple[str, list[tuple[int, int, str, str]]]:
    spans, at = [], 0
    for text, own in lines:
        spans += [(at + start, at + end, label, text[start:end]) for start, end, label in own]
        at += len(text) + 1
    return " ".join(text for text, _ in lines), spans


def _xml(name: str, lines: Lines) -> str:
    body = "".join(f'<p num="{n:04}">{_inline(*line)}</p>\n' for n, line in enumerate(lines, 1))
    return f'<patent id="{name}">\n{body}</patent>\n'


def _tagged(name: str, lines: Lines) -> str:
    return f'<doc id="{name}">\n' + "".join(f"{_inline(*line)}\n" for line in lines) + "</doc>\n"


def _conll(name: str, lines: Lines) -> str:
    rows = ("".join(f"{word} {tag}\n" for word, tag, _ in tagged_tokens(*line)) for line in lines)
    return "-DOCSTART- O\n\n" + "\n".join(rows) + "\n"


def _pubtator(name: str, lines: Lines) -> str:
    text, spans = _joined(lines)
    rows = "".join(f"{name}\t{a}\t{b}\t{mention}\t{label}\n" for a, b, label, mention in spans)
    return f"{name}|t|{lines[0][0]}\n{name}|a|{text[len(lines[0][0]) + 1 :]}\n{rows}\n"


def _jsonl(name: str, lines: Lines) -> str:
    text, spans = _joined(lines)
    return json.dumps({"id": name, "text": text, "label": [span[:3] for span in spans]}) + "\n"


def _bioc(name: str, lines: Lines) -> str:
    text, spans = _joined(lines)
    annotations = "".join(
        f'<annotation id="{number}"><infon key="type">{label}</infon>'
        f'<location offset="{start}" length="{end - start}"/><text>{mention}</text></annotation>\n'
        for number, (start, end, label, mention) in enumerate(spans, 1)
    )
    passage = f"<passage><offset>0</offset><text>{text}</text>\n{annotations}</passage>"
    return f"<document><id>{name}</id>{passage}</document>\n"


def _bioc_json(name: str, lines: Lines) -> str:
    text, spans = _joined(lines)
    annotations = [
        {
            "id": str(number),
            "infons": {"type": label},
            "text": mention,
            "locations": [{"offset": start, "length": end - start}],
        }
        for number, (start, end, label, mention) in enumerate(spans, 1)
    ]
    passage = {"offset": 0, "text": text, "annotations": annotations}
    return json.dumps({"id": name, "infons": {}, "passages": [passage]}) + "\n"


def _webanno(name: str, lines: Lines) -> str:
    rows = [_WEBANNO_HEADER]
    offset = 0
    first_span = 1
    for sentence, (text, spans) in enumerate(lines, 1):
        rows.append(f"\n#Text={text}\n")
        for number, token in enumerate(_TOKEN.finditer(text), 1):
            values = [
                f"{label}[{span}]"
                for span, (start, end, label) in enumerate(spans, first_span)
                if start <= token.start() < end
            ]
            offsets = f"{offset + token.start()}-{offset + token.end()}"
            rows.append(f"{sentence}-{number}\t{offsets}\t{token[0]}\t{'|'.join(values) or '_'}\n")
        offset += len(text) + 1
        first_span += len(spans)
    return "".join(rows)


def _stm(name: str, lines: Lines) -> str:
    words = (_inline(*line, "[{} ", " ]").translate(_UNSPOKEN) for line in lines)
    return "".join(f"{name} 1 s {n}.0 {n}.9 <o> {line}\n" for n, line in enumerate(words))


def _ctm(name: str, lines: Lines) -> str:
    return "".join(
        f"{name} 1 {n}.0 0.1 {word}{f'--{tag[2:]}--{n}{start:03}' * (start >= 0)}\n"
        for n, line in enumerate(lines)
        for word, tag, start in tagged_tokens(*line)
        if word.translate(_UNSPOKEN)
    )


def _trs(name: str, lines: Lines) -> str:
    events = (
        f'<Event desc="{{}}" type="entities" extent="{extent}"/>' for extent in ("begin", "end")
    )
    markers, turn = tuple(events), '<Turn startTime="0" endTime="1">{}</Turn>\n'
    return "".join(turn.format(_inline(*line, *markers)) for line in lines)


def _brat(lines: Lines) -> dict[str, str]:
    text, spans = _joined(lines)
    rows = (f"T{n}\t{label} {a} {b}\t{m}\n" for n, (a, b, label, m) in enumerate(spans, 1))
    return {".txt": text, ".ann": "".join(rows)}


def _nerwip(lines: Lines) -> dict[str, str]:
    text, spans = _joined(lines)
    rows = "".join(
        f'<entity start="{a}" end="{b}" type="{label}"><string>{m}</string></entity>\n'
        for a, b, label, m in spans
    )
    return {"/raw.txt": text, "/entities.xml": f"<entities>\n{rows}</entities>\n"}


_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
# A format's suffix, how it writes a document, and how it wraps a file's documents.
IN_ONE_FILE: dict[str, tuple[str, Callable[[str, Lines], str], str]] = {
    "xml": (".xml", _xml, _DECLARATION + "<patents>\n{}</patents>\n"),
    "tagged": (".txt", _tagged, "{}"),
    "conll": (".conll", _conll, "{}"),
    "pubtator": (".pubtator", _pubtator, "{}"),
    "jsonl": (".jsonl", _jsonl, "{}"),
    "bioc": (".xml", _bioc, _DECLARATION + "<collection><source/><date/><key/>\n{}</collection>\n"),
    "bioc-json": (".json", _bioc_json, "{}"),
    "webanno": (".tsv", _webanno, "{}"),
    "stm": (".stm", _stm, "{}"),
    "ctm": (".ctm", _ctm, "{}"),
    "trs": (".trs", _trs, _DECLARATION + "<Trans>\n{}</Trans>\n"),
}
_IN_SEVERAL_FILES = {"brat": _brat, "nerwip": _nerwip}
FORMATS = (*IN_ONE_FILE, *_IN_SEVERAL_FILES)


def has_shape(format: str, shape: str) -> bool:
    return shape != "documents" or format not in ("trs", *_IN_SEVERAL_FILES)


def write_corpus(folder: Path, format: str, shape: str, entities: int, seed: int) -> list[Path]:
    """A path for each side. Files that an earlier run left in the folder are used again."""
    folder = folder / f"{format}-{shape}-{entities}-{seed}"
    is_folder = shape == "files" or format in _IN_SEVERAL_FILES
    paths = [folder / (side if is_folder else side + IN_ONE_FILE[format][0]) for side in SIDES]
    if (folder / "done").exists():
        return paths
    # XML has the Quaero patents' 150 bytes for each citation; the rest, shorter sentences.
    generated = list(sentences(entities, seed, words=15 if format == "xml" else 4))
    size = entities if shape == "document" else _SENTENCES_IN_DOCUMENT
    for side, path in enumerate(paths):
        lines = [(sentence.text, sentence.spans[side]) for sentence in generated]
        names = (f"d{number:07}" for number in count())
        documents = {next(names): lines[first : first + size] for first in range(0, entities, size)}
        for target, content in _files(path, format, documents, is_folder):
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(content, "utf-8")
    (folder / "done").touch()
    return paths


def _files(
    path: Path, format: str, documents: dict[str, Lines], is_folder: bool
) -> Iterator[tuple[Path, str]]:
    if format in _IN_SEVERAL_FILES:
        for name, lines in documents.items():
            yield from (
                (path / (name + end), text)
                for end, text in _IN_SEVERAL_FILES[format](lines).items()
            )
        return
    suffix, write, wrapper = IN_ONE_FILE[format]
    if is_folder:
        yield from (
            (path / (n + suffix), wrapper.format(write(n, lines))) for n, lines in documents.items()
        )
    else:
        yield path, wrapper.format("".join(write(*document) for document in documents.items()))
