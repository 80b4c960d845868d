"""Records of changes that a decision can find again, for a log or a review."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from normalizer.decisions.anchors import Anchorage
from normalizer.decisions.shapes import Shape, rows_by_shape, shapes_of
from normalizer.model.changes import Change
from normalizer.model.corpus import Corpus
from normalizer.model.proposals import Proposals
from normalizer.model.review import ReviewedDocument
from normalizer.model.sums import Partial


@dataclass
class Recorded(Partial):
    """Anchored changes in reading order and, for a review, the same with their documents."""

    changes: list[Change] = field(default_factory=list)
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
        by_document = defaultdict(list)
        for proposals in proposed:
            documents = proposals.before.document.tolist()
            anchored = _anchored(corpus, anchorage, proposals)
            for document, change in zip(documents, anchored, strict=True):
                by_document[document].append(change)

        recorded = cls()
        whole_documents = corpus.documents() if with_documents else []
        for document, changes in sorted(by_document.items()):
            changes.sort(key=lambda change: (change.before.start, -change.before.end))
            recorded.changes += changes
            if with_documents:
                recorded.documents.append(ReviewedDocument(whole_documents[document], changes))
        return recorded


def _anchored(corpus: Corpus, anchorage: Anchorage, proposals: Proposals) -> Iterator[Change]:
    old = shapes_of(corpus, proposals.before)
    new = shapes_of(corpus, proposals.after)
    columns = proposals.changes(corpus), proposals.before.document.tolist(), old
    twins = _twins(corpus, old, new)
    for change, document, (start, _, _), own_twins in zip(*columns, twins, strict=True):
        yield replace(change, anchor=anchorage.anchor(document, start, change.before, own_twins))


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
