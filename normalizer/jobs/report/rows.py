"""The rows of the page's browser: two versions of a span, one over the other."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from normalizer.jobs.audit.inconsistencies import Example
from normalizer.jobs.audit.job import AuditResult
from normalizer.jobs.audit.view import item_text
from normalizer.jobs.impact.job import ImpactResult
from normalizer.jobs.score.job import ScoreResult
from normalizer.measures.scores import SystemScore
from normalizer.model.mentions import Mention
from normalizer.views.excerpts import segments

MOST_ROWS = 100_000
OUTCOMES = {
    "T": "wrong type",
    "F": "wrong boundaries",
    "TF": "wrong type and boundaries",
    "I": "insertion",
    "D": "deletion",
}
_KINDS = {
    "boundaries": "different boundaries",
    "labels": "different labels",
    "unmarked": "left unmarked",
}


class Version(NamedTuple):
    caption: str
    label: str
    stretches: list[tuple[str, bool, bool]]  # text, inside the span, inside just one version


class Row(NamedTuple):
    """As the page's script reads it."""

    system: str
    rule: str
    outcome: str
    place: str
    versions: list[Version]


def _version(caption: str, mention: Mention, other: Mention | None = None) -> Version:
    stretches = [
        (text, inside and bool(mention.label), moved)
        for text, inside, moved in segments(mention, other)
    ]
    return Version(caption, mention.label, stretches)


def _errors(system: SystemScore) -> Iterator[Row]:
    for error in system.errors:
        wanted, given = error.reference, error.hypothesis
        known = wanted or given
        assert known is not None
        absent = replace(known, label="")
        versions = [
            _version("reference", wanted or absent, given),
            _version("system", given or absent, wanted),
        ]
        yield Row(
            system.name,
            "",
            OUTCOMES[error.outcome],
            f"{error.path}:{error.line}:{error.column}",
            versions,
        )


def _changes(result: ImpactResult) -> Iterator[Row]:
    for system in result.systems:
        for effect in sorted(system.changes, key=lambda effect: effect.outcome == "neutral"):
            change = effect.change
            side = "reference" if effect.side == "reference" else "system"
            versions = [
                _version(side, change.before, change.after),
                _version("became", change.after, change.before),
            ]
            place = f"{change.path}:{change.line}:{change.column}"
            yield Row(system.name, change.rule, f"change: {effect.outcome}", place, versions)


def _inconsistencies(result: AuditResult) -> Iterator[Row]:
    def row(rule: str | None, kind: str, title: str, examples: list[tuple[str, Example]]) -> Row:
        places = " · ".join(f"{e.path}:{e.line}:{e.column}" for _, e in examples)
        return Row(
            "",
            rule or "",
            kind,
            f"{title} · {places}",
            [_version(c, e.mention) for c, e in examples],
        )

    for edge in result.edges:
        examples = [
            (f"inside ×{edge.inside}", edge.inside_examples[0]),
            (f"outside ×{edge.outside}", edge.outside_examples[0]),
        ]
        yield row(edge.rule, "inside or outside", f"{edge.edge}: {item_text(edge)}", examples)
    for found in result.strings:
        yield row(
            found.rule,
            _KINDS[found.kind],
            found.text,
            [(f"×{m.count}", m.example) for m in found.markings],
        )


def rows_of(result: ScoreResult | ImpactResult | AuditResult) -> list[Row]:
    def every_row() -> Iterator[Row]:
        if isinstance(result, AuditResult):
            yield from _inconsistencies(result)
        elif isinstance(result, ImpactResult):
            yield from _changes(result)
            yield from (row for system in result.systems for row in _errors(system.after))
        else:
            yield from (row for system in result.systems for row in _errors(system))

    return list(islice(every_row(), MOST_ROWS))
