"""`convert`: the same annotations in another format, or the bare text."""

import os
from collections import Counter
from dataclasses import MISSING, dataclass
from typing import Any

from normalizer.formats.inputs import Annotated
from normalizer.formats.registry import format_named, written_formats
from normalizer.jobs.convert.converting import Converter
from normalizer.model.errors import AnnonormError, require_known
from normalizer.model.notes import by_kind, joined
from normalizer.running.batches import Batches
from normalizer.running.inventory import check_named_labels, lines_on
from normalizer.running.outputs import check_output, destinations_of, writing
from normalizer.running.results import Result, formats_of
from normalizer.running.settings import OUTPUT_FLAG, JobSettings
from normalizer.settings import Flag, Takes, option
from normalizer.storage.staging import targets_of
from normalizer.tasks.datafiles import NameOrPath


@dataclass(frozen=True, kw_only=True)
class ConversionSettings(JobSettings):
    """The options of `convert`."""

    to: str = option(MISSING, Flag(joined(written_formats()), "FORMAT"))
    output: NameOrPath = option(MISSING, OUTPUT_FLAG)
    strip: bool = option(
        False, Flag("leave out all annotation: the test text for entrants", takes=Takes.NOTHING)
    )
    allow_loss: bool = option(
        False, Flag("go on where the target cannot hold everything", takes=Takes.NOTHING)
    )


@dataclass(frozen=True, kw_only=True)
class ConversionResult(Result):
    """What was written, and how much of each kind of annotation was lost."""

    to: str
    documents: int
    entities: int
    written: list[str]
    losses: dict[str, int]


def convert(*inputs: Annotated, **options: Any) -> ConversionResult:
    """Write the inputs to `output` in the format `to`, or nothing if annotation would be lost.

    The options are the fields of `ConversionSettings`.
    """
    settings = ConversionSettings.layered(options)
    require_known(settings.to, written_formats(), "format to convert to")
    output = os.fspath(settings.output)
    check_output(output, inputs, settings)
    opened = settings.reader.open_all(inputs)
    batches = Batches(opened, settings.reader)
    tasks = batches.tasks
    with writing(output, opened, settings) as transaction:
        converter = Converter(
            reader=settings.reader,
            target=format_named(settings.to),
            strips=settings.strip,
            destinations=destinations_of(opened, output, transaction.stage),
        )
        done = settings.runner.total(converter.convert, batches)
        on_labels = check_named_labels(settings.reader, tasks, done.inventories.values())
        if done.losses and not settings.allow_loss:
            raise _refusal(settings.to, done.losses)
        transaction.commit(done.staged)
    notes = lines_on(opened, done.inventories) + on_labels
    if done.markup:
        notes.append(f"These are left in the test text as markup: {joined(sorted(done.markup))}.")
    return ConversionResult(
        task=joined(task.name for task in tasks),
        format=formats_of(opened),
        notes=notes,
        to=settings.to,
        documents=done.documents,
        entities=done.entities,
        written=targets_of(done.staged),
        losses=dict(sorted(done.losses.items())),
    )


def _refusal(target: str, losses: Counter[str]) -> AnnonormError:
    return AnnonormError(
        f"Converting to {target} would lose annotation ({by_kind(losses)}). "
        "To convert all the same: --allow-loss."
    )
