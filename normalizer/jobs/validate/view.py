"""The output of `validate`."""

from normalizer.jobs.validate.job import ValidationResult
from normalizer.views.findings import finding_blocks, tally
from normalizer.views.github import Annotation, finding_annotations
from normalizer.views.page import Block, counted, faint


def validation_page(result: ValidationResult, *, every: bool) -> list[Block]:
    """The findings and a summary. With `every`, a long list of findings is not cut short."""
    choices = f"Task {result.task}, read as {result.format}."
    blocks = finding_blocks(result.findings, every=every)
    blocks.append([[summary(result)], faint(choices)])
    return blocks


def validation_annotations(result: ValidationResult) -> list[Annotation]:
    """An annotation for each finding."""
    return finding_annotations(result.findings)


def summary(result: ValidationResult) -> str:
    """How much was found, in how much."""
    files = counted(result.files, "file")
    documents = counted(result.documents, "document")
    entities = counted(result.entities, "entity")
    return f"{tally(result.findings)} in {files}, {documents}, {entities}."
