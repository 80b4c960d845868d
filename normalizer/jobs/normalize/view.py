"""The output of `normalize`."""

from collections.abc import Iterable, Iterator

from normalizer.jobs.normalize.job import NormalizationResult
from normalizer.model.changes import UNMADE, Change
from normalizer.views.excerpts import diff_lines, evidence_of
from normalizer.views.findings import finding_blocks, tally
from normalizer.views.github import Annotation, Level, finding_annotations
from normalizer.views.page import Block, Line, Piece, Table, count, counted, faint, place_text


def normalization_page(result: NormalizationResult, *, diff: bool, check: bool) -> list[Block]:
    """The findings, the changes by rule and a summary; with `diff`, every change before them.

    `check` names the files that would change.
    """
    blocks: list[Block] = [_change_lines(result.changes) if diff and result.changes else []]
    blocks += finding_blocks(result.findings)
    if check:
        blocks.append([["Would change ", Piece(path, "strong")] for path in result.changed_files])
    if result.by_rule:
        rows = [[rule, count(changed)] for rule, changed in result.by_rule.items()]
        blocks.append(Table("", ["Rule", "Spans"], rows))
    choices = f"Task {result.task}, read as {result.format}, rules {result.rule_set}."
    habits: list[Line] = [[line] for line in result.habits]
    blocks.append([*habits, [summary(result)], faint(choices)])
    return blocks


def normalization_annotations(result: NormalizationResult, *, check: bool) -> Iterator[Annotation]:
    """An annotation for each listed change and each finding. A change fails a `check`."""
    for change in result.changes:
        level: Level = "error" if check and change.kind not in UNMADE else "notice"
        title = f"annonorm ({change.rule})"
        yield Annotation(level, _change_lines([change]), title, change)
    yield from finding_annotations(result.findings)


def summary(result: NormalizationResult) -> str:
    """How much changed, or would."""
    verb = "Changed" if result.written else "Would change"
    spans = f"{result.changed_entities:,} of {counted(result.entities, 'span')}"
    files = f"{len(result.changed_files):,} of {counted(result.files, 'file')}"
    return f"{verb} {spans}, in {files}. {tally(result.findings)}."


def _change_lines(changes: Iterable[Change]) -> Iterator[Line]:
    for change in changes:
        place = Piece(f"{place_text(change)}: ", "strong")
        unmade = Piece(", only if accepted" if change.kind in UNMADE else "", "warning")
        yield [place, change.rule, unmade, *evidence_of(change)]
        yield from diff_lines(change)
