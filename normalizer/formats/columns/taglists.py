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

_MOST_TAGS = 50_000  # so that each has a character of its own below UTF-16's surrogates


def decode_tags(sequences: Iterable[Sequence[str]], bounds: Ints, files: Ints) -> Tagging:
    """The entities of some sequences laid end to end.

    `bounds` has the first row of each and the number of rows; `files`, each file's first row.
    """
    # One character for each tag: joining them is the quickest way from objects to an array.
    unused_characters = map(chr, range(1, _MOST_TAGS))
    characters: dict[str, str] = defaultdict(unused_characters.__next__, {"O": "\0"})
    joined = "".join(map(characters.__getitem__, chain.from_iterable(sequences)))
    if len(joined) < bounds[-1]:  # running out of characters ends the joining early
        raise AnnonormError(f"There are more than {_MOST_TAGS:,} different tags.")
    codes = np.frombuffer(joined.encode("utf-16-le"), "<u2")

    tags = list(characters)
    for tag in tags:
        if not isinstance(tag, str):
            raise AnnonormError(f"Tags must be strings such as 'B-PER', not {tag!r}.")
    rows = np.flatnonzero(codes != 0)
    breaks = bounds[changes(bounds)]
    return Tagging(rows, codes[rows].astype(np.intp), tags, breaks=breaks, files=files)


def read_tag_lists(sequences: Sequence[Sequence[str]], sizes: Ints, name: str) -> Corpus:
    """One document with a character for each token, and a sentence for each list.

    `sizes` has the length of each list, and `name` is what messages call them all.
    """
    if len(sequences) and isinstance(sequences[0], str):
        raise AnnonormError(f"The {name} must be a list of tag lists, not a list of tags.")
    bounds = offsets(sizes)
    only_start = np.zeros(1, np.int64)
    tagging = decode_tags(sequences, bounds, files=only_start)
    if len(tagging.bad_rows):
        row = tagging.bad_rows[0]
        sequence = int(piece_of(bounds, row))
        tag = sequences[sequence][row - bounds[sequence]]
        raise AnnonormError(f"{tag!r}, in list {sequence} of the {name}, is not a tag.")

    text = b"x" * int(bounds[-1])
    source = Source.of([File(name, "tags")], [text])
    return Corpus(
        text=text,
        bounds=np.array([0, len(text)]),
        ids=[None],
        anchors=only_start,
        spans=Spans(
            start=tagging.first,
            end=tagging.last + 1,
            label=tagging.label,
            document=np.zeros(len(tagging.first), np.int64),
            labels=tagging.labels,
        ),
        origin=Origin(source=source, pieces=(only_start, only_start)),
        breaks=bounds[:-1],
        unit="sentence",
        faults=[Fault(code, row, row + 1, message) for code, row, message in tagging.faults()],
    )
