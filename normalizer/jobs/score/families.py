"""The families of measures as tables: which columns each has, and the figure in each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from normalizer.measures.headlines import HEADLINES
from normalizer.measures.scores import Score
from normalizer.model.errors import AnnonormError
from normalizer.views.page import Number, Table, count, percent

# The rows of a table: each the name of a system, a label, a category or a document, and its score.
NamedScores = Sequence[tuple[str, Score]]


class Figure(NamedTuple):
    """A column of scores."""

    path: str  # to its value in a score
    heading: str
    # A count of the hypothesis's spans is shown only where it is not that of the reference's.
    only_unlike: str | None = None

    @property
    def key(self) -> str:
        """Its name in `--show`, and in a result's records."""
        return self.path.removeprefix("counts.").replace(".", "_")

    def cell(self, score: Score) -> Number:
        """It is blank where a score lacks the figure, as a label lacks a mean over labels."""
        *parts, name = self.path.split(".")
        holder = _value_at(parts, score)
        if holder is None:
            return Number("")
        value = getattr(holder, name)
        return count(value) if isinstance(value, int) else percent(value)

    def is_needed(self, scores: Sequence[Score]) -> bool:
        """Whether it would tell anything in a table of some scores."""
        cells = list(map(self.cell, scores))
        if self.only_unlike:
            return cells != list(map(Figure(self.only_unlike, "").cell, scores))
        return any(cells)


class Layout(NamedTuple):
    """The title and the columns of one table of scores."""

    title: str
    figures: Sequence[Figure]

    def table(self, title: str, key: str, scores: NamedScores, *, has_total: bool = False) -> Table:
        """A row for each score. `key` heads the column of their names."""
        figures = [own for own in self.figures if own.is_needed([score for _, score in scores])]
        headings = [key, *(figure.heading for figure in figures)]
        rows = [[name, *(figure.cell(score) for figure in figures)] for name, score in scores]
        full_title = ": ".join(part for part in (title, self.title) if part)
        return Table(full_title, headings, rows, has_total=has_total)


def _value_at(parts: Sequence[str], score: Score) -> Any:
    value: Any = score
    for part in parts:
        value = getattr(value, part, None)
    return value


def _detection_figures(family: str) -> list[Figure]:
    return [
        Figure(f"{family}.true_positives", "TP"),
        Figure(f"{family}.false_positives", "FP"),
        Figure(f"{family}.false_negatives", "FN"),
        Figure(f"{family}.true_positives_in_hypothesis", "TP(H)", f"{family}.true_positives"),
        Figure(f"{family}.precision", "Prec"),
        Figure(f"{family}.recall", "Rec"),
        Figure(f"{family}.f1", "F1"),
    ]


_COUNTS = [
    *(Figure(f"counts.{code}", code) for code in ("R", "H", "C", "T", "F", "TF", "I", "D")),
    Figure("in_hypothesis.T", "T(H)", "counts.T"),
    Figure("in_hypothesis.F", "F(H)", "counts.F"),
]
_SER = Figure("ser", "SER")
_SECOND_SER = "second_ser"
_RATES = [Figure("precision", "Prec"), Figure("recall", "Rec"), Figure("f_measure", "F-m")]
_MACRO = [
    Figure("strict_macro.precision", "Macro P"),
    Figure("strict_macro.recall", "Macro R"),
    Figure("strict_macro.f1", "Macro F1"),
]
_SPATIAL = [
    Figure("spatial.full_matches", "FM"),
    Figure("spatial.partial_matches", "PM"),
    Figure("spatial.wrong_hits", "WH"),
    Figure("spatial.complete_misses", "CM"),
    Figure("spatial.full_matches_in_hypothesis", "FM(H)", "spatial.full_matches"),
    Figure("spatial.partial_matches_in_hypothesis", "PM(H)", "spatial.partial_matches"),
    Figure("spatial.full_precision", "Full prec"),
    Figure("spatial.partial_precision", "Part prec"),
    Figure("spatial.full_recall", "Full rec"),
    Figure("spatial.partial_recall", "Part rec"),
    Figure("spatial.full_f1", "Full F1"),
]
# The table that Galibert et al. publish.
PUBLISHED = Layout(
    "",
    [
        _SER,
        Figure("precision", "Precision"),
        Figure("recall", "Recall"),
        Figure("f_measure", "F-measure"),
    ],
)


def _layouts(second_costs: str | None) -> dict[str, Layout]:
    second_ser = [Figure(_SECOND_SER, second_costs.title())] if second_costs else []
    return {
        "ser": Layout("", [*_COUNTS, _SER, *second_ser, *_RATES]),
        "strict": Layout("Strict", [*_detection_figures("strict"), *_MACRO]),
        "spatial": Layout("Spatial, ignoring type", _SPATIAL),
        "type": Layout("Type, of spatially matched pairs", _detection_figures("type")),
    }


def _qualified(family: str, figure: Figure) -> Figure:
    """With a heading that tells it from the figures of other families."""
    if family == "ser":
        return figure
    return figure._replace(heading=f"{family.title()} {figure.heading}")


# The family of each figure that a user may choose.
FAMILY_OF = {
    figure.key: family for family, layout in _layouts("second").items() for figure in layout.figures
}


def families_to_show(keys: Sequence[str]) -> list[str]:
    """The families to ask for, so that a score has some figures.

    Those of the SER's family are always there, and only the SER itself makes it rank the systems.
    """
    families = {key: FAMILY_OF[key] for key in keys if key in FAMILY_OF}
    return [family for key, family in families.items() if family != "ser" or key == _SER.key]


def family_layouts(measures: Sequence[str], second_costs: str | None) -> list[Layout]:
    """A table for each family among the measures."""
    return [layout for family, layout in _layouts(second_costs).items() if family in measures]


def merged_layout(measures: Sequence[str], second_costs: str | None) -> Layout:
    """One table for all the families among the measures."""
    figures = [
        _qualified(family, figure)
        for family, layout in _layouts(second_costs).items()
        if family in measures
        for figure in layout.figures
    ]
    return Layout("", figures)


def chosen_layout(keys: Sequence[str], second_costs: str | None) -> Layout:
    """One table of the figures that a user names, in that order."""
    every = merged_layout(list(FAMILY_OF.values()), second_costs)
    by_key = {own.key: own._replace(only_unlike=None) for own in every.figures}
    by_key |= {own.key: own for own in PUBLISHED.figures}
    if _SECOND_SER in keys and not second_costs:
        raise AnnonormError(f"There is no {_SECOND_SER} to show: the task has no other costs.")
    return Layout("", [by_key[key] for key in keys if key in by_key])


def headline_key(family: str) -> str:
    """The key of the figure that stands for a family."""
    return Figure(HEADLINES[family].path, "").key


def families_in(score: Score) -> list[str]:
    """The families of measures that a score has figures for."""
    optional = {"strict": score.strict, "spatial": score.spatial, "type": score.type}
    return ["ser", *(family for family, figures in optional.items() if figures)]
