"""The summary of `convert`."""

from normalizer.jobs.convert.job import ConversionResult
from normalizer.views.page import Block, Table, count, counted, faint


def conversion_page(result: ConversionResult) -> list[Block]:
    """What was lost, if anything, and what was written."""
    blocks: list[Block] = []
    if result.losses:
        rows = [[kind, count(lost)] for kind, lost in result.losses.items()]
        blocks.append(Table("", ["Lost", "Count"], rows))

    documents = counted(result.documents, "document")
    entities = counted(result.entities, "entity")
    files = counted(len(result.written), "file")
    summary = f"Wrote {documents} with {entities} to {files}, as {result.to}."
    choices = f"Task {result.task}, read as {result.format}."
    blocks.append([[summary], faint(choices)])
    return blocks
