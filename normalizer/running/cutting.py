"""Cutting a large file into pieces, each of which is read as a small file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from normalizer.formats.borders import Borders
from normalizer.formats.decoding import encoding_of
from normalizer.formats.inputs import Entry, Input
from normalizer.formats.pieces import choices_of
from normalizer.formats.reader import Reader
from normalizer.formats.scanning import can_be_scanned, document_starts, sentence_starts
from normalizer.model import thresholds
from normalizer.model.arrays import Ints
from normalizer.model.parts import Part, Sections, Whole, WholeFileNeeded
from normalizer.model.source import BOM, File, Source
from normalizer.storage.pieces import piece_of_file, spots_at
from normalizer.storage.resources import Resource
from normalizer.tasks.task import Task

_BEGINNING_BYTES = 2**17  # in which a format must find its first document
_KEPT_BEGINNING_BYTES = 2**14  # more than any format learns a layout from
# A format may read and write a file of one document in another way than a file of several.
_FEWEST_IN_A_PIECE = 2


@dataclass(frozen=True, eq=False)
class CutFile:
    """A file with the borders of its sections, which are its documents or its sentences."""

    entry: Entry
    whole: Whole
    bounds: Ints  # of the sections, from 0 to the file's size

    def runs(self) -> list[range]:
        """Its sections in order, about a batch of them at a time."""
        count = self.whole.sections
        firsts = [0]
        while (following := self._end_of_run(firsts[-1])) <= count - _FEWEST_IN_A_PIECE:
            firsts.append(following)
        return [range(first, stop) for first, stop in pairwise([*firsts, count])]

    def pieces(self, groups: Sequence[Sections]) -> list[Entry]:
        """A piece for each group of sections. None may be empty, and each must be in order."""
        (file,) = self.entry.files
        ranges = [list(self._ranges_of(group)) for group in groups]
        starts = sorted({start for own in ranges for start, _ in own})
        spots = dict(zip(starts, spots_at(file, starts, self.whole.encoding), strict=True))
        pieces = []
        for group, own in zip(groups, ranges, strict=True):
            placed = [(spots[start], end) for start, end in own]
            piece = piece_of_file(file, Part(self.whole, group), placed)
            pieces.append(self.entry._replace(files=(piece,)))
        return pieces

    def sample(self) -> Entry:
        """A piece with its first few sections."""
        count = int(np.searchsorted(self.bounds, thresholds.SAMPLED_BYTES))
        (piece,) = self.pieces([range(min(count, self.whole.sections))])
        return piece

    def _end_of_run(self, first: int) -> int:
        limit = self.bounds[first] + thresholds.BATCH_BYTES
        fitting = int(np.searchsorted(self.bounds, limit, "right")) - 1
        return max(fitting, first + _FEWEST_IN_A_PIECE)

    def _ranges_of(self, sections: Sections) -> Iterator[tuple[int, int]]:
        """The bytes of each run of consecutive sections."""
        runs: Sequence[Sections] = [sections]
        if not isinstance(sections, range):
            runs = np.split(sections, np.flatnonzero(np.diff(sections) > 1) + 1)
        for run in runs:
            yield int(self.bounds[run[0]]), int(self.bounds[run[-1] + 1])


def is_large(entry: Entry) -> bool:
    """Whether it is worth cutting."""
    return len(entry.files) == 1 and entry.size > thresholds.UNCUT_BYTES


def cut(
    given: Input, entry: Entry, reader: Reader, task: Task, *, by_sentence: bool = False
) -> CutFile | None:
    """One of an input's files, if it can be cut. `by_sentence` allows cuts within a document."""
    if len(entry.files) != 1 or entry.files[0].path in given.cuts.needed_whole:
        return None
    try:
        file = _with_borders(given, entry, reader, task, by_sentence)
        if file is None:
            return None
        choices = choices_of(reader.read_as_written([file.sample()], task))
    except (WholeFileNeeded, OSError, LookupError, UnicodeError):
        return None  # reading it whole will say what is wrong with it
    return replace(file, whole=file.whole._replace(choices=choices))


def _with_borders(
    given: Input, entry: Entry, reader: Reader, task: Task, by_sentence: bool
) -> CutFile | None:
    (file,) = entry.files
    beginning = file.read(_BEGINNING_BYTES)
    encoding = encoding_of(beginning, reader.settings.encoding)
    if not can_be_scanned(encoding):
        return None
    source = Source.of([File(file.path, entry.name)], [beginning])
    borders = entry.format.borders(source, reader.reading(task))
    if borders is None:
        return None
    starts = _starts(given, file, borders, of_sentences=False)
    is_one_document = starts is not None and len(starts) == 1
    if is_one_document:
        starts = _starts(given, file, borders, of_sentences=True) if by_sentence else None
    if starts is None:
        return None
    kept = beginning[:_KEPT_BEGINNING_BYTES].removeprefix(BOM).decode(encoding, "ignore").encode()
    whole = Whole(file.size, encoding, kept, borders.frame, len(starts), is_one_document)
    return CutFile(entry, whole, np.append(starts, file.size))


def _starts(given: Input, file: Resource, borders: Borders, *, of_sentences: bool) -> Ints | None:
    """Where the sections start. A job with several passes scans a file only once."""
    known = given.cuts.borders
    if (file, of_sentences) not in known:
        scan = sentence_starts if of_sentences else document_starts
        known[file, of_sentences] = scan(file, borders)
    return known[file, of_sentences]
