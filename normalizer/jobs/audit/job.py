"""`audit`: where a corpus's annotation disagrees with itself."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from normalizer.formats.inputs import Annotated
from normalizer.jobs.audit.counting import Counted, Surveyor
from normalizer.jobs.audit.edges import Disagreement, EdgeCounts, disagreements
from normalizer.jobs.audit.inconsistencies import (
    EdgeInconsistency,
    LabelProfile,
    Marking,
    StringConflict,
)
from normalizer.jobs.audit.majorities import majority_wishes
from normalizer.jobs.audit.revisiting import Revisited, errands, revisit
from normalizer.jobs.audit.sightings import Sighting
from normalizer.jobs.audit.strings import KINDS, Conflict, Strings, conflicts, settling_rule
from normalizer.model.findings import Finding
from normalizer.model.notes import joined
from normalizer.model.review import Review
from normalizer.rules.evidence.knowledge import Knowledge
from normalizer.rules.evidence.lessons import Lessons
from normalizer.rules.rule import Rule
from normalizer.rules.ruleset import boundary_rules
from normalizer.running.batches import Batches
from normalizer.running.heeding import Witness
from normalizer.running.inventory import check_named_labels, lines_on
from normalizer.running.results import Result, formats_of
from normalizer.running.reviews import applying_command, check_log, write_log
from normalizer.running.settings import JobSettings
from normalizer.settings import Flag, Scope, option
from normalizer.tasks.datafiles import NameOrPath

TOP = 200
TOP_AS_TEXT = 10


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
            scope=Scope.COMMAND,
        ),
    )
    log: NameOrPath | None = option(
        None, Flag("write the changes that would settle each finding by its majority", "FILE")
    )
    list_places: bool = True  # of every occurrence of the top findings
    details: bool = False  # gather the review, for a report

    @property
    def proposes(self) -> bool:
        """Whether the changes that would settle the findings are needed."""
        return self.details or self.log is not None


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
    review: Review | None = field(default=None, metadata={"json": False})  # only with `details`


def audit(*inputs: Annotated, **options: Any) -> AuditResult:
    """Profile a corpus, and list its `top` inconsistencies of each kind.

    The options are the fields of `AuditSettings`.
    """
    settings = AuditSettings.layered(options)
    check_log(settings.log, inputs, settings)
    opened = settings.reader.open_all(inputs)
    batches = Batches(opened, settings.reader)
    rules = boundary_rules(batches.tasks[0]).rules
    surveyor = Surveyor(settings.reader, rules, keeps_all=settings.list_places or settings.proposes)

    def job(knowledge: Knowledge) -> tuple[Counted, Lessons]:
        # Each rule runs alone, so none can teach another anything.
        return settings.runner.total(partial(surveyor.survey, knowledge), batches), Lessons()

    counted, _ = Witness.alone(batches, settings, rules).heed(job)
    tasks = batches.tasks
    on_labels = check_named_labels(settings.reader, tasks, counted.inventories.values())

    all_edges = disagreements(counted.edges, rules)
    all_strings = conflicts(counted.strings)
    by_kind = {kind: [own for own in all_strings if own.kind == kind] for kind in KINDS}
    edges = all_edges[: settings.top]
    strings = [conflict for own in by_kind.values() for conflict in own[: settings.top]]
    wishes = {}
    if settings.proposes:
        wishes = majority_wishes(all_edges, all_strings, counted.edges)
    places = _every_sighting(counted, edges, strings) if settings.list_places else []
    wanted = errands(batches.listed(), _first_sightings(counted, edges, strings), places, wishes)
    work = partial(revisit, settings.reader, settings.details)
    seen = settings.runner.total(work, wanted) if wanted else Revisited()
    write_log(settings.log, seen.recorded.changes)
    command = [*applying_command(opened, settings), "--rules", "none"]
    return AuditResult(
        task=joined(task.name for task in tasks),
        format=formats_of(opened),
        notes=lines_on(opened, counted.inventories) + on_labels,
        documents=counted.documents,
        entities=counted.lengths.total(),
        labels=_profiles(counted.lengths),
        totals={"edges": len(all_edges)} | {kind: len(own) for kind, own in by_kind.items()},
        edges=[_edge_inconsistency(edge, counted.edges, seen) for edge in edges],
        strings=[_string_conflict(conflict, rules, counted.strings, seen) for conflict in strings],
        findings=counted.findings,
        review=Review(seen.recorded.documents, command) if settings.details else None,
    )


def _first_sightings(
    counted: Counted, edges: Sequence[Disagreement], strings: Sequence[Conflict]
) -> list[Sighting]:
    """Those that the result shows."""
    sightings: list[Sighting] = []
    for edge in edges:
        sightings += counted.edges.examples_of(edge.inside)
        sightings += counted.edges.examples_of(edge.outside)
    for conflict in strings:
        sightings += [conflict.sightings[variant][0] for variant in conflict.variants]
    return sightings


def _every_sighting(
    counted: Counted, edges: Sequence[Disagreement], strings: Sequence[Conflict]
) -> Iterator[Sighting]:
    for edge in edges:
        yield from counted.edges.sightings[edge.inside]
        yield from counted.edges.sightings[edge.outside]
    for conflict in strings:
        for variant in conflict.variants:
            yield from conflict.sightings[variant]


def _edge_inconsistency(
    edge: Disagreement, counted: EdgeCounts, seen: Revisited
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
        inside_examples=[seen.examples[own] for own in counted.examples_of(edge.inside)],
        outside_examples=[seen.examples[own] for own in counted.examples_of(edge.outside)],
        inside_places=seen.places_of(counted.sightings[edge.inside]),
        outside_places=seen.places_of(counted.sightings[edge.outside]),
    )


def _string_conflict(
    conflict: Conflict, rules: Sequence[Rule], strings: Strings, seen: Revisited
) -> StringConflict:
    markings = [
        Marking(
            **variant._asdict(),
            count=count,
            example=seen.examples[conflict.sightings[variant][0]],
            places=seen.places_of(conflict.sightings[variant]),
        )
        for variant, count in conflict.variants.items()
    ]
    rule = settling_rule(conflict, strings, rules)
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
