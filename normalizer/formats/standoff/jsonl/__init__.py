"""JSON records, on lines or in an array, in the layouts that `layouts.py` lists."""

import json
import re
from collections.abc import Sequence
from functools import partial

from normalizer.formats.borders import Borders, Walk, lines_starting
from normalizer.formats.format import Capacity, Draft, Format, Reading
from normalizer.formats.head import Head
from normalizer.model.corpus import Corpus
from normalizer.model.parts import Frame
from normalizer.model.source import BOM, Source

# Python's own spelling counts too, so that it is refused and not taken for plain text.
_FIRST_LINE = re.compile(
    r"""[\[\s]*\{\s*["']  # an object
    | \[\s*[\[(]\s*["']  # an array of pairs
    | \[\s*"(?:[^"\\]|\\.)*+"\s*,\s*[\[{]  # a pair
    | \[\s*null\s*,
    | (?:\[\s*)*[\[{]\s*$""",
    re.VERBOSE,
)
_ARRAY_OF_RECORDS = re.compile(rb"\s*\[\s*(?:[\[{]|null)")
# A piece of an array ends in a comma. What follows it is a skipped text, and so no document.
_ARRAY_FRAME = Frame(b"[", b"null]")
_UNICODE_LINE_END = re.compile("[\x85\u2028\u2029]")


class JsonLines(Format):
    """Records with a text and spans or with tokens and tags."""

    name = "jsonl"
    capacity = Capacity(metadata=True)
    own_suffixes: tuple[str, ...] = (".jsonl", ".ndjson")
    is_editable = True
    written_suffixes = (".jsonl",)

    def recognises(self, head: Head) -> bool:
        """Whether it starts as a JSON object does, or an array of objects or of pairs."""
        if head.suffix == ".json" and head.first_line.startswith(("[", "{")):
            return True
        # A Markdown fence or a comment before it must lead to a refusal, not to plain text.
        lines = (line for line in head.lines() if not line.startswith(("```", "//")))
        return _FIRST_LINE.match(next(lines, "")) is not None

    def read(self, source: Source, reading: Reading) -> Corpus:
        """A document for each record."""
        # Every command imports this module, and the reader takes 20 ms to import.
        from normalizer.formats.standoff.jsonl.reader import read_records

        return read_records(source, reading.settings)

    def borders(self, beginning: Source, reading: Reading) -> Borders | None:
        """The items of an array, or the lines if each starts an object or a pair."""
        from normalizer.formats.standoff.brackets import starts_at_depth

        content = beginning.data.removeprefix(BOM)
        if _ARRAY_OF_RECORDS.match(content):
            return Borders(Walk(partial(starts_at_depth, depth=1)), _ARRAY_FRAME)
        bracket = content.lstrip()[:1]
        return (
            Borders(partial(lines_starting, beginning=bracket)) if bracket in (b"{", b"[") else None
        )

    def write(self, name: str, drafts: Sequence[Draft]) -> Sequence[str]:
        """One file, with a line for each document."""
        lines = []
        for draft in drafts:
            id = {} if draft.id is None else {"id": draft.id}
            lines.append(json.dumps(id | self.record_of(draft), ensure_ascii=False) + "\n")
        # Some readers take these characters for line ends.
        return [_UNICODE_LINE_END.sub(_escaped, "".join(lines))]

    def record_of(self, draft: Draft) -> dict[str, object]:
        """A document in Prodigy's layout, without its id."""
        from normalizer.formats.standoff.offsets import would_be_doubted  # 3 ms, likewise

        document = draft.document
        record: dict[str, object] = {"text": document.text}
        spans = record["spans"] = [span._asdict() for span in document.spans]
        if would_be_doubted(document):
            for entry, span in zip(spans, document.spans, strict=True):
                entry["text"] = document.mention(span)  # which proves its offsets
        if document.metadata:
            record["meta"] = dict(document.metadata)
        return record


def _escaped(character: re.Match[str]) -> str:
    return f"\\u{ord(character[0]):04x}"


FORMAT = JsonLines()
