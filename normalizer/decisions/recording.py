"""Records of changes that a decision can find again, for a log or a review."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from normalizer.decisions.anchors import Anchorage
from normalizer.model.changes import Change
from normalizer.model.corpus import Corpus
from normalizer.model.proposals import NEW, Proposals
from normalizer.model.review import ReviewedDocument
from normalizer.model.shapes import Shape, rows_by_shape, shapes_of
from normalizer.model.sums import Partial
from normalizer.storage.ledger import Ledger


@dataclass
class Recorded(Partial):
    """Anchored changes in reading order and, for a review, the same with their documents."""

    changes: Ledger[Change] = field(default_factory=Ledger)
    documents: list[ReviewedDocument] = field(default_factory=list)

    @classmethod
    def of(
        cls, corpus: Corpus, proposed: Iterable[Proposals], *, with_documents: bool
    ) -> "Recorded":
        """From the proposals for one batch."""
        proposed = [own for own in proposed if len(own.rows)]
        if not proposed:
            return cls()
        anchorage = Anchorage(corpus)
        changes = [change for own in proposed for change in _anchored(corpus, anchorage, own)]
        documents = np.concatenate([own.before.document for own in proposed])
        rows = np.concatenate([own.rows for own in proposed])
        # A span goes by where it stood at first, so that its steps keep their order.
        starts = np.concatenate([own.before.start for own in proposed])
        starts[rows != NEW] = corpus.spans.start[rows[rows != NEW]]
        by_document = defaultdict(list)
        for index in np.lexsort((rows, starts, documents)).tolist():
            by_document[documents.item(index)].append(changes[index])

        recorded = cls(Ledger(chain.from_iterable(by_document.values())))
        if with_documents:
            whole = corpus.documents()
            recorded.documents = [ReviewedDocument(whole[n], own) for n, own in by_document.items()]
        return recorded


def _anchored(corpus: Corpus, anchorage: Anchorage, proposals: Proposals) -> list[Change]:
    twins = _twins(corpus, shapes_of(corpus, proposals.before), shapes_of(corpus, proposals.after))
    return proposals.changes(corpus, anchorage.anchors(proposals.before, twins))


def _twins(corpus: Corpus, old: Sequence[Shape], new: Sequence[Shape]) -> Iterator[tuple[int, int]]:
    """For each change, how many spans like its old one it leaves, and like its new one it finds.

    Only with these can a decision that adds or removes a duplicate tell that it has been applied.
    """
    rows = rows_by_shape(corpus, corpus.spans, [*old, *new])
    taken = Counter[Shape]()
    made = Counter[Shape]()
    for before, after in zip(old, new, strict=True):
        taken[before] += 1
        left = max(len(rows.get(before, ())) - taken[before], 0)
        found = len(rows.get(after, ())) + made[after] if after[2] else 0
        made[after] += 1
        yield left, found
