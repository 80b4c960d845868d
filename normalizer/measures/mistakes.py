"""Each error of a matching, in its context."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from normalizer.matching.pairs import OUTCOMES, C, I, Matching
from normalizer.measures.scenes import Scene, Scenery
from normalizer.model.arrays import Ints
from normalizer.model.corpus import Corpus
from normalizer.model.mentions import Mention, mentions_in_context
from normalizer.model.proposals import NEW, coordinates_of
from normalizer.model.spans import Spans
from normalizer.pairing.paired import PairedCorpora


@dataclass(frozen=True, slots=True)
class Mistake:
    """One error. The place is the reference span's or, for an insertion, the hypothesis span's."""

    outcome: str
    document: str
    path: str
    line: int
    column: int
    reference: Mention | None
    hypothesis: Mention | None
    scene: Scene | None = field(default=None, repr=False, compare=False, metadata={"json": False})


def list_mistakes(
    pairing: PairedCorpora,
    reference: Spans,
    hypothesis: Spans,
    matching: Matching,
    starts: Ints,
    documents: Ints,
    scenery: Scenery | None,
) -> list[Mistake]:
    """The errors in reading order, given where each row of the matching starts and its document."""
    rows = np.flatnonzero(matching.outcome != C)
    rows = rows[np.argsort(starts[rows], kind="stable")]
    outcomes = matching.outcome[rows]
    reference_rows = matching.reference[rows]
    hypothesis_rows = matching.hypothesis[rows]

    reference_places = _places(pairing.reference, reference, reference_rows[outcomes != I])
    insertion_places = _places(pairing.hypothesis, hypothesis, hypothesis_rows[outcomes == I])
    scenes: Sequence[Scene | None] = [None] * len(rows)
    if scenery:
        scenes = scenery.of_errors(pairing, reference, hypothesis, reference_rows, hypothesis_rows)
    columns = zip(
        outcomes.tolist(),
        documents[rows].tolist(),
        _mentions(pairing.reference, reference, reference_rows),
        _mentions(pairing.hypothesis, hypothesis, hypothesis_rows),
        scenes,
        strict=True,
    )
    names = pairing.reference.names
    mistakes = []
    for outcome, document, reference_mention, hypothesis_mention, scene in columns:
        places = insertion_places if outcome == I else reference_places
        path, line, column = next(places)
        mistake = Mistake(
            outcome=OUTCOMES[outcome],
            document=names[document],
            path=path,
            line=line,
            column=column,
            reference=reference_mention,
            hypothesis=hypothesis_mention,
            scene=scene,
        )
        mistakes.append(mistake)
    return mistakes


def _places(corpus: Corpus, spans: Spans, rows: Ints) -> Iterator[tuple[str, int, int]]:
    """The path, line and column of each of the given spans."""
    own_rows = np.where(rows < len(corpus.spans), rows, NEW)  # a decision may have added some
    paths, lines, columns = coordinates_of(corpus, own_rows, spans[rows])
    return zip(paths, lines, columns, strict=True)


def _mentions(corpus: Corpus, spans: Spans, rows: Ints) -> list[Mention | None]:
    """The mention of each of the given spans; None for a negative row, which is an absent side."""
    is_present = rows >= 0
    mentions = iter(mentions_in_context(corpus, spans[rows[is_present]]))
    return [next(mentions) if present else None for present in is_present.tolist()]
