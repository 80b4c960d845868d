"""A system's scores, overall and broken down."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from normalizer.matching.pairs import OUTCOMES, D, I, Objective
from normalizer.measures import figures
from normalizer.measures.evidence import Evidence, Request, Tally
from normalizer.measures.figures import Counts, Detection, Macro, Sides, Spatial
from normalizer.measures.mistakes import Mistake
from normalizer.measures.significance import Interval
from normalizer.model.arrays import Ints

NO_CATEGORY = "(none)"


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


@dataclass(frozen=True)
class Confusion:
    """How often a label was answered with another. None stands for no span at all."""

    reference: str | None
    hypothesis: str | None
    count: int


@dataclass(frozen=True)
class Noise:
    words: int
    word_errors: int
    word_error_rate: float | None
    errors_on_misrecognised_words: int


@dataclass(frozen=True, kw_only=True)
class SystemScore(Score):
    name: str
    by_label: dict[str, Score]
    by_document: dict[str, Score] = field(default_factory=dict)
    by_category: dict[str, Score] = field(default_factory=dict)
    strict_macro: Macro | None = None
    confusion: list[Confusion] = field(default_factory=list)
    boundary_errors: dict[str, int] = field(default_factory=dict)
    noise: Noise | None = None
    interval: Interval | None = None
    errors: list[Mistake] = field(default_factory=list)


def ranks(scores: Sequence[Score]) -> list[int]:
    """Each score's place by SER, from 1. Equal scores share a place."""
    values = [score.ser or 0 for score in scores]
    return [1 + sum(other < value for other in values) for value in values]


def system_score(
    name: str,
    evidence: Evidence,
    request: Request,
    spelling: Mapping[str, str],
    categories: Mapping[str, str],
    interval: Interval | None,
) -> SystemScore:
    def scores(divide: Callable[[Tally], dict[str, Sides]]) -> dict[str, Score]:
        parts = {objective: divide(tally) for objective, tally in evidence.tallies.items()}
        return {
            key: _score({objective: part[key] for objective, part in parts.items()}, request)
            for key in sorted(parts[request.costs])
        }

    def grouped(kind: str, keys: list[str]) -> dict[str, Score]:
        return scores(lambda tally: _by_key(tally.documents, keys)) if kind in request.by else {}

    overall = scores(lambda tally: {"": Sides(tally.total, tally.total)})[""]
    by_label = {spelling.get(key, key): score for key, score in scores(_by_label).items()}
    # A document may be listed by its file's name.
    categories = {name.rpartition(".")[0]: own for name, own in categories.items()} | {**categories}
    given = zip(evidence.names, evidence.categories, strict=True)
    category_of = [categories.get(document) or own or NO_CATEGORY for document, own in given]
    strict = [score.strict for score in by_label.values() if score.strict]
    noise = evidence.noise
    rate = figures.ratio(noise["word_errors"], noise["words"])
    return SystemScore(
        **vars(overall),
        name=name,
        by_label=by_label,
        by_document=grouped("document", evidence.names),
        by_category=grouped("category", category_of),
        strict_macro=Macro.of(strict) if overall.strict else None,
        confusion=_confusion(evidence.tallies[request.costs], spelling),
        boundary_errors=dict(evidence.edges),
        noise=Noise(noise["words"], noise["word_errors"], rate, noise["errors"]) if noise else None,
        interval=interval,
        errors=evidence.mistakes,
    )


def _score(sides: Mapping[Objective, Sides], request: Request) -> Score:
    main, second, wanted = sides[request.costs], request.second_costs, request.measures
    precision, recall, f_measure = main.rates(figures.CREDIT[request.costs])
    return Score(
        counts=main.counts,
        ser=figures.ser(main.reference, request.costs),
        precision=precision,
        recall=recall,
        f_measure=f_measure,
        second_ser=figures.ser(sides[second].reference, second) if second else None,
        strict=Detection.of(sides["spatial"], figures.STRICT_HIT) if "strict" in wanted else None,
        spatial=Spatial.of(sides["spatial"]) if "spatial" in wanted else None,
        type=Detection.of(sides["spatial"], figures.TYPE_HIT) if "type" in wanted else None,
    )


def _by_label(tally: Tally) -> dict[str, Sides]:
    """A pair's error is charged to its reference label; an insertion's, to its own."""
    charged: dict[str, list[int]] = defaultdict(lambda: [0] * len(OUTCOMES))
    proposed: dict[str, list[int]] = defaultdict(lambda: [0] * len(OUTCOMES))
    for (wanted, given, outcome), count in tally.labels.items():
        charged[given if outcome == I else wanted][outcome] += count
        if outcome != D:
            proposed[given][outcome] += count
    return {label: Sides(charged[label], proposed[label]) for label in {*charged, *proposed}}


def _by_key(documents: Ints, keys: list[str]) -> dict[str, Sides]:
    index: dict[str, int] = {}
    groups = [index.setdefault(key, len(index)) for key in keys]
    sums = np.zeros((len(index), len(OUTCOMES)), np.int64)
    np.add.at(sums, groups, documents)
    return {key: Sides(row, row) for key, row in zip(index, sums.tolist(), strict=True)}


def _confusion(tally: Tally, spelling: Mapping[str, str]) -> list[Confusion]:
    cells = Counter[tuple[str, str]]()
    for (wanted, given, _), count in tally.labels.items():
        cells[wanted, given] += count
    return [
        Confusion(spelling.get(wanted, wanted) or None, spelling.get(given, given) or None, count)
        for (wanted, given), count in sorted(cells.items())
    ]
