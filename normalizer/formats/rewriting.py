"""Writing changed spans back into their own files, and proving that nothing else changed."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from normalizer.formats.format import Reading
from normalizer.formats.registry import Format
from normalizer.model.arrays import Ints, changes
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.source import Source
from normalizer.model.spans import Spans
from normalizer.model.splice import Edit, Splice


def rewrite(
    corpus: Corpus, after: Spans, format: Format, reading: Reading
) -> tuple[dict[int, bytes], list[Fault]]:
    """The new bytes of each file that changes, and a fault for each that cannot be changed.

    The corpus has its labels as the files spell them, and the table of `after` continues its own.
    """
    if not after.differs_from(corpus.spans).any():
        return {}, []
    edits = corpus.origin.edits(corpus.text, corpus.spans, after)
    return _verified(corpus.with_spans(after), edits, format, reading)


def reannotate(
    corpus: Corpus, spans: Spans, format: Format, reading: Reading
) -> tuple[dict[int, bytes], list[Fault]]:
    """Like `rewrite`, for spans that have nothing to do with the files' own."""
    edits = corpus.origin.replacement(corpus.text, corpus.spans, spans)
    return _verified(corpus.with_spans(spans), edits, format, reading)


def _verified(
    intended: Corpus, edits: Iterable[Edit], format: Format, reading: Reading
) -> tuple[dict[int, bytes], list[Fault]]:
    source, splice = intended.source, Splice.of(edits)
    if np.any(splice.starts[1:] < splice.ends[:-1]):
        at = int(splice.starts[np.argmax(splice.starts[1:] < splice.ends[:-1])])
        return {}, [Fault("not-rewritable", at, at, "Two changes overlap here.")]
    bounds = np.append(0, splice.forward(source.ends) + 1)
    written = Source(source.files, splice.apply(source.data), bounds)
    reread = format.read(written, reading)
    unfaithful = unfaithful_files(intended, reread)

    files = source.file_of(splice.starts)
    first_edit = dict(
        zip(files[changes(files)].tolist(), splice.starts[changes(files)].tolist(), strict=True)
    )
    edited = {source.files[file].name for file in first_edit}
    unedited = {f.name: i for i, f in enumerate(source.files) if f.name in unfaithful - edited}
    first_edit |= {file: int(source.starts[file]) for file in unedited.values()}
    contents, faults = {}, []
    for file, at in first_edit.items():
        try:
            if source.files[file].name in unfaithful:
                raise ValueError("Read back, the changed file has other text or spans.")
            contents[file] = _encoded(source, written, file)
        except ValueError as error:
            faults.append(Fault("not-rewritable", at, at, str(error)))
    return contents, faults


def _encoded(source: Source, written: Source, file: int) -> bytes:
    path, _, encoding = source.files[file]
    if encoding == "utf-8":
        return written.content(file)
    with open(path, "rb") as original:
        if source.content(file).decode().encode(encoding) != original.read():
            raise ValueError(f"The encoding {encoding} would not give the other bytes back.")
    return written.content(file).decode().encode(encoding)


def unfaithful_files(intended: Corpus, reread: Corpus) -> set[str]:
    """The names of the files in which reading back does not give what was meant."""
    names = [file.name for file in intended.source.files]
    if len(reread) != len(intended):
        return set(names)
    broken = {names[file] for file in {*reread.broken_files()} - {*intended.broken_files()}}
    labels = tuple(label.casefold() for label in intended.spans.labels)
    expected, found = _table(intended, labels), _table(reread, labels)
    if reread.text == intended.text and np.array_equal(expected, found):
        return broken
    versions = zip(_documents(intended, expected), _documents(reread, found), strict=True)
    return broken | {intended.file_names[i] for i, (old, new) in enumerate(versions) if old != new}


def _table(corpus: Corpus, labels: tuple[str, ...]) -> Ints:
    """A row for each span, in a fixed order, with offsets in the ink of its document."""
    spans = corpus.inked(corpus.spans.renamed(str.casefold, first=labels)).in_order()
    base = corpus.ink.offsets(corpus.bounds)[spans.document]
    return np.stack([spans.document, spans.start - base, spans.end - base, spans.label], axis=1)


def _documents(corpus: Corpus, table: Ints) -> Iterator[tuple[bytes, bytes]]:
    rows = pairwise(np.searchsorted(table[:, 0], np.arange(len(corpus) + 1)).tolist())
    inks = pairwise(corpus.ink.offsets(corpus.bounds).tolist())
    for (first, stop), (start, end) in zip(rows, inks, strict=True):
        yield corpus.ink.data[start:end], table[first:stop].tobytes()
