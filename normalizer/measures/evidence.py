"""What scoring keeps of one system on one part of a corpus. Parts add up in any order."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from normalizer.matching.pairs import OUTCOMES, TF, C, F, Matching, Objective, comparable, match
from normalizer.measures.figures import IN_REFERENCE
from normalizer.measures.mistakes import Mistake, list_mistakes
from normalizer.model.arrays import Ints, factorize, piece_of
from normalizer.model.spans import Spans
from normalizer.pairing.paired import PairedCorpora
from normalizer.tasks.task import Costs

ENOUGH_DOCUMENTS = 20  # with entities, to resample by document
MEASURES = ("ser", "strict", "spatial", "type", "confusion", "boundaries")
BREAKDOWNS = ("label", "document", "category")


@dataclass(frozen=True)
class Request:
    """What is wanted, so that nothing else is computed."""

    costs: Costs
    second_costs: Costs | None = None
    measures: Sequence[str] = ("ser",)
    by: Sequence[str] = ()
    errors: bool = False
    resampling: bool = False

    @property
    def objectives(self) -> list[Objective]:
        wanted: list[Objective] = [self.costs]
        if self.second_costs:
            wanted.append(self.second_costs)
        if {"strict", "spatial", "type"} & {*self.measures}:
            wanted.append("spatial")
        return wanted


@dataclass
class Tally:
    """One matching's outcomes, by (reference label, hypothesis label, outcome) and by document."""

    labels: Counter[tuple[str, str, int]]
    documents: Ints

    @property
    def total(self) -> list[int]:
        total: list[int] = self.documents.sum(axis=0).tolist()
        return total


@dataclass
class Evidence:
    tallies: dict[Objective, Tally]
    names: list[str] = field(default_factory=list)
    categories: list[str | None] = field(default_factory=list)
    unit: str = "document"
    units: Ints | None = None  # outcomes by paragraph or sentence, where documents are few
    edges: Counter[str] = field(default_factory=Counter)
    noise: Counter[str] = field(default_factory=Counter)
    mistakes: list[Mistake] = field(default_factory=list)

    @classmethod
    def merged(cls, parts: Sequence["Evidence"]) -> "Evidence":
        tallies = {
            objective: Tally(
                sum((part.tallies[objective].labels for part in parts), Counter()),
                np.concatenate([part.tallies[objective].documents for part in parts]),
            )
            for objective in parts[0].tallies
        }
        whole = cls(tallies, unit=parts[0].unit)
        units = [part.units for part in parts if part.units is not None]
        whole.units = np.concatenate(units) if len(units) == len(parts) else None
        for part in parts:
            whole.names += part.names
            whole.categories += part.categories
            whole.edges.update(part.edges)
            whole.noise.update(part.noise)
            whole.mistakes += part.mistakes
        return whole


def has_few_documents(documents: Ints) -> bool:
    return bool(np.count_nonzero(documents @ IN_REFERENCE) < ENOUGH_DOCUMENTS)


def gather(
    pairing: PairedCorpora, reference: Spans, hypothesis: Spans, request: Request
) -> tuple[Evidence, Matching]:
    """Match two versions of the pairing's spans, each given on its own text."""
    corpus = pairing.reference
    wanted, given = comparable(
        pairing.place_reference(reference), pairing.place_hypothesis(hypothesis)
    )
    matchings = {objective: match(wanted, given, objective) for objective in request.objectives}
    evidence = Evidence({o: _tally(m, wanted, given, len(corpus)) for o, m in matchings.items()})
    matching = matchings[request.costs]
    if {"document", "category"} & {*request.by}:
        evidence.names = corpus.names
        evidence.categories = [
            corpus.metadata.get(i, {}).get("category") for i in range(len(corpus))
        ]
    if request.resampling and has_few_documents(evidence.tallies[request.costs].documents):
        starts = corpus.ink.offsets(corpus.unit_starts())
        unit = piece_of(starts, matching.column(wanted.start, given.start))
        evidence.unit, evidence.units = corpus.unit, _by_group(unit, matching, len(starts))
    if "boundaries" in request.measures:
        evidence.edges = _boundary_errors(matching, wanted, given)
    if alignment := pairing.alignment:
        noisy = np.append(alignment.clean.noisy(reference), False)[matching.reference]
        noisy |= np.append(alignment.noisy.noisy(hypothesis), False)[matching.hypothesis]
        on_noise = int(np.count_nonzero(noisy & (matching.outcome != C)))
        evidence.noise = Counter(
            words=alignment.words, word_errors=alignment.word_errors, errors=on_noise
        )
    if request.errors:
        order = (
            matching.column(wanted.start, given.start),
            matching.column(wanted.document, given.document),
        )
        evidence.mistakes = list_mistakes(pairing, reference, hypothesis, matching, *order)
    return evidence, matching


def _by_group(group: Ints, matching: Matching, size: int) -> Ints:
    cells = group * len(OUTCOMES) + matching.outcome
    return np.bincount(cells, minlength=size * len(OUTCOMES)).reshape(size, len(OUTCOMES))


def _tally(matching: Matching, wanted: Spans, given: Spans, documents: int) -> Tally:
    names = (*wanted.labels, "")
    left = np.append(wanted.label, len(names) - 1)[matching.reference]
    right = np.append(given.label, len(names) - 1)[matching.hypothesis]
    codes, cells = factorize((left * len(names) + right) * len(OUTCOMES) + matching.outcome)
    counts = np.bincount(codes)
    labels: Counter[tuple[str, str, int]] = Counter()
    for cell, count in zip(cells.tolist(), counts.tolist(), strict=True):
        pair, outcome = divmod(cell, len(OUTCOMES))
        labels[names[pair // len(names)], names[pair % len(names)], outcome] = count
    return Tally(
        labels, _by_group(matching.column(wanted.document, given.document), matching, documents)
    )


def _boundary_errors(matching: Matching, wanted: Spans, given: Spans) -> Counter[str]:
    rows = np.flatnonzero((matching.outcome == F) | (matching.outcome == TF))
    expected, found = wanted[matching.reference[rows]], given[matching.hypothesis[rows]]
    start, end = found.start - expected.start, found.end - expected.end
    kinds = {
        "start_too_early": start < 0,
        "start_too_late": start > 0,
        "end_too_early": end < 0,
        "end_too_late": end > 0,
        "both_edges": (start != 0) & (end != 0),
    }
    return Counter({kind: int(np.count_nonzero(found)) for kind, found in kinds.items()})
