"""Running a tagger over inputs, for a version of them that has its spans."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from normalizer.formats.inputs import Input
from normalizer.formats.reader import require_sound
from normalizer.jobs.tag.choosing import Choice
from normalizer.jobs.tag.marking import Marker
from normalizer.jobs.tag.settings import TaggingSettings
from normalizer.model.corpus import Corpus
from normalizer.model.notes import said_once
from normalizer.running.batches import Batches
from normalizer.running.inventory import Inventory, check_named_labels, subjects_of
from normalizer.running.runner import Runner
from normalizer.running.settings import JobSettings
from normalizer.running.versions import Keeper, in_memory, with_versions


class Tagged(NamedTuple):
    """Some inputs as a tagger leaves them, before any rule."""

    inputs: list[Input]
    documents: int
    notes: list[str]


def in_one_task(opened: Sequence[Input], settings: TaggingSettings) -> TaggingSettings:
    """With the task named where `held` would hide it."""
    if all(map(_has_versions, opened)):
        return settings
    return replace(settings, task=settings.reader.task_of(opened[0].entries[0]))


def held(given: Input, settings: JobSettings) -> Input:
    """An input that can take other spans: its files or, if those are only read, its documents."""
    if _has_versions(given):
        return given
    reader = settings.reader
    documents = []
    for batch in Batches([given], reader).uncut:
        documents += require_sound(reader.read_as_written(batch.entries, batch.task)).documents()
    return Input.in_memory(Corpus.of(documents), given.name)


def _has_versions(given: Input) -> bool:
    return all(entry.format.is_editable or entry.corpus is not None for entry in given.entries)


def run_tagger(
    opened: Sequence[Input], choice: Choice, settings: JobSettings, keep: Keeper = in_memory
) -> Tagged:
    """A version of the inputs with the tagger's spans."""
    reader = settings.reader
    batches = Batches(opened, reader)
    rename = str if choice.has_mapped_labels else reader.renamer()
    marker = Marker(reader, choice.tagger, rename, keep)
    here = Runner(progress=settings.progress)
    runner = here if choice.stays_in_process else settings.runner_for_slow_work
    marked = runner.total(marker.mark, batches)

    subjects = []
    for number, given in enumerate(opened):
        subjects += subjects_of(given, given.name, marked.inventories[number].notes)
    notes = [*choice.notes, *said_once(subjects)]
    if marked.labels and not choice.has_mapped_labels:
        inventories = [Inventory(labels=marked.labels), *marked.inventories.values()]
        notes += check_named_labels(reader, batches.tasks, inventories)
    versions = with_versions(opened, marked.versions, keep)
    return Tagged(versions, marked.documents, list(dict.fromkeys(notes)))
