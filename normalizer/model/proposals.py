"""Changes by column, before they become records for people to read."""

from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from normalizer.model.arrays import Ints
from normalizer.model.changes import Anchor, Change, Decision, Kind
from normalizer.model.corpus import Corpus
from normalizer.model.mentions import mentions_in_context
from normalizer.model.source import Coordinates
from normalizer.model.spans import Spans

NEW = -1  # in place of the row of a span that the corpus does not have


class Proposals(NamedTuple):
    """Two versions of some spans of a corpus. An absent version has the other's range, dropped."""

    rows: Ints  # among the corpus's spans, or NEW
    before: Spans
    after: Spans
    causes: Sequence[str]
    reasons: Sequence[str]
    kind: Kind = "change"
    decision: Decision | None = None

    def only(self, indices: Ints) -> "Proposals":
        """Some of them, by their positions here."""
        return self._replace(
            rows=self.rows[indices],
            before=self.before[indices],
            after=self.after[indices],
            causes=[self.causes[index] for index in indices.tolist()],
            reasons=[self.reasons[index] for index in indices.tolist()],
        )

    def changes(self, corpus: Corpus, anchors: Iterable[Anchor | None] = ()) -> list[Change]:
        """A record for each."""
        paths, lines, columns = coordinates_of(corpus, self.rows, self.before)
        documents = [corpus.names[document] for document in self.before.document.tolist()]
        old = mentions_in_context(corpus, self.before)
        new = mentions_in_context(corpus, self.after)
        verdicts = repeat(self.kind), chain(anchors, repeat(None)), repeat(self.decision)
        # By column, as a log may have a change for every span.
        place = paths, lines, columns, documents
        return list(map(Change, *place, self.causes, old, new, self.reasons, *verdicts))


def coordinates_of(corpus: Corpus, rows: Ints, spans: Spans) -> Coordinates:
    """Where the files declare some spans or, for those that are NEW, have their text."""
    is_new = rows == NEW
    positions = np.zeros(len(rows), np.int64)
    positions[~is_new], _ = corpus.origin.locate_spans(corpus.spans, rows[~is_new])
    if is_new.any():
        positions[is_new], _ = corpus.origin.locate(spans.start[is_new], spans.end[is_new])
    return corpus.source.coordinates(positions)
