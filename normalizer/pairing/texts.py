"""Finding where a hypothesis changed the text."""

from collections.abc import Iterator

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import Ints, ints
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Finding

_MOST_EDITS = 2_000  # beyond which two texts are simply different
_SAME_CHANGE = 12  # edits closer than this many bytes are reported as one
_SHOWN = 40

_Change = tuple[int, int, int, int]  # a range of the reference's ink, and one of the hypothesis's


def differing(reference: Corpus, hypothesis: Corpus, partner: Ints) -> Ints:
    """The paired documents of the hypothesis whose ink is not their partner's."""
    paired = np.flatnonzero(partner >= 0)
    wanted = reference.ink.offsets(reference.bounds)
    given = hypothesis.ink.offsets(hypothesis.bounds)
    bounds = wanted[partner[paired]], wanted[partner[paired] + 1], given[paired], given[paired + 1]
    expected, found = reference.ink.data, hypothesis.ink.data
    if np.array_equal(bounds[:2], bounds[2:]) and expected == found:
        return paired[:0]
    rows = zip(paired.tolist(), *(bound.tolist() for bound in bounds), strict=True)
    return ints(document for document, a, b, c, d in rows if expected[a:b] != found[c:d])


def text_findings(
    reference: Corpus, hypothesis: Corpus, partner: Ints, documents: Ints, *, every_change: bool
) -> list[Finding]:
    """The first change, or every one, in each of some documents, located in both files."""
    wanted = reference.ink.offsets(reference.bounds)
    given = hypothesis.ink.offsets(hypothesis.bounds)
    changes, owners = [], []
    for document in documents.tolist():
        start, other_start = int(wanted[partner[document]]), int(given[document])
        expected = reference.ink.data[start : wanted[partner[document] + 1]]
        found = hypothesis.ink.data[other_start : given[document + 1]]
        for a, b, c, d in _changes(expected, found, every_change):
            changes.append((start + a, start + b, other_start + c, other_start + d))
            owners.append(document)
    table = np.array(changes, np.int64).reshape(-1, 4).T
    sides = []
    for corpus, owner, (starts, ends) in [
        (reference, partner[ints(owners)], table[:2]),
        (hypothesis, ints(owners), table[2:]),
    ]:
        low, high = corpus.bounds[owner], corpus.bounds[owner + 1]
        starts, ends = (np.clip(edge, low, high) for edge in corpus.ink.text_range(starts, ends))
        starts = np.where(
            utf8.is_continuation(utf8.byte_at(corpus.text, starts)),
            utf8.character_start(corpus.text, starts),
            starts,
        )
        words = utf8.strings(corpus.text, starts, np.minimum(starts + _SHOWN, high))
        at = np.where(
            starts < high, starts, np.maximum(utf8.character_start(corpus.text, high), low)
        )
        places = corpus.source.places(*corpus.origin.locate(at, np.maximum(ends, at)))
        sides.append(zip(places, map(_quoted, words), strict=True))
    return [
        Finding.at(
            place, "changed-text", f"Here is {new} where the reference has {old}.", "", other
        )
        for (other, old), (place, new) in zip(*sides, strict=True)
    ]


def _quoted(text: str) -> str:
    words = text.split()[:4]
    return f"'{' '.join(words)}'" if words else "the end of the text"


def _changes(expected: bytes, found: bytes, every_change: bool) -> Iterator[_Change]:
    size = min(len(expected), len(found))
    unequal = utf8.view(expected)[:size] != utf8.view(found)[:size]
    first = int(unequal.argmax()) if unequal.any() else size
    if every_change:
        from rapidfuzz.distance import Levenshtein

        # The work grows with the length times the edits allowed.
        most = min(_MOST_EDITS, 2**33 // (size + 1))
        edits = Levenshtein.distance(expected, found, score_cutoff=most, score_hint=32)
        if edits <= most:
            blocks = Levenshtein.opcodes(expected, found, score_hint=edits).as_list()
            yield from _merged([block[1:] for block in blocks if block[0] != "equal"])
            return
    yield first, min(first + 1, len(expected)), first, min(first + 1, len(found))


def _merged(changes: list[_Change]) -> Iterator[_Change]:
    current = changes[0]
    for change in changes[1:]:
        if change[0] - current[1] < _SAME_CHANGE:
            current = current[0], change[1], current[2], change[3]
        else:
            yield current
            current = change
    yield current
