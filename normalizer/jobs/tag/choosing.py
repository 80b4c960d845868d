"""From the options to the tagger."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from normalizer.formats.inputs import Input
from normalizer.jobs.tag.folds import cross_validate
from normalizer.jobs.tag.marking import Tagger
from normalizer.jobs.tag.names import checked_names
from normalizer.jobs.tag.settings import TaggingSettings
from normalizer.jobs.tag.training import Examples, Learner, read_examples
from normalizer.model.errors import AnnonormError
from normalizer.storage.listing import Location, one_resource
from normalizer.taggers import modelfile
from normalizer.taggers.crf import Crf
from normalizer.taggers.dictionary import Dictionary
from normalizer.taggers.outside import Outside
from normalizer.taggers.patterns import Patterns
from normalizer.tasks.datafiles import TASKS
from normalizer.tasks.task import Task, built_in_tasks, load_task


class Choice(NamedTuple):
    """A tagger, and what a job must know of it."""

    tagger: Tagger
    method: str
    task: Task | None = None  # that it learnt, whose rules serve files that show none
    has_mapped_labels: bool = False  # as it has learnt them under `--map`
    stays_in_process: bool = False  # it may be too large to copy, or impossible to
    folds: int | None = None
    model_file: bytes | None = None  # if it is to be saved
    code_paths: Sequence[str] = ()  # the user's own, which no output may replace
    notes: Sequence[str] = ()


def choose(inputs: Sequence[Input], settings: TaggingSettings) -> Choice:
    """The tagger that the settings ask for, trained if need be."""
    if settings.train is not None:
        return _trained(settings.reader.open(settings.train, "training"), settings)
    if settings.folds is not None:
        return _cross_validated(inputs, settings.folds, settings)
    if settings.model is not None:
        return _saved(settings.model, settings)
    if settings.tagger is not None:
        outside = Outside(settings.tagger)
        return Choice(outside, outside.name, stays_in_process=True, code_paths=outside.paths)
    task = settings.reader.task_of(inputs[0].entries[0])
    if settings.names is not None:
        return _listed(settings.names, task, settings)
    if not task.patterns:
        others = ", ".join(own.name for own in built_in_tasks() if own.patterns)
        raise AnnonormError(f"The task '{task.name}' has no patterns. Give --task: {others}.")
    return Choice(Patterns(task.patterns), "patterns", task)


def _learner(examples: Examples, settings: TaggingSettings) -> Learner:
    if not any(document.spans for document in examples.documents):
        raise AnnonormError("The reference holds no entity to learn from.")
    return Learner(settings.method or "crf", Patterns(examples.task.patterns), settings.tolerant)


def _trained(reference: Input, settings: TaggingSettings) -> Choice:
    examples = read_examples([reference], settings)
    learner = _learner(examples, settings)
    tagger = learner.learn(examples.documents, settings.progress)
    is_saved = settings.save is not None
    return Choice(
        tagger,
        learner.method,
        examples.task,
        has_mapped_labels=True,
        model_file=modelfile.to_bytes(tagger, examples.task.name) if is_saved else None,
        notes=examples.notes,
    )


def _cross_validated(reference: Sequence[Input], folds: int, settings: TaggingSettings) -> Choice:
    examples = read_examples(reference, settings)
    learner = _learner(examples, settings)
    found = cross_validate(examples.documents, learner, folds, settings.runner_for_slow_work)
    notes = list(examples.notes)
    if found.folds < folds or found.unit != "documents":
        notes.append(f"The documents are few, so there are {found.folds} folds of {found.unit}.")
    return Choice(
        found.spans.__getitem__,
        learner.method,
        has_mapped_labels=True,
        stays_in_process=True,
        folds=found.folds,
        notes=notes,
    )


def _saved(location: Location, settings: TaggingSettings) -> Choice:
    file = one_resource(location)
    try:
        content = file.read()
    except OSError as error:
        raise AnnonormError(f"Cannot read {file.path}: {error.strerror}.") from error
    model = modelfile.from_bytes(content, file.path)
    method = "crf" if isinstance(model.tagger, Crf) else "dictionary"
    if model.task in TASKS.names():
        return Choice(model.tagger, method, load_task(model.task))
    if settings.task is None:
        raise AnnonormError(f"{file.path} has learnt the task '{model.task}'. Give it with --task.")
    return Choice(model.tagger, method)


def _listed(names: Mapping[str, str] | Location, task: Task, settings: TaggingSettings) -> Choice:
    names = checked_names(names, settings.encoding, settings.labels or task.labels)
    return Choice(Dictionary(names, settings.tolerant), "dictionary")
