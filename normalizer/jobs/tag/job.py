"""`tag`: a copy of some files, with a tagger's spans in place of their own."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from normalizer.formats.inputs import Annotated, Input
from normalizer.jobs.normalize.applying import Listing, Normalized, Normalizer
from normalizer.jobs.normalize.job import run_heeding
from normalizer.jobs.tag.choosing import Choice, choose
from normalizer.jobs.tag.settings import TaggingSettings
from normalizer.jobs.tag.tagging import Tagged, held, in_one_task, run_tagger
from normalizer.model.document import Document
from normalizer.model.errors import AnnonormError
from normalizer.model.notes import joined
from normalizer.running import outputs
from normalizer.running.batches import Batches
from normalizer.running.results import Result, formats_of, has_errors
from normalizer.running.versions import in_memory, with_versions
from normalizer.storage.listing import one_resource
from normalizer.storage.resources import existing_file
from normalizer.storage.staging import Stage, Staged, targets_of
from normalizer.storage.targets import TargetChecker, refuse_overwriting, refuse_writing_inside
from normalizer.taggers.modelfile import is_model
from normalizer.tasks.task import Task


@dataclass(frozen=True, kw_only=True)
class TaggingResult(Result):
    """What was marked, and where it went."""

    method: str  # or the name of the user's function
    folds: int | None
    rule_set: str = ""
    tagged_documents: int = 0
    by_label: dict[str, int] = field(default_factory=dict)
    changed_entities: int = 0  # by the rules
    written: list[str] = field(default_factory=list)
    model: str | None  # the file that was saved
    documents: list[Document] = field(default_factory=list, metadata={"json": False})


def tag(*inputs: Annotated, **options: Any) -> TaggingResult:
    """Mark entities in copies of the inputs or, without `output`, in the result's `documents`.

    The options are the fields of `TaggingSettings`. With `save`, no input is needed.
    """
    settings = TaggingSettings.layered(options)
    named = [os.fspath(path) for path in (settings.output, settings.save) if path is not None]
    _check_outputs(named, inputs, settings)
    only_trains = not inputs and settings.save is not None and settings.output is None
    opened = [] if only_trains else settings.reader.open_all(inputs)
    if settings.output is None:
        settings = in_one_task(opened, settings)
        opened = [held(given, settings) for given in opened]
    else:
        outputs.require_editable(opened, "Convert them, then tag those.")
    for task in Batches(opened, settings.reader).tasks:
        settings.rule_set(task)  # a faulty one must not cost a training
    choice = choose(opened, settings)
    refuse_overwriting(named, choice.code_paths)
    if not named:
        return _tag(opened, choice, settings, stage=None)[0]

    with outputs.writing(named[0], opened, settings) as transaction:
        result, staged = _tag(opened, choice, settings, transaction.stage)
        if result.model and choice.model_file:
            staged.append(transaction.stage.put(result.model, choice.model_file))
        transaction.commit(staged)
    return result


def _check_outputs(
    named: Sequence[str], inputs: Sequence[Annotated], settings: TaggingSettings
) -> None:
    for path in named:
        outputs.check_output(path, inputs, settings)
    if settings.save is None:
        return
    model_path = os.fspath(settings.save)
    if settings.output is not None:
        refuse_writing_inside(model_path, [os.fspath(settings.output)])
    TargetChecker().writable(model_path)  # before the training, which is slow
    if _holds_other_than_model(model_path):
        raise AnnonormError(
            f"{model_path} is in the way: it is not a model. Choose another name, or remove it."
        )


def _holds_other_than_model(path: str) -> bool:
    if not existing_file(path):
        return False
    try:
        content = one_resource(path).read()
    except OSError:
        return True
    return bool(content) and not is_model(content)


def _tag(
    opened: Sequence[Input], choice: Choice, settings: TaggingSettings, stage: Stage | None
) -> tuple[TaggingResult, list[Staged]]:
    result = TaggingResult(
        task=choice.task.name if choice.task else "",
        format=formats_of(opened),
        notes=list(choice.notes),
        method=choice.method,
        folds=choice.folds,
        model=None if settings.save is None else os.fspath(settings.save),
    )
    if not opened:
        return result, []
    tagged = run_tagger(opened, choice, settings, stage.keep if stage else in_memory)

    # The copies' labels are mapped already.
    settings = replace(settings, task=settings.reader.task, label_map={})
    batches = Batches(tagged.inputs, settings.reader)
    tasks = {task.name: _guiding_task(task, choice, settings) for task in batches.tasks}
    rule_sets = {name: settings.rule_set(task) for name, task in tasks.items()}
    normalizer = Normalizer(
        reader=settings.reader,
        rules={name: rule_set.rules for name, rule_set in rule_sets.items()},
        listing=Listing(versions=settings.output is None),
    )
    if stage and settings.output is not None:
        destinations = outputs.destinations_of(opened, os.fspath(settings.output), stage)
        normalizer = normalizer._replace(destinations=destinations)
    done, habits = run_heeding(normalizer, batches, settings)
    if has_errors(done.findings):
        raise AnnonormError("The rules cannot be applied to the tagged files.", done.findings)

    result = replace(
        result,
        task=joined(task.name for task in tasks.values()),
        notes=tagged.notes + habits,
        rule_set=joined(rules.signature for rules in rule_sets.values()),
        tagged_documents=tagged.documents,
        by_label=dict(sorted(done.by_label.items())),
        changed_entities=done.changed_entities,
        written=targets_of(done.staged),
        documents=_documents(tagged, done, settings),
    )
    return result, done.staged


def _guiding_task(own: Task, choice: Choice, settings: TaggingSettings) -> Task:
    """Files that show no task, such as plain text, follow the one that the tagger has learnt."""
    is_known = settings.task is not None or bool(own.recognise)
    return own if is_known or choice.task is None else choice.task


def _documents(tagged: Tagged, done: Normalized, settings: TaggingSettings) -> list[Document]:
    if settings.output is not None:
        return []
    batches = Batches(with_versions(tagged.inputs, done.versions), settings.reader)
    corpora = (settings.reader.read(batch.entries, batch.task) for batch in batches.uncut)
    return [document for corpus in corpora for document in corpus.documents()]
