"""The output of `validate`."""

from normalizer.jobs.validate.job import ValidationResult
from normalizer.views.findings import finding_blocks, tally
from normalizer.views.page import Block, counted, faint


def validation_page(result: ValidationResult, *, every: bool) -> list[Block]:
    size = f"{counted(result.files, 'file')}, {counted(result.documents, 'document')}"
    summary = f"{tally(result.findings)} in {size}, {counted(result.entities, 'entity')}."
    chosen = faint(f"Task {result.task}, read as {result.format}.")
    return [*finding_blocks(result.findings, every=every), [[summary], chosen]]
