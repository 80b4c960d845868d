"""What scoring keeps of one system on one part of a corpus. Parts add up."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from normalizer.matching.pairs import OUTCOMES, TF, C, F, Matching, Objective, comparable, match
from normalizer.measures import groups
from normalizer.measures.figures import IN_REFERENCE
from normalizer.measures.groups import Groups
from normalizer.measures.mistakes import Mistake, list_mistakes
from normalizer.measures.scenes import Scenery
from normalizer.model.arrays import Ints, factorize, piece_of
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.model.sums import Partial, Stacked
from normalizer.pairing.paired import PairedCorpora
from normalizer.tasks.task import Costs

ENOUGH_DOCUMENTS = 20  # with entities, to resample by document
MEASURES = ("ser", "strict", "spatial", "type", "confusion", "boundaries")
BREAKDOWNS = ("label", "document", "category", "length", "seen")
_SPATIAL_MEASURES = frozenset({"strict", "spatial", "type"})


@dataclass(frozen=True)
class Request:
    """What is wanted, so that nothing else is computed."""

    costs: Costs
    second_costs: Costs | None = None
    measures: Sequence[str] = ("ser",)
    by: Sequence[str] = ()
    errors: bool = False
    resampling: bool = False
    details: bool = False  # what only a report shows
    seen: frozenset[bytes] = frozenset()  # the mentions of a training corpus

    @property
    def names_documents(self) -> bool:
        """Whether a breakdown needs to know which document is which."""
        return "document" in self.by or "category" in self.by

    @property
    def objectives(self) -> list[Objective]:
        """Each of them needs a matching of its own."""
        objectives: list[Objective] = [self.costs]
        if self.second_costs:
            objectives.append(self.second_costs)
        if _SPATIAL_MEASURES.intersection(self.measures):
            objectives.append("spatial")
        return objectives


class Cell(NamedTuple):
    """A kind of row in a matching. An absent side's group is empty."""

    reference: str
    hypothesis: str
    outcome: int


@dataclass
class Tally(Partial):
    """One matching's outcomes, by the groups of its two sides and by document."""

    cells: dict[str, Counter[Cell]]  # for each breakdown that sorts spans
    by_document: Stacked
    by_unit: Stacked | None = None  # by paragraph or sentence; it is whole if documents are few

    @property
    def documents(self) -> Ints:
        """A row for each document, and a column for each outcome."""
        return self.by_document.array

    @property
    def total(self) -> list[int]:
        """How often each outcome occurs."""
        total: list[int] = self.documents.sum(axis=0).tolist()
        return total


@dataclass
class NoiseCounts(Partial):
    """How an aligned text differs from the reference's, and how many errors that may explain."""

    words: int
    word_errors: int
    errors_on_misrecognised_words: int


@dataclass
class Scorecard(Partial):
    """All from which a system's scores are computed."""

    tallies: dict[Objective, Tally]
    names: list[str] = field(default_factory=list)  # of the documents, for a breakdown
    categories: list[str | None] = field(default_factory=list)
    unit_names: list[str] = field(default_factory=list)
    boundary_errors: Counter[str] = field(default_factory=Counter)
    noise: NoiseCounts | None = None
    mistakes: list[Mistake] = field(default_factory=list)

    @property
    def unit(self) -> str:
        """What the rows of the tallies' `by_unit` are."""
        return self.unit_names[0] if self.unit_names else "document"


class Gathered(NamedTuple):
    """A scorecard, and the matching at the main costs from which it comes."""

    card: Scorecard
    matching: Matching


def has_few_documents(documents: Ints) -> bool:
    """Whether too few documents hold an entity to resample them, given their outcomes."""
    return bool(np.count_nonzero(documents @ IN_REFERENCE) < ENOUGH_DOCUMENTS)


def gather(
    paired: PairedCorpora,
    reference: Spans,
    hypothesis: Spans,
    request: Request,
    scenery: Scenery | None = None,
) -> Gathered:
    """Match two versions of the pair's spans, each given on its own text.

    With a `scenery`, each error also gets its whole document.
    """
    corpus = paired.reference
    wanted, given = comparable(
        paired.place_reference(reference), paired.place_hypothesis(hypothesis)
    )
    alternatives = paired.placed_alternatives()
    matchings = {key: match(wanted, given, key, alternatives) for key in request.objectives}
    groupings = _groupings(corpus, wanted, given, request)
    tallies = {}
    for objective, own in matchings.items():
        cells = {name: _cells(own, grouping) for name, grouping in groupings.items()}
        documents = own.column(wanted.document, given.document)
        by_document = _outcomes_by_part(documents, own, len(corpus))
        by_document.continues = corpus.continues_document
        tallies[objective] = Tally(cells, by_document)
    card = Scorecard(tallies)
    matching = matchings[request.costs]

    if request.names_documents:
        card.names = list(corpus.names)
        metadata = (corpus.metadata.get(document, {}) for document in range(len(corpus)))
        card.categories = [own.get("category") for own in metadata]
    if request.resampling and has_few_documents(tallies[request.costs].documents):
        unit_starts = corpus.ink.offsets(corpus.unit_starts())
        for objective, own in matchings.items():
            units = piece_of(unit_starts, own.column(wanted.start, given.start))
            tallies[objective].by_unit = _outcomes_by_part(units, own, len(unit_starts))
        card.unit_names = [corpus.unit]
    if "boundaries" in request.measures or request.details:
        card.boundary_errors = _boundary_errors(matching, wanted, given)
    if paired.alignment:
        card.noise = _noise(paired, reference, hypothesis, matching)
    if request.errors:
        starts = matching.column(wanted.start, given.start)
        documents = matching.column(wanted.document, given.document)
        card.mistakes = list_mistakes(
            paired, reference, hypothesis, matching, starts, documents, scenery
        )
    return Gathered(card, matching)


def _groupings(corpus: Corpus, wanted: Spans, given: Spans, request: Request) -> dict[str, Groups]:
    groupings = {"label": groups.by_label(wanted, given)}
    if "length" in request.by:
        groupings["length"] = groups.by_length(corpus, wanted, given)
    if "seen" in request.by:
        groupings["seen"] = groups.by_novelty(corpus, wanted, given, request.seen)
    return groupings


def _outcomes_by_part(parts: Ints, matching: Matching, size: int) -> Stacked:
    cells = parts * len(OUTCOMES) + matching.outcome
    counts = np.bincount(cells, minlength=size * len(OUTCOMES))
    return Stacked([counts.reshape(size, len(OUTCOMES))])


def _cells(matching: Matching, grouping: Groups) -> Counter[Cell]:
    # An absent side is -1, which picks the group that is added at the end.
    names = (*grouping.names, "")
    absent = len(names) - 1
    of_reference = np.append(grouping.reference, absent)[matching.reference]
    of_hypothesis = np.append(grouping.hypothesis, absent)[matching.hypothesis]
    # An accepted alternative counts as the span that it stands for.
    of_hypothesis = np.where(matching.outcome == C, of_reference, of_hypothesis)
    group_pairs = of_reference * len(names) + of_hypothesis
    codes, keys = factorize(group_pairs * len(OUTCOMES) + matching.outcome)

    cells = Counter[Cell]()
    for key, count in zip(keys.tolist(), np.bincount(codes).tolist(), strict=True):
        group_pair, outcome = divmod(key, len(OUTCOMES))
        wanted, given = divmod(group_pair, len(names))
        cells[Cell(names[wanted], names[given], outcome)] = count
    return cells


def _boundary_errors(matching: Matching, wanted: Spans, given: Spans) -> Counter[str]:
    rows = np.flatnonzero((matching.outcome == F) | (matching.outcome == TF))
    expected = wanted[matching.reference[rows]]
    found = given[matching.hypothesis[rows]]
    kinds = {
        "start_too_early": found.start < expected.start,
        "start_too_late": found.start > expected.start,
        "end_too_early": found.end < expected.end,
        "end_too_late": found.end > expected.end,
        "both_edges": (found.start != expected.start) & (found.end != expected.end),
    }
    return Counter({kind: int(np.count_nonzero(holds)) for kind, holds in kinds.items()})


def _noise(
    paired: PairedCorpora, reference: Spans, hypothesis: Spans, matching: Matching
) -> NoiseCounts:
    alignment = paired.alignment
    assert alignment is not None
    in_reference, in_hypothesis = paired.misrecognised(reference, hypothesis)
    # An absent side is -1, which picks the False that is added at the end.
    is_noisy = np.append(in_reference, False)[matching.reference]
    is_noisy |= np.append(in_hypothesis, False)[matching.hypothesis]
    errors = int(np.count_nonzero(is_noisy & (matching.outcome != C)))
    return NoiseCounts(alignment.words, alignment.word_errors, errors)
