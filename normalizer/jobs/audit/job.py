"""`audit`: where a corpus's annotation disagrees with itself."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from normalizer.formats.inputs import Annotated
from normalizer.jobs.audit.counting import Counted, Surveyor
from normalizer.jobs.audit.edges import Disagreement, EdgeCounts, disagreements
from normalizer.jobs.audit.inconsistencies import (
    EdgeInconsistency,
    Example,
    LabelProfile,
    Marking,
    StringConflict,
)
from normalizer.jobs.audit.sightings import Sighting
from normalizer.jobs.audit.strings import KINDS, Conflict, StringCounts, conflicts, settling_rule
from normalizer.model.findings import Finding
from normalizer.model.notes import joined
from normalizer.rules.evidence.knowledge import Knowledge
from normalizer.rules.evidence.lessons import Lessons
from normalizer.rules.rule import Rule
from normalizer.rules.ruleset import boundary_rules
from normalizer.running.batches import batches_of
from normalizer.running.heeding import Witness
from normalizer.running.inventory import check_named_labels, lines_on
from normalizer.running.results import Result, formats_of
from normalizer.running.settings import JobSettings
from normalizer.settings import Flag, option

TOP = 200
TOP_AS_TEXT = 10
_Examples = Mapping[Sighting, Example]


@dataclass(frozen=True, kw_only=True)
class AuditSettings(JobSettings):
    """The options of `audit`."""

    top: int = option(
        TOP,
        Flag(
            f"findings of each kind (default: {TOP_AS_TEXT} as text, else {TOP})",
            "N",
            parse=int,
            least=0,
        ),
    )


@dataclass(frozen=True, kw_only=True)
class AuditResult(Result):
    """A corpus's profile, and its inconsistencies."""

    documents: int
    entities: int
    labels: list[LabelProfile]
    totals: dict[str, int]  # of each kind of inconsistency, of which the lists hold the top ones
    edges: list[EdgeInconsistency]
    strings: list[StringConflict]
    findings: list[Finding]  # of the files that could not be read


def audit(*inputs: Annotated, **options: Any) -> AuditResult:
    """Profile a corpus, and list its `top` inconsistencies of each kind.

    The options are the fields of `AuditSettings`.
    """
    settings = AuditSettings.layered(options)
    opened = settings.reader.open_all(inputs)
    batches = batches_of(opened, settings.reader)
    rules = boundary_rules(batches[0].task).rules
    surveyor = Surveyor(settings.reader, rules)

    def job(knowledge: Knowledge) -> tuple[Counted, Lessons]:
        # Each rule runs alone, so none can teach another anything.
        return settings.runner.total(partial(surveyor.survey, knowledge), batches), Lessons()

    counted, _ = Witness.alone(batches, settings, rules).heed(job)
    tasks = dict.fromkeys(batch.task for batch in batches)
    on_labels = check_named_labels(settings.reader, tasks, counted.inventories.values())

    all_edges = disagreements(counted.edges, rules)
    all_strings = conflicts(counted.strings)
    by_kind = {kind: [own for own in all_strings if own.kind == kind] for kind in KINDS}
    edges = all_edges[: settings.top]
    strings = [conflict for own in by_kind.values() for conflict in own[: settings.top]]
    examples = surveyor.examples(batches, _sightings(counted, edges, strings))
    return AuditResult(
        task=joined(task.name for task in tasks),
        format=formats_of(opened),
        notes=lines_on(opened, counted.inventories) + on_labels,
        documents=counted.documents,
        entities=counted.lengths.total(),
        labels=_profiles(counted.lengths),
        totals={"edges": len(all_edges)} | {kind: len(own) for kind, own in by_kind.items()},
        edges=[_edge_inconsistency(edge, counted.edges, examples) for edge in edges],
        strings=[
            _string_conflict(conflict, rules, counted.strings, examples) for conflict in strings
        ],
        findings=counted.findings,
    )


def _sightings(
    counted: Counted, edges: Sequence[Disagreement], strings: Sequence[Conflict]
) -> list[Sighting]:
    """Those that the result shows."""
    sightings: list[Sighting] = []
    for edge in edges:
        sightings += counted.edges.examples_of(edge.inside)
        sightings += counted.edges.examples_of(edge.outside)
    for conflict in strings:
        sightings += map(counted.strings.example_of, conflict.variants)
    return sightings


def _edge_inconsistency(
    edge: Disagreement, counted: EdgeCounts, examples: _Examples
) -> EdgeInconsistency:
    return EdgeInconsistency(
        label=edge.inside.label,
        edge=edge.inside.edge,
        item=edge.inside.item,
        role=edge.inside.role,
        inside=counted.counts[edge.inside],
        outside=counted.counts[edge.outside],
        at_stake=edge.at_stake,
        rule=edge.rule,
        settled=edge.settled,
        inside_examples=[examples[seen] for seen in counted.examples_of(edge.inside)],
        outside_examples=[examples[seen] for seen in counted.examples_of(edge.outside)],
    )


def _string_conflict(
    conflict: Conflict, rules: Sequence[Rule], counted: StringCounts, examples: _Examples
) -> StringConflict:
    markings = [
        Marking(**variant._asdict(), count=count, example=examples[counted.example_of(variant)])
        for variant, count in conflict.variants.items()
    ]
    rule = settling_rule(conflict, counted, rules)
    return StringConflict(conflict.kind, conflict.text, conflict.at_stake, rule, markings)


def _profiles(lengths: Counter[tuple[str, int]]) -> list[LabelProfile]:
    by_label: dict[str, dict[int, int]] = defaultdict(dict)
    for (label, length), count in sorted(lengths.items()):
        by_label[label][length] = count
    profiles = []
    for label, counts in by_label.items():
        ordered = np.repeat(list(counts), list(counts.values()))
        profiles.append(
            LabelProfile(
                label=label,
                entities=len(ordered),
                median_length=int(ordered[len(ordered) // 2]),
                mean_length=float(ordered.mean()),
                longest=int(ordered[-1]),
            )
        )
    return sorted(profiles, key=lambda profile: -profile.entities)
