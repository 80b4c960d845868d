"""Lists of tag lists in memory, as seqeval takes them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count

import numpy as np

from normalizer.formats.columns.tagging import Tagging
from normalizer.model.arrays import Ints, distinct, ints, offsets, piece_of
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Fault
from normalizer.model.origin import Origin
from normalizer.model.source import File, Source
from normalizer.model.spans import Spans


def decode(sequences: Iterable[Sequence[str]], bounds: Ints, files: Ints) -> Tagging:
    """The entities of some sequences laid end to end, which start at `bounds`."""
    table: dict[str, int] = defaultdict(count(1).__next__, {"O": 0})
    codes = np.fromiter(
        map(table.__getitem__, chain.from_iterable(sequences)), np.int32, bounds[-1]
    )
    for tag in table:
        if not isinstance(tag, str):
            raise AnnonormError(f"Tags must be strings such as 'B-PER', not {tag!r}.")
    rows = np.flatnonzero(codes)
    return Tagging(rows, codes[rows], list(table), distinct(bounds), files)


def read_tag_lists(sequences: Sequence[Sequence[str]], name: str) -> Corpus:
    """One document with a character for each token, and a sentence for each list."""
    if str in set(map(type, sequences)):
        raise AnnonormError(f"The {name} must be a list of tag lists, not a list of tags.")
    bounds = offsets(ints(map(len, sequences)))
    zero = np.zeros(1, np.int64)
    tagging = decode(sequences, bounds, zero)
    for row in tagging.bad_rows[:1]:
        sequence = int(piece_of(bounds, row))
        tag = sequences[sequence][row - bounds[sequence]]
        raise AnnonormError(f"{tag!r}, in list {sequence} of the {name}, is not a tag.")
    text = b"x" * int(bounds[-1])
    document = np.zeros(len(tagging.first), np.int64)
    return Corpus(
        text=text,
        bounds=np.array([0, len(text)]),
        ids=[None],
        anchors=zero,
        spans=Spans(tagging.first, tagging.last + 1, tagging.label, document, tagging.labels),
        origin=Origin(source=Source.of([File(name, "tags")], [text]), pieces=(zero, zero)),
        breaks=bounds[:-1],
        unit="sentence",
        faults=[Fault(code, row, row + 1, message) for code, row, message in tagging.faults()],
    )
