"""JSON lines, in the layouts of Prodigy, doccano and Hugging Face."""

import json
import re
from collections.abc import Sequence

from normalizer.formats.format import Capacity, Draft, Format, Reading
from normalizer.formats.head import Head
from normalizer.model.corpus import Corpus
from normalizer.model.source import Source

_FIRST_LINE = re.compile(r'(?:\[\s*)?\{\s*"|[\[{]\s*$')
_UNICODE_LINE_END = re.compile("[\x85\u2028\u2029]")


class JsonLines(Format):
    """A record on each line, with a text and spans or with tokens and tags."""

    name = "jsonl"
    capacity = Capacity(metadata=True)
    own_suffixes = (".jsonl", ".ndjson")
    is_editable = True
    written_suffixes = (".jsonl",)

    def recognises(self, head: Head) -> bool:
        """Whether it starts as a JSON object or an array of them does."""
        return _FIRST_LINE.match(head.first_line) is not None

    def read(self, source: Source, reading: Reading) -> Corpus:
        """A document for each record."""
        # Every command imports this module, and the reader takes 20 ms to import.
        from normalizer.formats.standoff.jsonl.reader import read_records

        return read_records(source, reading.settings)

    def write(self, name: str, drafts: Sequence[Draft]) -> Sequence[str]:
        """One file in Prodigy's layout."""
        content = "".join(map(_written_line, drafts))
        # Some readers take these characters for line ends.
        return [_UNICODE_LINE_END.sub(_escaped, content)]


def _written_line(draft: Draft) -> str:
    document = draft.document
    record: dict[str, object] = {} if draft.id is None else {"id": draft.id}
    record["text"] = document.text
    record["spans"] = [span._asdict() for span in document.spans]
    if document.metadata:
        record["meta"] = dict(document.metadata)
    return json.dumps(record, ensure_ascii=False) + "\n"


def _escaped(character: re.Match[str]) -> str:
    return f"\\u{ord(character[0]):04x}"


FORMAT = JsonLines()
