"""The summary of `combine`."""

from normalizer.jobs.combine.job import CombinationResult
from normalizer.views.page import Block, Number, Table, count, counted, faint


def combination_page(result: CombinationResult) -> list[Block]:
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
