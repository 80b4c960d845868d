"""Findings, each with its place, snippet and hint, and a summary by code."""

from collections import Counter
from collections.abc import Sequence

from rich.cells import cell_len

from normalizer.model.findings import CODES, Finding, Place
from normalizer.views.page import Block, Line, Piece, Table, count, counted, faint
from normalizer.views.safety import printable

_SHORT_LIST = 40  # findings, which are all shown
_SHOWN_OF_EACH_CODE = 10  # in a longer list
# In characters: what a snippet shows before its mark, and in all.
_BEFORE_MARK = 24
_SNIPPET_WIDTH = 74


def finding_blocks(findings: Sequence[Finding], *, every: bool = False) -> list[Block]:
    """A paragraph for each finding.

    A long list ends with a count by code. Unless `every` is set, it shows only the first few
    findings of each code, and counts the rest. With `every`, effects follow their cause.
    """
    is_long = len(findings) > _SHORT_LIST
    shown = _first_of_each_code(findings) if is_long and not every else findings
    blocks: list[Block] = []
    for finding in shown:
        blocks.append(finding_lines(finding))
        if every:
            blocks += map(finding_lines, finding.effects)
    if hidden := len(findings) - len(shown):
        notice = f"{hidden:,} more; `validate --all` and --format json list every one."
        blocks.append([faint(notice)])
    if is_long:
        blocks.append(_code_table(findings))
    return blocks


def tally(findings: Sequence[Finding]) -> str:
    """How many of the findings are of each severity, such as `1 error, 2 warnings`."""
    errors = sum(finding.severity == "error" for finding in findings)
    warnings = len(findings) - errors
    return f"{counted(errors, 'error')}, {counted(warnings, 'warning')}"


def _first_of_each_code(findings: Sequence[Finding]) -> list[Finding]:
    seen = Counter[str]()
    first = []
    for finding in findings:
        seen[finding.code] += 1
        if seen[finding.code] <= _SHOWN_OF_EACH_CODE:
            first.append(finding)
    return first


def _code_table(findings: Sequence[Finding]) -> Table:
    totals = Counter(finding.code for finding in findings)
    rows = [
        [code, CODES[code].severity, count(total), CODES[code].meaning]
        for code, total in totals.most_common()
    ]
    return Table("", ["Code", "Severity", "Count", "Meaning"], rows)


def finding_lines(finding: Finding) -> list[Line]:
    """One finding: its place and message, the source there, and its hint."""
    place = Piece(f"{finding.place}: ", "strong")
    kind = Piece(f"{finding.severity}[{finding.code}]", finding.severity)
    lines: list[Line] = [[place, kind, f" {finding.message}"]]
    lines += _snippet_lines(finding.place)
    if finding.related:
        lines.append(faint(f"  see {finding.related}"))
        lines += _snippet_lines(finding.related)
    if len(finding.effects) > 1:
        totals = Counter(effect.code for effect in finding.effects).most_common()
        listed = ", ".join(f"{total:,} × {code}" for code, total in totals)
        lines.append(faint(f"  stands for {listed}"))
    lines.append([Piece("  hint: ", "faint"), finding.hint])
    return lines


def _snippet_lines(place: Place) -> list[Line]:
    """The source around a place, and carets under the part at issue. Nothing for a blank line."""
    if not place.snippet.strip():
        return []
    start, end = place.mark
    before = printable(place.snippet[:start][-_BEFORE_MARK:])
    mark = printable(place.snippet[start:end])
    room = _SNIPPET_WIDTH - len(before)
    if len(mark) > room:
        half = room // 2
        mark = f"{mark[: half - 1]}…{mark[-half:]}"
    after = place.snippet[end:][: room - len(mark)]

    indent = " " * cell_len(before)
    carets = "^" * max(cell_len(mark), 1)
    bar = Piece("  | ", "faint")
    return [
        [bar, before, Piece(mark, "span"), after],
        [bar, Piece(indent + carets, "span")],
    ]
