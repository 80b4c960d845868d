"""Findings, each with its place, snippet and hint, and a summary by code."""

from collections import Counter
from collections.abc import Sequence

from rich.cells import cell_len

from normalizer.model.findings import CODES, Finding, Place
from normalizer.views.page import Block, Line, Piece, Table, count, counted, faint
from normalizer.views.safety import printable

_SHORT_LIST, _EACH_CODE = 40, 10
_BEFORE, _WIDTH = 24, 74


def finding_blocks(findings: Sequence[Finding], *, every: bool = False) -> list[Block]:
    """A long list shows the first few findings of each code, and counts the rest."""
    totals, seen = Counter(finding.code for finding in findings), Counter[str]()
    is_long = len(findings) > _SHORT_LIST
    blocks: list[Block] = []
    for finding in findings:
        seen[finding.code] += 1
        if every or not is_long or seen[finding.code] <= _EACH_CODE:
            blocks.append(_lines(finding))
    if hidden := len(findings) - len(blocks):
        blocks.append(
            [faint(f"{hidden:,} more; `validate --all` and --format json list every one.")]
        )
    if is_long:
        rows = [
            [code, CODES[code].severity, count(n), CODES[code].meaning]
            for code, n in totals.most_common()
        ]
        blocks.append(Table("", ["Code", "Severity", "Count", "Meaning"], rows))
    return blocks


def tally(findings: Sequence[Finding]) -> str:
    errors = sum(finding.severity == "error" for finding in findings)
    return f"{counted(errors, 'error')}, {counted(len(findings) - errors, 'warning')}"


def _lines(finding: Finding) -> list[Line]:
    kind = Piece(f"{finding.severity}[{finding.code}]", finding.severity)
    lines: list[Line] = [[Piece(f"{finding.place}: ", "strong"), kind, f" {finding.message}"]]
    lines += _snippet(finding.place)
    if finding.related:
        lines += [faint(f"  see {finding.related}"), *_snippet(finding.related)]
    return [*lines, [Piece("  hint: ", "faint"), finding.hint]]


def _snippet(place: Place) -> list[Line]:
    if not place.snippet.strip():
        return []
    start, end = place.mark
    before, mark = printable(place.snippet[:start][-_BEFORE:]), printable(place.snippet[start:end])
    room = _WIDTH - len(before)
    if len(mark) > room:
        mark = f"{mark[: room // 2 - 1]}…{mark[-(room // 2) :]}"
    after = place.snippet[end:][: room - len(mark)]
    carets = " " * cell_len(before) + "^" * max(cell_len(mark), 1)
    bar = Piece("  | ", "faint")
    return [[bar, before, Piece(mark, "span"), after], [bar, Piece(carets, "span")]]
