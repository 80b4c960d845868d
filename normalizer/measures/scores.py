"""A system's scores, overall and broken down."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter

import numpy as np

from normalizer.matching.pairs import OUTCOMES, D, I, Objective
from normalizer.measures import figures
from normalizer.measures.figures import Counts, Detection, HypothesisCounts, Macro, Sides, Spatial
from normalizer.measures.headlines import HEADLINES
from normalizer.measures.mistakes import Mistake
from normalizer.measures.scorecard import NoiseCounts, Request, Scorecard, Tally
from normalizer.measures.significance import Interval
from normalizer.model.tabular import Tabular

NO_CATEGORY = "(none)"
_DECIMALS = 12  # of a ratio, so that rounding breaks no tie


@dataclass(frozen=True, kw_only=True)
class Score:
    """Ratios are fractions, or None where undefined. A family that was not asked for is None."""

    counts: Counts
    ser: float | None
    precision: float | None
    recall: float | None
    f_measure: float | None
    second_ser: float | None = None  # with the task's second costs
    strict: Detection | None = None
    spatial: Spatial | None = None
    type: Detection | None = None
    in_hypothesis: HypothesisCounts

    def headline(self, family: str) -> float | None:
        """The figure that stands for one of its families of measures."""
        value: float | None = attrgetter(HEADLINES[family].path)(self)
        return value


@dataclass(frozen=True)
class Confusion:
    """How often a label was answered with another. None stands for no span at all."""

    reference: str | None
    hypothesis: str | None
    count: int


@dataclass(frozen=True)
class Noise:
    """How far an aligned text is from the reference's."""

    words: int
    word_errors: int
    word_error_rate: float | None
    errors_on_misrecognised_words: int


@dataclass(frozen=True, kw_only=True)
class SystemScore(Score, Tabular):
    """One system's overall score, with the breakdowns and details that were asked for."""

    name: str = field(metadata={"column": "system"})
    rank: int = 1  # equal systems share one
    by_label: dict[str, Score]
    by_document: dict[str, Score] = field(default_factory=dict)
    by_category: dict[str, Score] = field(default_factory=dict)
    by_length: dict[str, Score] = field(default_factory=dict)
    by_seen: dict[str, Score] = field(default_factory=dict)
    strict_macro: Macro | None = None
    confusion: list[Confusion] = field(default_factory=list)
    boundary_errors: dict[str, int] = field(default_factory=dict)
    noise: Noise | None = None
    interval: Interval | None = None  # of the SER
    intervals: dict[str, Interval] = field(default_factory=dict, metadata={"keys": ["measure"]})
    errors: list[Mistake] = field(default_factory=list)
    validation_errors: dict[str, int] = field(default_factory=dict, metadata={"keys": ["code"]})

    glance = ("label", "R", "H", "ser", "precision", "recall", "f_measure")

    def breakdown(self, name: str) -> dict[str, Score]:
        """Its scores by one of `BREAKDOWNS`."""
        scores: dict[str, Score] = getattr(self, f"by_{name}")
        return scores


def ranked(scores: Sequence[SystemScore], family: str) -> list[SystemScore]:
    """The scores in their own order, each with its place by a family's headline, from 1."""
    sign = 1 if HEADLINES[family].is_error_rate else -1
    values = [sign * round(score.headline(family) or 0, _DECIMALS) for score in scores]
    return [
        replace(score, rank=1 + sum(other < value for other in values))
        for score, value in zip(scores, values, strict=True)
    ]


def system_score(
    name: str,
    card: Scorecard,
    request: Request,
    *,
    spelling: Mapping[str, str] | None = None,
    categories: Mapping[str, str] | None = None,
) -> SystemScore:
    """A system's scores. `spelling` says how to show labels, and `categories` sorts documents."""
    spelling = spelling or {}
    totals = {objective: tally.total for objective, tally in card.tallies.items()}
    overall = _score({key: Sides(total, total) for key, total in totals.items()}, request)
    folded = _breakdown(card, request, partial(_by_group, "label"))
    by_label = {spelling.get(label, label): score for label, score in folded.items()}
    by_document = {}
    if "document" in request.by:
        by_document = _breakdown(card, request, partial(_by_key, card.names))
    by_category = {}
    if "category" in request.by:
        keys = _categories_of(card, categories or {})
        by_category = _breakdown(card, request, partial(_by_key, keys))
    by_length, by_seen = (
        _breakdown(card, request, partial(_by_group, name)) if name in request.by else {}
        for name in ("length", "seen")
    )
    strict = [score.strict for score in by_label.values() if score.strict]
    return SystemScore(
        **vars(overall),
        name=name,
        by_label=by_label,
        by_document=by_document,
        by_category=by_category,
        by_length=by_length,
        by_seen=by_seen,
        strict_macro=Macro.of(strict) if overall.strict else None,
        confusion=_confusion(card.tallies[request.costs], spelling),
        boundary_errors=dict(card.boundary_errors),
        noise=_noise(card.noise) if card.noise else None,
        errors=card.mistakes,
    )


def _breakdown(
    card: Scorecard, request: Request, divide: Callable[[Tally], dict[str, Sides]]
) -> dict[str, Score]:
    """A score for each part into which the tallies are divided."""
    parts = {objective: divide(tally) for objective, tally in card.tallies.items()}
    return {
        key: _score({objective: part[key] for objective, part in parts.items()}, request)
        for key in sorted(parts[request.costs])
    }


def _categories_of(card: Scorecard, listed: Mapping[str, str]) -> list[str]:
    """Each document's category: the user's, who may list it by its file's name, or its own."""
    by_stem = {name.rpartition(".")[0]: category for name, category in listed.items()}
    return [
        listed.get(document) or by_stem.get(document) or own or NO_CATEGORY
        for document, own in zip(card.names, card.categories, strict=True)
    ]


def _noise(counts: NoiseCounts) -> Noise:
    return Noise(
        words=counts.words,
        word_errors=counts.word_errors,
        word_error_rate=figures.ratio(counts.word_errors, counts.words),
        errors_on_misrecognised_words=counts.errors_on_misrecognised_words,
    )


def _score(sides: Mapping[Objective, Sides], request: Request) -> Score:
    main = sides[request.costs]
    second = request.second_costs
    wanted = request.measures
    precision, recall, f_measure = main.rates(figures.CREDIT[request.costs])
    return Score(
        counts=main.counts,
        in_hypothesis=main.hypothesis_counts,
        ser=figures.ser(main.reference, request.costs),
        precision=precision,
        recall=recall,
        f_measure=f_measure,
        second_ser=figures.ser(sides[second].reference, second) if second else None,
        strict=Detection.of(sides["spatial"], figures.STRICT_HIT) if "strict" in wanted else None,
        spatial=Spatial.of(sides["spatial"]) if "spatial" in wanted else None,
        type=Detection.of(sides["spatial"], figures.TYPE_HIT) if "type" in wanted else None,
    )


def _by_group(breakdown: str, tally: Tally) -> dict[str, Sides]:
    """A pair's error is charged to the group of its reference span; an insertion's, to its own."""
    charged: dict[str, list[int]] = defaultdict(lambda: [0] * len(OUTCOMES))
    proposed: dict[str, list[int]] = defaultdict(lambda: [0] * len(OUTCOMES))
    for (wanted, given, outcome), count in tally.cells[breakdown].items():
        charged[given if outcome == I else wanted][outcome] += count
        if outcome != D:
            proposed[given][outcome] += count
    return {group: Sides(charged[group], proposed[group]) for group in {*charged, *proposed}}


def _by_key(keys: list[str], tally: Tally) -> dict[str, Sides]:
    index: dict[str, int] = {}
    groups = [index.setdefault(key, len(index)) for key in keys]
    sums = np.zeros((len(index), len(OUTCOMES)), np.int64)
    np.add.at(sums, groups, tally.documents)
    return {key: Sides(row, row) for key, row in zip(index, sums.tolist(), strict=True)}


def _confusion(tally: Tally, spelling: Mapping[str, str]) -> list[Confusion]:
    cells = Counter[tuple[str, str]]()
    for (wanted, given, _), count in tally.cells["label"].items():
        cells[wanted, given] += count
    return [
        Confusion(spelling.get(wanted, wanted) or None, spelling.get(given, given) or None, count)
        for (wanted, given), count in sorted(cells.items())
    ]
