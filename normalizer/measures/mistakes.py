"""Each error of a matching, in its context."""

from dataclasses import dataclass

import numpy as np

from normalizer.matching.pairs import OUTCOMES, C, Matching
from normalizer.model.arrays import Ints
from normalizer.model.corpus import Corpus
from normalizer.model.mentions import Mention, mentions_in_context
from normalizer.model.spans import Spans
from normalizer.pairing.paired import PairedCorpora


@dataclass(frozen=True, slots=True)
class Mistake:
    """The place is the reference span's or, for an insertion, the hypothesis span's."""

    outcome: str
    document: str
    path: str
    line: int
    column: int
    reference: Mention | None
    hypothesis: Mention | None


def list_mistakes(
    pairing: PairedCorpora,
    reference: Spans,
    hypothesis: Spans,
    matching: Matching,
    starts: Ints,
    documents: Ints,
) -> list[Mistake]:
    """In reading order, given where each row of the matching starts and its document."""
    rows = np.flatnonzero(matching.outcome != C)
    rows = rows[np.argsort(starts[rows], kind="stable")]
    wanted = _sightings(pairing.reference, reference, matching.reference[rows])
    given = _sightings(pairing.hypothesis, hypothesis, matching.hypothesis[rows])
    names = pairing.reference.names
    columns = matching.outcome[rows].tolist(), documents[rows].tolist(), wanted, given
    mistakes = []
    for outcome, document, left, right in zip(*columns, strict=True):
        place = (left or right or _NOWHERE)[1]
        mentions = left and left[0], right and right[0]
        mistakes.append(Mistake(OUTCOMES[outcome], names[document], *place, *mentions))
    return mistakes


_Sighting = tuple[Mention, tuple[str, int, int]]
_NOWHERE = (None, ("", 0, 0))


def _sightings(corpus: Corpus, spans: Spans, rows: Ints) -> list[_Sighting | None]:
    present = rows[rows >= 0]
    places = corpus.source.coordinates(corpus.origin.locate_spans(corpus.spans, present)[0])
    found = zip(mentions_in_context(corpus, spans[present]), zip(*places, strict=True), strict=True)
    return [next(found) if row >= 0 else None for row in rows.tolist()]
