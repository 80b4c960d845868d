"""Writing changed spans back into their own files, and proving that nothing else changed."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from normalizer.formats.format import Format, Reading
from normalizer.model.arrays import Ints, changes
from normalizer.model.asides import Role
from normalizer.model.corpus import Corpus
from normalizer.model.excerpt import Excerpt, Layout
from normalizer.model.findings import Fault
from normalizer.model.source import Source
from normalizer.model.spans import Spans
from normalizer.model.splice import Edit, Splice


class Rewritten(NamedTuple):
    """The new bytes of each file that changes, and a fault in each that cannot be changed."""

    contents: dict[int, bytes]  # by the file's index in the source, in its own encoding
    faults: list[Fault]
    reread: Corpus | None = None  # what the changed files hold, if any had to change


def rewrite(
    corpus: Corpus,
    after: Spans,
    format: Format,
    reading: Reading,
    *,
    added: Spans | None = None,
    keep_valid: bool = False,
) -> Rewritten:
    """Give a corpus's files a new version of their spans, and any `added` ones.

    The corpus has its labels as the files spell them. The table of `after` continues its own, and
    that of `added` continues both. With `keep_valid`, a file that would break its schema cannot be
    changed.
    """
    edits: Iterable[Edit] = ()
    if after.differs_from(corpus.spans).any() or corpus.origin.miscounted:
        edits = corpus.origin.edits(corpus.text, corpus.spans, after)
    elif not added:
        return Rewritten({}, [])
    if added:
        after = after.followed_by(added)
    rewritten = _verified(corpus.with_spans(after), edits, format, reading, added)
    if keep_valid and rewritten.contents and rewritten.reread is not None:
        invalid = format.newly_invalid(corpus, after, rewritten.reread.source, reading.task)
        for fault, file in zip(invalid, corpus.source.files_with(invalid).tolist(), strict=True):
            if rewritten.contents.pop(file, None) is not None:
                rewritten.faults.append(fault)
    return rewritten


def reannotate(corpus: Corpus, spans: Spans, format: Format, reading: Reading) -> Rewritten:
    """Like `rewrite`, for spans that replace the files' own."""
    edits = corpus.origin.replacement(corpus.text, corpus.spans, spans)
    return _verified(corpus.with_spans(spans), edits, format, reading)


def without_answers(corpus: Corpus, format: Format, reading: Reading) -> Rewritten:
    """Like `rewrite`, to leave no span, and nothing else that gives the spans away."""
    edits = list(corpus.origin.answer_edits(corpus.text, corpus.spans))
    if not edits:
        return Rewritten({}, [])
    intended = corpus.with_spans(corpus.spans.dropped())
    if corpus.asides.exist:
        intended = Excerpt(intended, Layout.without(corpus.asides, Role.ANSWER)).corpus
    return _verified(intended, edits, format, reading)


def _verified(
    intended: Corpus,
    edits: Iterable[Edit],
    format: Format,
    reading: Reading,
    added: Spans | None = None,
) -> Rewritten:
    """Splice the edits in, and keep the files that read back as intended."""
    source = intended.source
    splice = Splice.of(edits)
    overlaps = splice.starts[1:] < splice.ends[:-1]
    if overlaps.any():
        at = int(splice.starts[np.argmax(overlaps)])
        fault = Fault("not-rewritable", at, at, "Two changes overlap here.")
        return Rewritten({}, [fault])
    written = _spliced(source, splice)
    reread = format.read(written, reading)
    if added and reread.ink.data == intended.ink.data:
        # New spans go into the files as they are by now, so that they meet no other edit.
        written = _spliced(written, Splice.of(_additions(intended, added, reread)))
        reread = format.read(written, reading)
    unfaithful = unfaithful_files(intended, reread)
    places = _places_to_blame(source, splice, unfaithful)
    for file in range(len(source.files)) if added else ():
        if written.content(file) != source.content(file):
            places.setdefault(file, int(source.starts[file]))

    rewritten = Rewritten({}, [], reread)
    for file, at in places.items():
        try:
            if source.files[file].name in unfaithful:
                raise ValueError("Read back, the changed file has other text or spans.")
            rewritten.contents[file] = _encoded(source, written, file)
        except ValueError as error:
            rewritten.faults.append(Fault("not-rewritable", at, at, str(error)))
    return rewritten


def _spliced(source: Source, splice: Splice) -> Source:
    bounds = np.append(0, splice.forward(source.ends) + 1)
    return Source(source.files, splice.apply(source.data), bounds)


def _additions(original: Corpus, added: Spans, edited: Corpus) -> Iterable[Edit]:
    """The edits that give a corpus some spans of an earlier version, which has the same ink."""
    inked = original.inked(added).in_order()
    start, end = edited.ink.text_range(inked.start, inked.end)
    return edited.origin.additions(edited.text, edited.spans, replace(inked, start=start, end=end))


def _places_to_blame(source: Source, splice: Splice, unfaithful: set[str]) -> dict[int, int]:
    """The first edit of each edited file, and the start of each that lacks an edit it needs."""
    files = source.file_of(splice.starts)
    is_first = changes(files)
    places = dict(zip(files[is_first].tolist(), splice.starts[is_first].tolist(), strict=True))
    unedited_names = unfaithful - {source.files[file].name for file in places}
    last_files = {file.name: index for index, file in enumerate(source.files)}
    for name in sorted(unedited_names):
        places[last_files[name]] = int(source.starts[last_files[name]])
    return places


def _encoded(source: Source, written: Source, file: int) -> bytes:
    """A rewritten file in its own encoding. Raises ValueError if that would change other bytes."""
    encoding = source.files[file].encoding
    if encoding == "utf-8":
        return written.content(file)
    if source.content(file).decode().encode(encoding) != source.stored_content(file):
        raise ValueError(f"The encoding {encoding} would not give the other bytes back.")
    return written.content(file).decode().encode(encoding)


def unfaithful_files(intended: Corpus, reread: Corpus) -> set[str]:
    """The names of the files in which reading back does not give what was meant."""
    files = intended.source.files
    if len(reread) != len(intended):
        return {file.name for file in files}
    newly_broken = np.flatnonzero(reread.broken_documents() & ~intended.broken_documents())
    names = {intended.file_names[document] for document in newly_broken.tolist()}
    labels = tuple(label.casefold() for label in intended.spans.labels)
    expected = _span_table(intended, labels)
    found = _span_table(reread, labels)
    if reread.text == intended.text and np.array_equal(expected, found):
        return names
    versions = zip(_documents(intended, expected), _documents(reread, found), strict=True)
    for document, (meant, got) in enumerate(versions):
        if meant != got:
            names.add(intended.file_names[document])
    return names


def _span_table(corpus: Corpus, labels: tuple[str, ...]) -> Ints:
    """A row for each span, in a fixed order: its document, its range in that ink, its label."""
    spans = corpus.inked(corpus.spans.renamed(str.casefold, first=labels)).in_order()
    base = corpus.ink.offsets(corpus.bounds)[spans.document]
    return np.stack([spans.document, spans.start - base, spans.end - base, spans.label], axis=1)


def _documents(corpus: Corpus, table: Ints) -> Iterator[tuple[bytes, bytes]]:
    """Each document's ink, and its rows of the table."""
    documents = table[:, 0]
    row_bounds = np.searchsorted(documents, np.arange(len(corpus) + 1)).tolist()
    ink_bounds = corpus.ink.offsets(corpus.bounds).tolist()
    for (first, stop), (start, end) in zip(pairwise(row_bounds), pairwise(ink_bounds), strict=True):
        yield corpus.ink.data[start:end], table[first:stop].tobytes()


def in_place_of(corpus: Corpus, spans: Spans) -> Spans:
    """A corpus's spans dropped and others added, which thus cannot pass for its own ones, moved."""
    return corpus.spans.dropped().followed_by(spans.renamed(str, first=corpus.spans.labels))
