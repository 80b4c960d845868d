"""The families of measures as tables: which columns each has, and the figure in each."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from normalizer.measures.figures import Detection, Macro, Spatial
from normalizer.measures.scores import Score, SystemScore
from normalizer.views.page import Column, Number, Table, count, percent

_Part = TypeVar("_Part")
# The rows of a table: each the name of a system, a label, a category or a document, and its score.
_NamedScores = Sequence[tuple[str, Score]]


class _Family(NamedTuple):
    title: str
    columns: Sequence[Column[Score]]


_COUNT_COLUMNS: list[Column[Score]] = [
    Column("R", lambda score: count(score.counts.R)),
    Column("H", lambda score: count(score.counts.H)),
    Column("C", lambda score: count(score.counts.C)),
    Column("T", lambda score: count(score.counts.T)),
    Column("F", lambda score: count(score.counts.F)),
    Column("TF", lambda score: count(score.counts.TF)),
    Column("I", lambda score: count(score.counts.I)),
    Column("D", lambda score: count(score.counts.D)),
]
_SER_COLUMN: Column[Score] = Column("SER", lambda score: percent(score.ser))
_RATE_COLUMNS: list[Column[Score]] = [
    Column("Prec", lambda score: percent(score.precision)),
    Column("Rec", lambda score: percent(score.recall)),
    Column("F-m", lambda score: percent(score.f_measure)),
]
_DETECTION_COLUMNS: list[Column[Detection]] = [
    Column("TP", lambda detection: count(detection.true_positives)),
    Column("FP", lambda detection: count(detection.false_positives)),
    Column("FN", lambda detection: count(detection.false_negatives)),
    Column("Prec", lambda detection: percent(detection.precision)),
    Column("Rec", lambda detection: percent(detection.recall)),
    Column("F1", lambda detection: percent(detection.f1)),
]
_MACRO_COLUMNS: list[Column[Macro]] = [
    Column("Macro P", lambda macro: percent(macro.precision)),
    Column("Macro R", lambda macro: percent(macro.recall)),
    Column("Macro F1", lambda macro: percent(macro.f1)),
]
_SPATIAL_COLUMNS: list[Column[Spatial]] = [
    Column("FM", lambda spatial: count(spatial.full_matches)),
    Column("PM", lambda spatial: count(spatial.partial_matches)),
    Column("WH", lambda spatial: count(spatial.wrong_hits)),
    Column("CM", lambda spatial: count(spatial.complete_misses)),
    Column("Full prec", lambda spatial: percent(spatial.full_precision)),
    Column("Part prec", lambda spatial: percent(spatial.partial_precision)),
    Column("Full rec", lambda spatial: percent(spatial.full_recall)),
    Column("Part rec", lambda spatial: percent(spatial.partial_recall)),
]


def family_tables(
    title: str,
    key: str,
    scores: _NamedScores,
    measures: Sequence[str],
    second_costs: str | None,
    *,
    has_total: bool = False,
) -> list[Table]:
    """A table for each family among the measures, with a row for each score.

    `key` heads the column of the scores' names. `has_total` says that the last score is a total.
    """
    tables = []
    for family in _families(measures, second_costs, scores):
        headings = [key, *(column.heading for column in family.columns)]
        rows = []
        for name, score in scores:
            cells = [column.cell(score) for column in family.columns]
            rows.append([name, *cells])
        full_title = ": ".join(part for part in (title, family.title) if part)
        tables.append(Table(full_title, headings, rows, has_total=has_total))
    return tables


def families_in(score: Score) -> list[str]:
    """The families of measures that a score has figures for."""
    optional = {"strict": score.strict, "spatial": score.spatial, "type": score.type}
    return ["ser", *(family for family, figures in optional.items() if figures)]


def _families(
    measures: Sequence[str], second_costs: str | None, scores: _NamedScores
) -> Iterator[_Family]:
    if "ser" in measures:
        yield _Family("", _ser_columns(second_costs))
    if "strict" in measures:
        columns = _columns_of(lambda score: score.strict, _DETECTION_COLUMNS)
        if any(isinstance(score, SystemScore) for _, score in scores):
            columns += _columns_of(_macro, _MACRO_COLUMNS)
        yield _Family("Strict", columns)
    if "spatial" in measures:
        columns = _columns_of(lambda score: score.spatial, _SPATIAL_COLUMNS)
        yield _Family("Spatial, ignoring type", columns)
    if "type" in measures:
        columns = _columns_of(lambda score: score.type, _DETECTION_COLUMNS)
        yield _Family("Type, of spatially matched pairs", columns)


def _ser_columns(second_costs: str | None) -> list[Column[Score]]:
    columns = [*_COUNT_COLUMNS, _SER_COLUMN]
    if second_costs:
        columns.append(Column(second_costs.title(), lambda score: percent(score.second_ser)))
    return columns + _RATE_COLUMNS


def _macro(score: Score) -> Macro | None:
    """The mean over labels, which only a whole system has."""
    return score.strict_macro if isinstance(score, SystemScore) else None


def _columns_of(
    part_of: Callable[[Score], _Part | None], columns: Sequence[Column[_Part]]
) -> list[Column[Score]]:
    """The columns of a part of a score, as columns of the score. They are blank if it has none."""

    def for_scores(column: Column[_Part]) -> Column[Score]:
        def cell(score: Score) -> str:
            part = part_of(score)
            return Number("") if part is None else column.cell(part)

        return Column(column.heading, cell)

    return [for_scores(column) for column in columns]
