"""`combine`: several systems' outputs as one."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, get_args

from normalizer.formats.inputs import Annotated, Input
from normalizer.jobs.combine.contest import Ballot
from normalizer.jobs.combine.merging import Merged, Merger
from normalizer.jobs.combine.weighting import learn_weights
from normalizer.model.document import Document
from normalizer.model.errors import AnnonormError
from normalizer.model.notes import by_kind, said_once
from normalizer.rules.evidence.knowledge import Knowledge
from normalizer.rules.evidence.lessons import Lessons
from normalizer.rules.settings import RuleSettings
from normalizer.running import outputs
from normalizer.running.comparison import distinct_names
from normalizer.running.heeding import Witness
from normalizer.running.inventory import check_named_labels, notes_on_rules, subjects_of
from normalizer.running.paired_batches import PairedBatches
from normalizer.running.results import Result, formats_of
from normalizer.running.settings import OUTPUT_FLAG, JobSettings
from normalizer.settings import Flag, Takes, option
from normalizer.storage.staging import targets_of
from normalizer.tasks.datafiles import NameOrPath

Method = Literal["vote", "union", "weighted"]
_FEWEST_VOTES = 2
# Weights average 1, so a little slack lets two middling systems pass as two votes.
_QUORUM_SLACK = 0.25


@dataclass(frozen=True, kw_only=True)
class CombinationSettings(RuleSettings, JobSettings):
    """The options of `combine`."""

    output: NameOrPath | None = option(None, OUTPUT_FLAG)
    method: Method | None = option(
        None, Flag("default: vote, or weighted with --weights-from", choices=get_args(Method))
    )
    min_votes: int | None = option(
        None, Flag("default: half of the systems, and at least 2", "N", parse=int)
    )
    weights_from: Sequence[Annotated] = option(
        (),
        Flag(
            "a development reference, then each system's output on it unless the HYPs cover it",
            "DEV",
            Takes.SEVERAL_VALUES,
            is_input=True,
        ),
    )
    allow_loss: bool = option(
        False, Flag("go on where the output cannot hold everything", takes=Takes.NOTHING)
    )


@dataclass(frozen=True, kw_only=True)
class CombinationResult(Result):
    """How the systems were merged, and into what."""

    method: Method
    min_votes: int | None
    proposed: dict[str, int] = field(metadata={"keys": ["system"]})  # entities
    entities: int
    weights: dict[str, dict[str, float]] = field(metadata={"keys": ["system", "label"]})
    written: list[str]
    losses: dict[str, int]  # by kind of annotation
    documents: list[Document] = field(default_factory=list, metadata={"json": False})


def combine(*hypotheses: Annotated, **options: Any) -> CombinationResult:
    """Merge the hypotheses into files like the first one's or, without `output`, into documents.

    `weights_from` is a development reference, then each system's output on it. Without those, the
    weights come from the documents that the hypotheses share with that reference. The options are
    the fields of `CombinationSettings`. No rule applies unless they name it.

    No file is written if annotation would be lost, unless `allow_loss` is set. Documents hold only
    spans, and the result's `losses` count the rest.
    """
    settings = CombinationSettings.layered({"rules": ()}, options)
    method = _method_of(settings)
    min_votes = _min_votes(settings, method, len(hypotheses))
    output = None if settings.output is None else os.fspath(settings.output)
    if output is not None:
        outputs.check_output(output, hypotheses, settings)
    reader = settings.reader
    systems = [reader.open(given, f"system {number}") for number, given in enumerate(hypotheses, 1)]
    first = systems[0]
    if output is not None:
        outputs.require_editable([first], "Convert the first system.")
    names = distinct_names(systems)
    task = reader.task_of(first.entries[0])
    weights = (
        learn_weights(settings.weights_from, systems, settings) if settings.weights_from else []
    )
    ballot = Ballot(
        quorum=None if min_votes is None else min_votes - _QUORUM_SLACK,
        weights=weights,
        nesting=task.nesting,
        capacity=first.entries[0].format.capacity,
    )
    merger = Merger(reader, task, settings.rule_set(task).rules, ballot, names)
    if output is None:
        merged = _merge(merger, systems, settings)
    else:
        with outputs.writing(output, systems, settings) as transaction:
            (destination,) = outputs.destinations_of([first], output, transaction.stage)
            merged = _merge(merger._replace(destination=destination), systems, settings)
            if merged.losses and not settings.allow_loss:
                raise _refusal(names[0], merged.losses)
            transaction.commit(merged.staged)

    return CombinationResult(
        task=task.name,
        format=formats_of(systems),
        notes=_note_lines(merged, systems, names) + merged.closing_notes,
        method=method,
        min_votes=min_votes,
        proposed={name: merged.proposed[name] for name in names},
        entities=merged.entities,
        weights={name: dict(own) for name, own in zip(names, weights, strict=False)},
        written=targets_of(merged.staged),
        losses=dict(sorted(merged.losses.items())),
        documents=merged.documents,
    )


def _method_of(settings: CombinationSettings) -> Method:
    method = settings.method or ("weighted" if settings.weights_from else "vote")
    if (method == "weighted") != bool(settings.weights_from):
        raise AnnonormError("The weighted method, and no other, takes --weights-from.")
    return method


def _min_votes(settings: CombinationSettings, method: Method, systems: int) -> int | None:
    if systems < _FEWEST_VOTES:
        raise AnnonormError("Give at least two systems to combine.")
    if settings.min_votes is None:
        half = (systems + 1) // 2
        return None if method == "union" else max(half, _FEWEST_VOTES)
    if method == "union" or not 1 <= settings.min_votes <= systems:
        raise AnnonormError(f"--min-votes is for a vote, and runs from 1 to {systems}.")
    return settings.min_votes


def _merge(merger: Merger, systems: Sequence[Input], settings: JobSettings) -> Merged:
    batches = PairedBatches(systems, [merger.reader] * len(systems), merger.task, settings.runner)

    def job(knowledge: Knowledge) -> tuple[Merged, Lessons]:
        merged = batches.total(partial(merger.merge, knowledge))
        return merged, merged.lessons

    merged, habits = Witness.among(batches, settings, merger.rules).heed(job)
    merged.closing_notes += habits
    for name in merger.names:
        if name in merged.mismatches:
            message = f"{name} does not have the documents and text of {merger.names[0]}."
            raise AnnonormError(message, merged.mismatches[name])
    inventories = merged.inventories.values()
    merged.closing_notes += check_named_labels(merger.reader, [merger.task], inventories)
    merged.closing_notes += notes_on_rules(merger.rules, merger.reader, [merger.task], inventories)
    return merged


def _refusal(first: str, losses: Counter[str]) -> AnnonormError:
    return AnnonormError(
        f"Combining into the files of {first} would lose annotation ({by_kind(losses)}). "
        "Name first the system whose files hold it or, to combine all the same: --allow-loss."
    )


def _note_lines(merged: Merged, systems: Sequence[Input], names: Sequence[str]) -> list[str]:
    subjects = []
    for system, name in zip(systems, names, strict=True):
        subjects += subjects_of(system, name, merged.inventories[name].all_notes)
    return said_once(subjects)
