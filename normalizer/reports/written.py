"""The summaries of `convert` and `combine`."""

from typing import TYPE_CHECKING

from normalizer.reports.page import Block, Number, Table, count, counted, faint

if TYPE_CHECKING:
    from normalizer.jobs.combination import CombinationResult
    from normalizer.jobs.conversion import ConversionResult


def conversion_page(result: "ConversionResult") -> list[Block]:
    rows = [[kind, count(number)] for kind, number in result.losses.items()]
    content = f"{counted(result.documents, 'document')} with {counted(result.entities, 'entity')}"
    summary = f"Wrote {content} to {counted(len(result.written), 'file')}, as {result.to}."
    chosen = faint(f"Task {result.task}, read as {result.format}.")
    return [*[Table("", ["Lost", "Count"], rows)] * bool(rows), [[summary], chosen]]


def combination_page(result: "CombinationResult") -> list[Block]:
    labels = sorted({label for own in result.weights.values() for label in own})
    rows = [
        [name, count(proposed), *(Number(f"{result.weights[name][label]:.2f}") for label in labels)]
        for name, proposed in result.proposed.items()
    ]
    quorum = f", with at least {counted(result.min_votes, 'vote')}" if result.min_votes else ""
    summary = (
        f"Wrote {counted(result.entities, 'entity')} to {counted(len(result.written), 'file')}."
    )
    chosen = faint(f"Task {result.task}, read as {result.format}, method {result.method}{quorum}.")
    return [
        Table("Weights by label" * bool(labels), ["System", "Entities", *labels], rows),
        [[summary], chosen],
    ]
