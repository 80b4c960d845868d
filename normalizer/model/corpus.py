"""Many documents as one text and one table of spans: the form that every stage works on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import NONE, Bools, Ints, distinct, ints, mask, offsets
from normalizer.model.document import Document, Span
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import CODES, Fault, Finding, Place
from normalizer.model.ink import Ink
from normalizer.model.origin import Origin
from normalizer.model.source import File, Source
from normalizer.model.spans import Spans, encode_labels


class Tokens(NamedTuple):
    start: Ints
    end: Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class Corpus:
    """Document `i` is `text[bounds[i] : bounds[i + 1]]`. Offsets count bytes of UTF-8."""

    text: bytes
    bounds: Ints
    ids: Sequence[str | None]  # as the format gives them
    anchors: Ints  # where each document starts in the source
    spans: Spans
    origin: Origin
    metadata: Mapping[int, Mapping[str, str]] = field(default_factory=dict)
    breaks: Ints = field(default_factory=lambda: NONE)  # starts of paragraphs or sentences
    unit: str = "line"  # what the breaks start
    tokens: Tokens | None = None  # the rows of a column file
    unscored: Mapping[str, Sequence[tuple[float, float]]] = field(default_factory=dict)
    faults: Sequence[Fault] = ()
    notes: Sequence[str] = ()  # choices that reading made, for the user to see

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def source(self) -> Source:
        return self.origin.source

    @cached_property
    def ink(self) -> Ink:
        return Ink(self.text, self.bounds)

    @cached_property
    def code_points(self) -> utf8.CodePoints:
        return utf8.CodePoints(self.text)

    @cached_property
    def files(self) -> Ints:
        """The file that each document comes from."""
        return self.source.file_of(self.anchors)

    @cached_property
    def file_names(self) -> list[str]:
        return [self.source.files[file].name for file in self.files.tolist()]

    @cached_property
    def places_in_files(self) -> list[tuple[str, int]]:
        """Each document's file name, and its number in that file."""
        numbers = np.arange(1, len(self) + 1) - np.searchsorted(self.files, self.files)
        return list(zip(self.file_names, numbers.tolist(), strict=True))

    @cached_property
    def names(self) -> list[str]:
        """Each document's id; failing that its file's name, numbered if the file has several."""
        if None not in self.ids:
            return list(map(str, self.ids))
        sizes = np.bincount(self.files)[self.files].tolist()
        return [
            given or (name if size == 1 else f"{name}#{number:0{len(str(size))}}")
            for given, (name, number), size in zip(
                self.ids, self.places_in_files, sizes, strict=True
            )
        ]

    def unit_starts(self) -> Ints:
        """Where each paragraph, sentence or line starts; a document always starts one."""
        breaks = utf8.find(self.text, b"\n") + 1 if self.unit == "line" else self.breaks
        return distinct(np.concatenate([self.bounds[:-1], breaks]))

    def with_spans(self, spans: Spans) -> "Corpus":
        changed = replace(self, spans=spans)
        if "ink" in self.__dict__:
            changed.__dict__["ink"] = self.ink
        return changed

    def inked(self, spans: Spans) -> Spans:
        """Spans with their offsets in the ink, where whitespace does not count."""
        return replace(spans, start=self.ink.offsets(spans.start), end=self.ink.offsets(spans.end))

    def mentions(self, spans: Spans) -> list[str]:
        return utf8.strings(self.text, spans.start, spans.end)

    def before(self, spans: Spans, size: int) -> list[str]:
        """Up to `size` bytes of the document before each span."""
        starts = np.maximum(spans.start - size, self.bounds[spans.document])
        return utf8.strings(self.text, starts, spans.start)

    def after(self, spans: Spans, size: int) -> list[str]:
        ends = np.minimum(spans.end + size, self.bounds[spans.document + 1])
        return utf8.strings(self.text, spans.end, ends)

    def span_places(self, rows: Ints) -> list[Place]:
        return self.source.places(*self.origin.locate_spans(self.spans, rows))

    def document_places(self, documents: Ints) -> list[Place]:
        return self.source.places(self.anchors[documents], self.anchors[documents])

    def fatal_findings(self) -> list[Finding]:
        return self.source.findings([fault for fault in self.faults if CODES[fault.code].fatal])

    def broken_files(self) -> Ints:
        starts = ints(fault.start for fault in self.faults if CODES[fault.code].fatal)
        return distinct(self.source.file_of(starts))

    def spans_outside(self, files: Ints) -> Bools:
        """Which spans belong to no document that any of some files has a part in."""
        names = {self.source.files[file].name for file in files.tolist()}
        hit = ints(i for i, name in enumerate(self.file_names) if name in names) if names else NONE
        return ~mask(len(self), hit)[self.spans.document]

    def documents(self) -> list[Document]:
        spans = self.spans[self.spans.alive]
        count = self.code_points.from_bytes
        base = count(self.bounds)[spans.document]
        starts, ends = (count(spans.start) - base).tolist(), (count(spans.end) - base).tolist()
        rows = list(map(Span, starts, ends, spans.names()))
        first = np.searchsorted(spans.document, np.arange(len(self) + 1)).tolist()
        texts = utf8.strings(self.text, self.bounds[:-1], self.bounds[1:])
        return [
            Document(name, text, rows[first[i] : first[i + 1]], self.metadata.get(i, {}))
            for i, (name, text) in enumerate(zip(self.names, texts, strict=True))
        ]

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Corpus":
        """Documents from memory, each standing in for a file of its own."""
        names = [doc.id or f"#{number}" for number, doc in enumerate(documents, 1)]
        for name, document in zip(names, documents, strict=True):
            for span in document.spans:
                if not 0 <= span.start <= span.end <= len(document.text):
                    raise AnnonormError(f"{span} is no range of document '{name}'.")
        try:
            text, bounds, spans = tabulate(
                [d.text for d in documents], [d.spans for d in documents]
            )
        except UnicodeEncodeError as error:
            raise AnnonormError(f"A document's text is not valid Unicode: {error}") from error
        contents = utf8.slices(text, bounds[:-1], bounds[1:])
        source = Source.of(_StandIns(names), contents)
        return cls(
            text=text,
            bounds=bounds,
            ids=[document.id for document in documents],
            anchors=source.bounds[:-1],
            spans=spans.in_order(),
            origin=Origin(source=source, pieces=(bounds[:-1], source.bounds[:-1])),
            metadata={i: doc.metadata for i, doc in enumerate(documents) if doc.metadata},
        )


class _StandIns(Sequence[File]):
    """Made on demand: a million new tuples would set off the caller's garbage collector often."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, index: Any) -> Any:
        return File(self._names[index], self._names[index])


def tabulate(
    strings: Sequence[str], spans: Sequence[Sequence[tuple[int, int, str]]]
) -> tuple[bytes, Ints, Spans]:
    """One text, its document bounds and its spans, as listed, from offsets in code points."""
    texts, rows = list(map(str.encode, strings)), list(chain.from_iterable(spans))
    owner = np.repeat(np.arange(len(texts)), ints(map(len, spans)))
    base = offsets(ints(map(len, strings)))[owner]
    text = b"".join(texts)
    to_bytes = utf8.CodePoints(text).to_bytes
    start, end = (to_bytes(ints(map(itemgetter(edge), rows)) + base) for edge in (0, 1))
    label, labels = encode_labels(map(itemgetter(2), rows))
    return text, offsets(ints(map(len, texts))), Spans(start, end, label, owner, labels)
