"""What scoring keeps of one system on one part of a corpus. Parts add up."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from normalizer.matching.pairs import OUTCOMES, TF, C, F, Matching, Objective, comparable, match
from normalizer.measures.figures import IN_REFERENCE
from normalizer.measures.mistakes import Mistake, list_mistakes
from normalizer.measures.scenes import Scenery
from normalizer.model.arrays import Ints, factorize, piece_of
from normalizer.model.spans import Spans
from normalizer.model.sums import Partial, Stacked
from normalizer.pairing.paired import PairedCorpora
from normalizer.tasks.task import Costs

ENOUGH_DOCUMENTS = 20  # with entities, to resample by document
MEASURES = ("ser", "strict", "spatial", "type", "confusion", "boundaries")
BREAKDOWNS = ("label", "document", "category")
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
    """A kind of row in a matching. An absent side's label is empty."""

    reference: str
    hypothesis: str
    outcome: int


@dataclass
class Tally(Partial):
    """One matching's outcomes, by the labels of its two sides and by document."""

    labels: Counter[Cell]
    by_document: Stacked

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
    by_unit: Stacked | None = None  # outcomes by paragraph or sentence, where documents are few
    unit_names: list[str] = field(default_factory=list)
    boundary_errors: Counter[str] = field(default_factory=Counter)
    noise: NoiseCounts | None = None
    mistakes: list[Mistake] = field(default_factory=list)

    @property
    def unit(self) -> str:
        """What the rows of `units` are."""
        return self.unit_names[0] if self.unit_names else "document"

    @property
    def units(self) -> Ints | None:
        """A row for each unit, and a column for each outcome. It is whole if documents are few."""
        return self.by_unit.array if self.by_unit else None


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
    matchings = {objective: match(wanted, given, objective) for objective in request.objectives}
    tallies = {key: _tally(own, wanted, given, len(corpus)) for key, own in matchings.items()}
    card = Scorecard(tallies)
    matching = matchings[request.costs]

    if "document" in request.by or "category" in request.by:
        card.names = list(corpus.names)
        metadata = (corpus.metadata.get(document, {}) for document in range(len(corpus)))
        card.categories = [own.get("category") for own in metadata]
    if request.resampling and has_few_documents(tallies[request.costs].documents):
        unit_starts = corpus.ink.offsets(corpus.unit_starts())
        units = piece_of(unit_starts, matching.column(wanted.start, given.start))
        card.by_unit = _outcomes_by_group(units, matching, len(unit_starts))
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


def _outcomes_by_group(groups: Ints, matching: Matching, size: int) -> Stacked:
    cells = groups * len(OUTCOMES) + matching.outcome
    counts = np.bincount(cells, minlength=size * len(OUTCOMES))
    return Stacked([counts.reshape(size, len(OUTCOMES))])


def _tally(matching: Matching, wanted: Spans, given: Spans, documents: int) -> Tally:
    # An absent side is -1, which picks the label that is added at the end.
    names = (*wanted.labels, "")
    absent = len(names) - 1
    reference_labels = np.append(wanted.label, absent)[matching.reference]
    hypothesis_labels = np.append(given.label, absent)[matching.hypothesis]
    label_pairs = reference_labels * len(names) + hypothesis_labels
    codes, keys = factorize(label_pairs * len(OUTCOMES) + matching.outcome)

    labels = Counter[Cell]()
    for key, count in zip(keys.tolist(), np.bincount(codes).tolist(), strict=True):
        label_pair, outcome = divmod(key, len(OUTCOMES))
        reference_label, hypothesis_label = divmod(label_pair, len(names))
        labels[Cell(names[reference_label], names[hypothesis_label], outcome)] = count
    owners = matching.column(wanted.document, given.document)
    return Tally(labels, _outcomes_by_group(owners, matching, documents))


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
