"""Putting a tagger's spans into files, but for those that the files cannot hold."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from normalizer.formats.reader import Reader
from normalizer.formats.rewriting import in_place_of, reannotate, unfaithful_files
from normalizer.model.arrays import Bools, ints, mask
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Fault
from normalizer.model.shapes import lost_in, shapes_of
from normalizer.model.spans import Spans
from normalizer.running.batches import Batch

# Each refusal costs a few rewrites of the file. After so many, the rest of a kind is not tried.
_MOST_REFUSALS = 100
_MOST_REFUSALS_IF_NONE_FITS = 8

Rows = list[int]


class Written(NamedTuple):
    """The spans that are in some files' new contents."""

    spans: Spans
    contents: dict[int, bytes]
    faults: list[Fault]  # in the files that are spoilt, as by breaking their schema


class Writer(NamedTuple):
    """Gives the files of a batch, which hold `corpus`, other spans."""

    reader: Reader
    batch: Batch
    corpus: Corpus

    def write(self, spans: Spans) -> Written:
        """Leave out each span that would be misread, or would spoil its file."""
        if not self.batch.format.is_editable:
            return Written(spans, {}, [])
        written = self.attempt(spans)
        if written.faults:
            spoils = self._spoilers(written.spans, written.faults)
            written = self.attempt(written.spans[~spoils])
        if written.faults:
            raise self._refusal(written.faults)
        return written

    def attempt(self, spans: Spans) -> Written:
        """Write the spans that reading the new files back bears out."""
        corpus = self.corpus
        reading = self.reader.reading(self.batch.task)
        while True:
            marked = _with_presumed(corpus, spans)
            contents, faults, reread = reannotate(corpus, marked, self.batch.format, reading)
            if reread is None:
                return Written(spans, contents, faults)
            if not faults or not (is_lost := lost_in(reread, corpus, spans)).any():
                break
            spans = spans[~is_lost]
        if faults:
            self._refuse_unencodable(faults, unfaithful_files(corpus.with_spans(marked), reread))
        after = in_place_of(corpus, marked)
        invalid = self.batch.format.newly_invalid(corpus, after, reread.source, self.batch.task)
        return Written(spans, contents, faults + invalid)

    def _refuse_unencodable(self, faults: Sequence[Fault], unfaithful: set[str]) -> None:
        """A file that reads back well has failed for its encoding, which is no span's fault."""
        source = self.corpus.source
        for fault, file in zip(faults, source.files_with(faults).tolist(), strict=True):
            if source.files[file].name not in unfaithful:
                raise self._refusal([fault])

    def _refusal(self, faults: Sequence[Fault]) -> AnnonormError:
        message = "These files cannot be given the tagger's spans. Convert them, then tag those."
        return AnnonormError(message, self.corpus.source.findings(faults))

    def _spoilers(self, spans: Spans, faults: Sequence[Fault]) -> Bools:
        """Which spans cause the faults. Each file is tried alone, so that a trial costs little."""
        source = self.corpus.source
        spoilt = {source.files[file].name for file in source.files_with(faults).tolist()}
        spoils = np.zeros(len(spans), bool)
        for entry in self.batch.entries:
            if entry.name not in spoilt:
                continue
            alone = self.reader.read_as_written([entry], self.batch.task)
            writer = Writer(self.reader, self.batch._replace(entries=[entry]), alone)
            first = self.corpus.file_names.index(entry.name)
            is_own = (spans.document >= first) & (spans.document < first + len(alone))
            own = _counted_from(first, self.corpus, spans[is_own])
            spoils[is_own] = ~_Sieve(writer, own).harmless()
        return spoils


class _Sieve:
    """Finds the spans that one file can take, by halving.

    A file mostly takes all the spans of a kind or none, so kinds are tried before single spans.
    """

    def __init__(self, writer: Writer, spans: Spans) -> None:
        self._writer = writer
        self._spans = spans
        self._taken: Rows = []

    def harmless(self) -> Bools:
        """Which spans can be written together."""
        corpus = self._writer.corpus
        # A schema may demand the spans that the file has, so every trial has those.
        own_shapes = set(shapes_of(corpus, corpus.spans))
        found_again = []
        by_kind: dict[Hashable, Rows] = defaultdict(list)
        shapes = shapes_of(corpus, self._spans)
        for row, (shape, kind) in enumerate(zip(shapes, self._kinds(), strict=True)):
            if shape in own_shapes:
                found_again.append(row)
            else:
                by_kind[kind].append(row)

        if not self._take(found_again):
            return mask(len(self._spans), ints(found_again))
        for rows in self._refused(list(by_kind.values())):
            self._take_some(rows)
        return mask(len(self._spans), ints(self._taken))

    def _kinds(self) -> Iterator[Hashable]:
        """Each span's label, the markup around it, and whether it starts inside another span."""
        spans = self._spans
        corpus = self._writer.corpus
        ranges = corpus.origin.locate(spans.start, spans.end)
        surroundings = self._writer.batch.format.surroundings(corpus.source, *ranges)
        earlier_end = np.maximum.accumulate(np.append(0, spans.end))[:-1]
        is_nested = spans.start < earlier_end
        return zip(spans.names(), surroundings, is_nested.tolist(), strict=True)

    def _take_some(self, rows: Rows) -> None:
        """Take what can be taken of a kind that was refused as a whole."""
        if len(rows) == 1:
            return
        taken_before = len(self._taken)
        for refusals, _ in enumerate(self._refused([[row] for row in rows]), 1):
            none_fits = len(self._taken) == taken_before
            if refusals >= (_MOST_REFUSALS_IF_NONE_FITS if none_fits else _MOST_REFUSALS):
                return

    def _refused(self, groups: Sequence[Rows]) -> Iterator[Rows]:
        """Take each group that fits as a whole, and yield the others."""
        if not groups or self._take(list(chain.from_iterable(groups))):
            return
        if len(groups) == 1:
            yield groups[0]
            return
        half = len(groups) // 2
        yield from self._refused(groups[:half])
        yield from self._refused(groups[half:])

    def _take(self, rows: Rows) -> bool:
        """Add some spans to those taken, if the file stays sound."""
        together = sorted(self._taken + rows)
        if self._writer.attempt(self._spans[ints(together)]).faults:
            return False
        self._taken = together
        return True


def _counted_from(document: int, corpus: Corpus, spans: Spans) -> Spans:
    """Some spans of a corpus, as if it began at one of its documents."""
    start = spans.start - corpus.bounds[document]
    end = spans.end - corpus.bounds[document]
    return replace(spans, start=start, end=end, document=spans.document - document)


def _with_presumed(corpus: Corpus, spans: Spans) -> Spans:
    """The elements that `--labels` does not name stay as they are."""
    elements = corpus.spans[corpus.origin.presumed]
    if not len(elements):
        return spans
    elements = replace(elements, detail=None)
    return elements.followed_by(spans.renamed(str, first=elements.labels)).in_order()
