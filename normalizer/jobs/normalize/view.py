"""The output of `normalize`."""

from normalizer.jobs.normalize.job import NormalizationResult
from normalizer.model.changes import Change
from normalizer.views.excerpts import diff_lines
from normalizer.views.findings import finding_blocks, tally
from normalizer.views.page import Block, Line, Piece, Table, count, counted, faint


def _diff(change: Change) -> list[Line]:
    place = Piece(f"{change.path}:{change.line}:{change.column}: ", "strong")
    return [[place, change.rule], *diff_lines(change)]


def normalization_page(result: NormalizationResult, *, diff: bool, written: bool) -> list[Block]:
    blocks: list[Block] = [[line for change in result.changes for line in _diff(change)] * diff]
    blocks += finding_blocks(result.findings)
    if result.by_rule:
        rows = [[rule, count(changed)] for rule, changed in result.by_rule.items()]
        blocks.append(Table("", ["Rule", "Spans"], rows))
    summary = (
        f"{'Changed' if written else 'Would change'} {result.changed_entities:,} of "
        f"{counted(result.entities, 'span')}, in {len(result.changed_files):,} of "
        f"{counted(result.files, 'file')}. {tally(result.findings)}."
    )
    chosen = f"Task {result.task}, read as {result.format}, rules {result.rule_set}."
    return [*blocks, [[summary], faint(chosen)]]
