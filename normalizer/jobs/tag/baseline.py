"""The system that stands in where a job is given none."""

from dataclasses import fields, replace
from typing import NamedTuple

from normalizer.formats.inputs import Input
from normalizer.jobs.tag.choosing import choose
from normalizer.jobs.tag.settings import TaggingSettings
from normalizer.jobs.tag.tagging import held, run_tagger
from normalizer.model.errors import AnnonormError
from normalizer.running.settings import JobSettings

_FOLDS = 5


class Baseline(NamedTuple):
    """A CRF's run on a reference, by cross-validation and without any rule."""

    run: Input
    folds: int
    notes: list[str]

    @property
    def signature_fields(self) -> dict[str, str]:
        """How the run was made."""
        return {"baseline": f"crf/{self.folds}"}


def baseline_of(reference: Input, settings: JobSettings) -> Baseline:
    """Tag a reference as `tag --folds` would."""
    _refuse_misreading(settings)
    shared = {own.name: getattr(settings, own.name) for own in fields(JobSettings)}
    task = settings.reader.task_of(reference.entries[0])
    tagging = TaggingSettings.layered(shared, {"task": task, "folds": _FOLDS})
    inputs = [held(reference, tagging)]
    choice = choose(inputs, tagging)
    (run,) = run_tagger(inputs, choice, tagging).inputs
    assert choice.folds is not None
    note = (
        f"No system was given, so a CRF tagged the reference, in {choice.folds} folds of "
        "cross-validation."
    )
    return Baseline(replace(run, name="crf"), choice.folds, [note])


def _refuse_misreading(settings: JobSettings) -> None:
    """The run is a copy of the reference with mapped labels, and must be read as that."""
    reader = settings.reader
    if settings.hypothesis_reader.settings != reader.settings:
        raise AnnonormError("The options for a hypothesis need a hypothesis.")
    for label in settings.label_map.values():
        if reader.mapped(label) != label:
            raise AnnonormError(f"With no system, --map cannot both give '{label}' and rename it.")
