"""The summary of `convert`."""

from typing import TYPE_CHECKING

from normalizer.views.page import Block, Table, count, counted, faint

if TYPE_CHECKING:
    from normalizer.jobs.convert.job import ConversionResult


def conversion_page(result: "ConversionResult") -> list[Block]:
    rows = [[kind, count(number)] for kind, number in result.losses.items()]
    content = f"{counted(result.documents, 'document')} with {counted(result.entities, 'entity')}"
    summary = f"Wrote {content} to {counted(len(result.written), 'file')}, as {result.to}."
    chosen = faint(f"Task {result.task}, read as {result.format}.")
    return [*[Table("", ["Lost", "Count"], rows)] * bool(rows), [[summary], chosen]]
