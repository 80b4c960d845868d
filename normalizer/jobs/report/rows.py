"""The rows of the page's browser: two versions of a span, one over the other.

The records go into the page as JSON arrays, so `browser.js` relies on the order of their fields.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from normalizer.jobs.audit.inconsistencies import EdgeInconsistency, Example, StringConflict
from normalizer.jobs.audit.job import AuditResult
from normalizer.jobs.audit.view import item_text
from normalizer.jobs.impact.job import ImpactResult, SystemImpact
from normalizer.jobs.score.job import ScoreResult
from normalizer.measures.scores import SystemScore
from normalizer.model.mentions import Mention
from normalizer.views.excerpts import Stretch, stretches
from normalizer.views.page import place_text

MOST_ROWS = 100_000
ERROR_NAMES = {
    "T": "wrong type",
    "F": "wrong boundaries",
    "TF": "wrong type and boundaries",
    "I": "insertion",
    "D": "deletion",
}
_CONFLICT_NAMES = {
    "boundaries": "different boundaries",
    "labels": "different labels",
    "unmarked": "left unmarked",
}


class Version(NamedTuple):
    """One line of a row: a span in its context."""

    caption: str
    label: str
    stretches: list[Stretch]


class Row(NamedTuple):
    """An error, a change or an inconsistency. What does not apply to it is empty."""

    system: str
    rule: str
    outcome: str
    place: str
    versions: list[Version]


def rows_of(result: ScoreResult | ImpactResult | AuditResult) -> list[Row]:
    """A result's rows, up to MOST_ROWS."""
    return list(islice(_every_row(result), MOST_ROWS))


def _every_row(result: ScoreResult | ImpactResult | AuditResult) -> Iterator[Row]:
    if isinstance(result, AuditResult):
        yield from map(_edge_row, result.edges)
        yield from map(_conflict_row, result.strings)
    elif isinstance(result, ImpactResult):
        for impact in result.systems:
            yield from _change_rows(impact)
        for impact in result.systems:
            yield from _error_rows(impact.after)
    else:
        for system in result.systems:
            yield from _error_rows(system)


def _version(caption: str, mention: Mention, other: Mention | None = None) -> Version:
    return Version(caption, mention.label, stretches(mention, other))


def _error_rows(system: SystemScore) -> Iterator[Row]:
    for error in system.errors:
        reference = error.reference or _unmarked(error.hypothesis)
        hypothesis = error.hypothesis or _unmarked(error.reference)
        yield Row(
            system=system.name,
            rule="",
            outcome=ERROR_NAMES[error.outcome],
            place=place_text(error),
            versions=[
                _version("reference", reference, error.hypothesis),
                _version("system", hypothesis, error.reference),
            ],
        )


def _unmarked(mention: Mention | None) -> Mention:
    """The same text without its span, to stand for the side of an error that has none."""
    assert mention is not None
    return replace(mention, label="")


def _change_rows(system: SystemImpact) -> Iterator[Row]:
    neutral_last = sorted(system.changes, key=lambda effect: effect.outcome == "neutral")
    for effect in neutral_last:
        change = effect.change
        side = "reference" if effect.side == "reference" else "system"
        yield Row(
            system=system.name,
            rule=change.rule,
            outcome=f"change: {effect.outcome}",
            place=place_text(change),
            versions=[
                _version(side, change.before, change.after),
                _version("became", change.after, change.before),
            ],
        )


def _edge_row(edge: EdgeInconsistency) -> Row:
    inside = edge.inside_examples[0]
    outside = edge.outside_examples[0]
    return Row(
        system="",
        rule=edge.rule or "",
        outcome="inside or outside",
        place=_titled_places(f"{edge.edge}: {item_text(edge)}", [inside, outside]),
        versions=[
            _version(f"inside ×{edge.inside}", inside.mention),
            _version(f"outside ×{edge.outside}", outside.mention),
        ],
    )


def _conflict_row(conflict: StringConflict) -> Row:
    markings = conflict.markings
    return Row(
        system="",
        rule=conflict.rule or "",
        outcome=_CONFLICT_NAMES[conflict.kind],
        place=_titled_places(conflict.text, [marking.example for marking in markings]),
        versions=[_version(f"×{marking.count}", marking.example.mention) for marking in markings],
    )


def _titled_places(title: str, examples: Sequence[Example]) -> str:
    return " · ".join([title, *map(place_text, examples)])
