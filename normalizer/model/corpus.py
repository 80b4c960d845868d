"""Many documents as one text and one table of spans: the form that every stage works on."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from normalizer.model import utf8
from normalizer.model.alternations import Alternation
from normalizer.model.arrays import NONE, Bools, Ints, distinct, ints, offsets
from normalizer.model.asides import NO_ASIDES, Asides
from normalizer.model.document import Document, Span
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import CODES, Fault, Finding, Place
from normalizer.model.ink import Ink
from normalizer.model.origin import Origin
from normalizer.model.source import File, Source
from normalizer.model.spans import DROPPED, Spans, encode_labels

# The fields of a span that a reader gives as a plain tuple.
_START = itemgetter(0)
_END = itemgetter(1)
_LABEL = itemgetter(2)


class Tokens(NamedTuple):
    """The range of each token in the text."""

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
    asides: Asides = NO_ASIDES  # what is not running text
    tokens: Tokens | None = None  # the rows of a column file
    # By recording, each of its channels with the stretches, in seconds, that scoring leaves out.
    unscored: Mapping[str, Mapping[str, Sequence[tuple[float, float]]]] = field(
        default_factory=dict
    )
    alternations: Sequence[Alternation] = ()  # in a transcript, in order
    faults: Sequence[Fault] = ()
    labels_as_written: tuple[str, ...] | None = None  # if the spans' labels have been mapped
    notes: Sequence[str] = ()  # choices that reading made, for the user to see
    # What reading has settled for each file as a whole. The pieces of a file must agree on it.
    file_choices: Hashable = ()

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def source(self) -> Source:
        """The files that the corpus was read from."""
        return self.origin.source

    @cached_property
    def ink(self) -> Ink:
        """The text without whitespace and with accents composed, in which spans are compared."""
        return Ink(self.text, self.bounds)

    @cached_property
    def code_points(self) -> utf8.CodePoints:
        """The way between the text's offsets in bytes and in code points."""
        return utf8.CodePoints(self.text)

    @cached_property
    def files(self) -> Ints:
        """The file that each document comes from."""
        return self.source.file_of(self.anchors)

    @cached_property
    def file_names(self) -> list[str]:
        """The name of the file that each document comes from."""
        files = self.source.files
        return [files[file].name for file in self.files.tolist()]

    @cached_property
    def places_in_files(self) -> list[tuple[str, int]]:
        """Each document's file name, and its number in that file, from 1."""
        numbers, _ = self._numbering
        return list(zip(self.file_names, numbers.tolist(), strict=True))

    @cached_property
    def _numbering(self) -> tuple[Ints, Ints]:
        """Each document's number in its file, and how many that file has."""
        part = self.source.part
        if part and not part.whole.is_one_document:
            return np.asarray(part.sections) + 1, np.full(len(self), part.whole.sections)
        first_in_file = np.searchsorted(self.files, self.files)
        return np.arange(len(self)) - first_in_file + 1, np.bincount(self.files)[self.files]

    @property
    def continues_document(self) -> bool:
        """Whether its only document began in an earlier piece of its file."""
        part = self.source.part
        return part is not None and part.continues_document

    @cached_property
    def names(self) -> list[str]:
        """Each document's id; failing that its file's name, numbered if the file has several."""
        if None not in self.ids:
            return list(map(str, self.ids))
        _, documents_in_file = self._numbering
        columns = zip(self.ids, self.places_in_files, documents_in_file.tolist(), strict=True)
        return [
            given_id or _name_after_file(file_name, number, total)
            for given_id, (file_name, number), total in columns
        ]

    def unit_starts(self) -> Ints:
        """Where each paragraph, sentence or line starts; a document always starts one."""
        breaks = self.breaks
        if self.unit == "line":
            breaks = utf8.find(self.text, b"\n") + 1
        document_starts = self.bounds[:-1]
        return distinct(np.concatenate([document_starts, breaks]))

    def with_spans(self, spans: Spans) -> "Corpus":
        """The same text with other spans. The two share the ink, if it has been computed."""
        changed = replace(self, spans=spans)
        if "ink" in vars(self):
            vars(changed)["ink"] = self.ink
        return changed

    def can_mark(self, spans: Spans) -> Bools:
        """Whether the format can express both edges of each span."""
        can_start = self.origin.can_cut(self.text, spans.start, at_end=False)
        can_end = self.origin.can_cut(self.text, spans.end, at_end=True)
        return can_start & can_end

    def inked(self, spans: Spans) -> Spans:
        """Spans with their offsets in the ink, where whitespace does not count."""
        start = self.ink.offsets(spans.start)
        end = self.ink.offsets(spans.end)
        return replace(spans, start=start, end=end)

    def document_offsets(self, spans: Spans) -> tuple[list[int], list[int]]:
        """The spans' starts and ends as a user sees them: in code points of their documents."""
        from_bytes = self.code_points.from_bytes
        document_starts = from_bytes(self.bounds[spans.document])
        starts = (from_bytes(spans.start) - document_starts).tolist()
        ends = (from_bytes(spans.end) - document_starts).tolist()
        return starts, ends

    def mentions(self, spans: Spans) -> list[str]:
        """The text of each span."""
        return utf8.strings(self.text, spans.start, spans.end)

    def before(self, spans: Spans, size: int) -> list[str]:
        """Up to `size` bytes of the document before each span."""
        starts = np.maximum(spans.start - size, self.bounds[spans.document])
        return utf8.strings(self.text, starts, spans.start)

    def after(self, spans: Spans, size: int) -> list[str]:
        """Up to `size` bytes of the document after each span."""
        ends = np.minimum(spans.end + size, self.bounds[spans.document + 1])
        return utf8.strings(self.text, spans.end, ends)

    def span_places(self, rows: Ints) -> list[Place]:
        """Where the files declare each of the given spans."""
        starts, ends = self.origin.locate_spans(self.spans, rows)
        return self.source.places(starts, ends)

    def document_places(self, documents: Ints) -> list[Place]:
        """Where each of the given documents starts in its file."""
        anchors = self.anchors[documents]
        return self.source.places(anchors, anchors)

    def fatal_findings(self) -> list[Finding]:
        """The findings that keep a file from being scored or rewritten."""
        return self.source.findings(self._fatal_faults())

    def broken_files(self) -> Ints:
        """The files that have a fatal finding, in order."""
        return distinct(self.source.files_with(self._fatal_faults()))

    def _fatal_faults(self) -> list[Fault]:
        return [fault for fault in self.faults if CODES[fault.code].fatal]

    def broken_documents(self) -> Bools:
        """Which documents have a part in a file with a fatal finding."""
        return self.documents_in(self.broken_files())

    def spans_outside(self, files: Ints) -> Bools:
        """Which spans belong to no document that any of some files has a part in."""
        return ~self.documents_in(files)[self.spans.document]

    def trusted_spans(self) -> Bools:
        """Which spans rules may change: those that are surely entities, in text that is sound."""
        # In misdecoded text, a rule would take a part of a letter for a space or a mark.
        misdecoded = [fault for fault in self.faults if fault.code == "misdecoded-text"]
        is_trusted = self.spans_outside(self.source.files_with(self._fatal_faults() + misdecoded))
        is_trusted &= self.spans.label != DROPPED
        is_trusted[self.origin.presumed] = False
        return is_trusted

    def documents_in(self, files: Ints) -> Bools:
        """Which documents have a part in any of some files."""
        if not len(files):
            return np.zeros(len(self), bool)
        names = {self.source.files[file].name for file in files.tolist()}
        return np.array([name in names for name in self.file_names], bool)

    def texts(self) -> list[str]:
        """The text of each document."""
        return utf8.strings(self.text, self.bounds[:-1], self.bounds[1:])

    def documents(self) -> list[Document]:
        """The corpus as the library's users see it, without the dropped spans."""
        spans = self.spans[self.spans.alive]
        starts, ends = self.document_offsets(spans)
        all_spans = list(map(Span, starts, ends, spans.names()))
        first_span = np.searchsorted(spans.document, np.arange(len(self) + 1)).tolist()
        texts = self.texts()

        documents = []
        for index, (name, text) in enumerate(zip(self.names, texts, strict=True)):
            own_spans = all_spans[first_span[index] : first_span[index + 1]]
            metadata = self.metadata.get(index, {})
            documents.append(Document(id=name, text=text, spans=own_spans, metadata=metadata))
        return documents

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Corpus":
        """Documents from memory, each standing in for a file of its own."""
        names = [document.id or f"#{number}" for number, document in enumerate(documents, 1)]
        _check_ranges(documents, names)
        text, bounds, spans = _tabulate_documents(documents)

        contents = utf8.slices(text, bounds[:-1], bounds[1:])
        source = Source.of(_StandIns(names), contents)
        anchors = source.bounds[:-1]
        metadata = {
            index: document.metadata
            for index, document in enumerate(documents)
            if document.metadata
        }
        return cls(
            text=text,
            bounds=bounds,
            ids=[document.id for document in documents],
            anchors=anchors,
            spans=spans.in_order(),
            origin=Origin(source=source, pieces=(bounds[:-1], anchors)),
            metadata=metadata,
        )


def _name_after_file(file_name: str, number: int, total: int) -> str:
    """The name of one of a file's `total` documents, padded so that names sort in order."""
    if total == 1:
        return file_name
    digits = len(str(total))
    return f"{file_name}#{number:0{digits}}"


def _check_ranges(documents: Sequence[Document], names: Sequence[str]) -> None:
    """Refuse a span that does not lie in its document's text."""
    for name, document in zip(names, documents, strict=True):
        for span in document.spans:
            if not 0 <= span.start <= span.end <= len(document.text):
                raise AnnonormError(f"{span} is no range of document '{name}'.")


def _tabulate_documents(documents: Sequence[Document]) -> tuple[bytes, Ints, Spans]:
    texts = [document.text for document in documents]
    spans = [document.spans for document in documents]
    try:
        return tabulate(texts, spans)
    except UnicodeEncodeError as error:
        raise AnnonormError(f"A document's text is not valid Unicode: {error}") from error


class _StandIns(Sequence[File]):
    """The files that documents in memory stand in for.

    Made on demand: a million new tuples would set off the caller's garbage collector often.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, index: Any) -> Any:
        name = self._names[index]
        return File(name, name)


def tabulate(
    strings: Sequence[str], spans: Sequence[Sequence[tuple[int, int, str]]]
) -> tuple[bytes, Ints, Spans]:
    """One text, its document bounds and its spans, as listed.

    It takes each document's text, and its spans as a start, an end and a label in code points.
    """
    encoded = list(map(str.encode, strings))
    text = b"".join(encoded)
    bounds = offsets(ints(map(len, encoded)))

    rows = list(chain.from_iterable(spans))
    document = np.repeat(np.arange(len(strings)), ints(map(len, spans)))
    document_starts = offsets(ints(map(len, strings)))[document]
    code_points = utf8.CodePoints(text)
    start = code_points.to_bytes(ints(map(_START, rows)) + document_starts)
    end = code_points.to_bytes(ints(map(_END, rows)) + document_starts)
    label, labels = encode_labels(map(_LABEL, rows))
    return text, bounds, Spans(start=start, end=end, label=label, document=document, labels=labels)
