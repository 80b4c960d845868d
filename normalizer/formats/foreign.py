"""Files in formats that are not read: what each seems to be, and the shortest way out."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import islice

from normalizer.formats.format import Format, Reading
from normalizer.formats.head import Head
from normalizer.model.corpus import Corpus
from normalizer.model.document import Document
from normalizer.model.findings import Fault
from normalizer.model.origin import Origin
from normalizer.model.source import Source

_AS_JSON = 'Write a line of JSON for each text: {"text": …, "label": [[start, end, label], …]}.'
_AS_COLUMNS = "Write a token and its BIO tag in each row."
_AS_TAGS = "Put tags around each entity, as in <PER>Ada</PER>."
_IF_PLAIN = " If it is plain text all the same: --from tagged."
_LINES_JUDGED = 16
_TAGGED = r"\S+[/_|][A-Za-z][\w-]*"  # a word with its tag
_OUTSIDE = r"\S+[/_|][Oo]"
_FEWEST_LABELLED_ROWS = 8
_BINARY_SHARE = 0.05  # of control characters


class Foreign(Format):
    """A kind of file that is only refused. `sign` finds it in a file's beginning."""

    name = "unknown"
    is_foreign = True

    def __init__(self, seems: str, way_out: str, sign: str = "") -> None:
        self._seems = seems
        self._way_out = way_out
        self.sign = sign  # a pattern, which is compiled only if some file needs it

    def read(self, source: Source, reading: Reading) -> Corpus:
        """For each file, an empty document and the fault that refuses it."""
        empty = Corpus.of([Document(None, "")] * len(source.files))
        message = f"This seems to be {self._seems}, and is not read."
        faults = [
            Fault("unknown-format", start, start, message, self._way_out)
            for start in source.starts.tolist()
        ]
        origin = Origin(source=source, pieces=(empty.bounds[:-1], source.starts))
        return replace(empty, anchors=source.starts, origin=origin, faults=faults)


# By their first bytes.
_BINARY_KINDS: dict[bytes | tuple[bytes, ...], Foreign] = {
    b"PAR1\x15": Foreign(
        "a Parquet table", "Export it as JSON lines, with `to_json` in pandas or datasets."
    ),
    (b"ARROW1", b"\xff\xff\xff\xff"): Foreign(
        "an Arrow table", "Export it as JSON lines, with `to_json` in datasets."
    ),
    b"x\x9c": Foreign(
        "a spaCy DocBin, or other data packed by zlib",
        "Write each document's `to_json()` as a line of JSON.",
    ),
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): Foreign(
        "an office document or an archive",
        "Save it as CSV or as text. If it is a zip archive, end its name in .zip.",
    ),
    (b"%PDF-", b"{\\rtf"): Foreign("a formatted document", "Save it as plain text."),
    b"SQLite format 3\0": Foreign("a database", "Export the annotation as JSON lines."),
}
_BINARY = Foreign("binary data", "Export it as text. If it is UTF-16, name that with --encoding.")
_CONTROL = re.compile("[\x01-\x08\x0e-\x1a\x1c-\x1f]")

_CONLL_2012 = Foreign("CoNLL-2012, with entities in brackets", _AS_COLUMNS)
_OFFSET_TABLE = Foreign(
    "a table of offsets, without its texts", _AS_JSON + _IF_PLAIN, r"(?:^|[\t|])\d+[\t|: ]\d+[\t|]"
)
# By most of their first lines.
_LISTED_KINDS = [
    Foreign("i2b2's list of concepts", _AS_JSON, r'^c=".*" \d+:\d+ \d+:\d+\|\|'),
    _OFFSET_TABLE,
]
# By marks anywhere in their beginning.
_MARKED_KINDS = [
    Foreign(
        "text with a tag after each word",
        _AS_COLUMNS + _IF_PLAIN,
        rf"(?<!\S)(?:{_TAGGED}\s+{_OUTSIDE}\s+{_TAGGED}|{_OUTSIDE}\s+{_OUTSIDE})(?!\S)",
    ),
    Foreign(
        "text with a line of tags for each sentence",
        _AS_COLUMNS + _IF_PLAIN,
        r"(?<![^\s,])(?:O O B-\w|B-(\S+) (?:I-\1|O O)(?!\S))",
    ),
    Foreign(
        "a table with a text in each row",
        _AS_JSON + _IF_PLAIN,
        r"""(?i)\A(?=[\w",;\t]+\r?\n)(?=.*\b(?:text|sentence|tokens)\b)"""
        r".*\b(?:entit|label|tag|span|annotation|mention|ner)",
    ),
    Foreign("Flair's tagged text", _AS_COLUMNS + _IF_PLAIN, r"\S <[BS]-[A-Za-z_]+>(?!\S)"),
    Foreign("OpenNLP's training text", _AS_TAGS, r"<START(?::[^\s<>]+)?> .* <END>"),
    Foreign(
        "text with entities in brackets",
        _AS_TAGS + _IF_PLAIN,
        r"(?<!\S)\[[^\]()\n]+\](?:\((?![IVX]+\))(?:[A-Z_]{3,}|[a-z_]{3,})\)|\{\s*\"entity\")"
        r"|\[(?:PER|LOC|ORG|MISC)[ :][^\]\n]+\]",
    ),
    Foreign(
        "Python or JSON data",
        _AS_JSON + _IF_PLAIN,
        r"""["']\w+["']\s*:\s*\[\s*[\[({]|\(\d+, ?\d+, ?["']""",
    ),
]
_LABELLED_ROWS = Foreign(
    "rows of tokens whose labels never say O", f"{_AS_COLUMNS} Write O outside entities.{_IF_PLAIN}"
)
TABLE = Foreign(
    "a table without a column of tags", f"{_AS_COLUMNS} If it has one: --from conll.{_IF_PLAIN}"
)


@cache
def misnamed(shown: str, chosen: str) -> Foreign:
    """Stands for a file in one format, of which the user has said that it is in another."""
    way_out = "Leave out --from, or give the other side's format with --hypothesis-from."
    return Foreign(f"{shown} rather than {chosen}", way_out)


def binary_kind(head: Head) -> Foreign | None:
    """What a file that holds no text seems to be."""
    for signatures, kind in _BINARY_KINDS.items():
        if head.data.startswith(signatures):
            return kind
    if "\0" in head.text and len(_CONTROL.findall(head.text)) > _BINARY_SHARE * len(head.text):
        return _BINARY
    return None


def annotated_kind(head: Head) -> Foreign | None:
    """What a text seems to be that shows no format, and yet holds something like annotation."""
    from normalizer.formats.columns.sample import sample_of  # 10 ms that few files need

    table = sample_of(head.text)
    if table.is_conll_2012:
        return _CONLL_2012
    if table.lists_offsets and (table.header or table.dialect.separator):
        return _OFFSET_TABLE
    lines = list(islice(head.lines(), _LINES_JUDGED))
    for kind in _LISTED_KINDS:
        if 2 * sum(1 for line in lines if re.search(kind.sign, line)) > len(lines):
            return kind
    if table.is_even and _lists_labels(head):
        return _LABELLED_ROWS
    return _first_found(_MARKED_KINDS, head.text)


def _lists_labels(head: Head) -> bool:
    """Whether all lines are a word and a label, of which one is on most, as O would be."""
    rows = [line.split() for line in head.lines()][:-1]  # the last may be cut short
    if len(rows) < _FEWEST_LABELLED_ROWS or any(len(row) != 2 for row in rows):
        return False
    ((commonest, count),) = Counter(label for _, label in rows).most_common(1)
    return commonest.isalnum() and len(rows) / 2 < count < len(rows)


def _first_found(kinds: Iterable[Foreign], text: str) -> Foreign | None:
    return next((kind for kind in kinds if re.search(kind.sign, text)), None)
