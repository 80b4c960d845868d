"""The output of `validate`."""

from normalizer.jobs.validate.job import ValidationResult
from normalizer.views.findings import finding_blocks, tally
from normalizer.views.page import Block, counted, faint


def validation_page(result: ValidationResult, *, every: bool) -> list[Block]:
    """The findings and a summary. With `every`, a long list of findings is not cut short."""
    files = counted(result.files, "file")
    documents = counted(result.documents, "document")
    entities = counted(result.entities, "entity")
    summary = f"{tally(result.findings)} in {files}, {documents}, {entities}."
    choices = f"Task {result.task}, read as {result.format}."
    blocks = finding_blocks(result.findings, every=every)
    blocks.append([[summary], faint(choices)])
    return blocks
