"""Lists of tag lists in memory, as seqeval takes them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from normalizer.formats.columns.tagging import Tagging
from normalizer.model.arrays import Ints, changes, offsets, piece_of
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Fault
from normalizer.model.origin import Origin
from normalizer.model.source import File, Source
from normalizer.model.spans import Spans

_MOST_TAGS = 50_000


def decode(sequences: Iterable[Sequence[str]], bounds: Ints, files: Ints) -> Tagging:
    """The entities of some sequences laid end to end, which start at `bounds`."""
    # One character for each tag: joining them is the quickest way from objects to an array.
    table: dict[str, str] = defaultdict(map(chr, range(1, _MOST_TAGS)).__next__, {"O": "\0"})
    joined = "".join(map(table.__getitem__, chain.from_iterable(sequences)))
    if len(joined) < bounds[-1]:
        raise AnnonormError(f"There are more than {_MOST_TAGS:,} different tags.")
    codes = np.frombuffer(joined.encode("utf-16-le"), "<u2")
    for tag in table:
        if not isinstance(tag, str):
            raise AnnonormError(f"Tags must be strings such as 'B-PER', not {tag!r}.")
    rows = np.flatnonzero(codes != 0)
    return Tagging(rows, codes[rows].astype(np.intp), list(table), bounds[changes(bounds)], files)


def read_tag_lists(sequences: Sequence[Sequence[str]], sizes: Ints, name: str) -> Corpus:
    """One document with a character for each token, and a sentence for each list."""
    if len(sequences) and isinstance(sequences[0], str):
        raise AnnonormError(f"The {name} must be a list of tag lists, not a list of tags.")
    bounds = offsets(sizes)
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
