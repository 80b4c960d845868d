"""The summary of `suggest`."""

import textwrap

from normalizer.jobs.suggest.job import SuggestionResult
from normalizer.jobs.suggest.proposing import SuggestedRule
from normalizer.jobs.suggest.risks import Risk
from normalizer.views.excerpts import diff_lines
from normalizer.views.page import Block, Line, Number, Piece, Table, count, counted, faint

_WIDTH = 80


def suggestion_page(result: SuggestionResult, path: str) -> list[Block]:
    """The proposed rules with their counts, the verdict, and what became of the file at `path`."""
    blocks: list[Block] = []
    if result.rules:
        headings = ["Rule", "In hyp", "Fixed", "Broken", "In ref"]
        blocks.append(Table("", headings, [_row(rule) for rule in result.rules]))
    if result.risks:
        heading: Line = [Piece("The riskiest changes that they would make", "strong")]
        blocks.append([heading, *(line for risk in result.risks for line in _risk_lines(risk))])
    lines = [*textwrap.wrap(result.verdict, _WIDTH), _outcome(result, path)]
    blocks.append([[line] for line in lines])
    blocks.append([faint(result.signature)])
    return blocks


def _row(rule: SuggestedRule) -> list[str | Number]:
    counts = [rule.changed, rule.fixed, rule.broken, rule.reference_changed]
    return [rule.rule, *map(count, counts)]


def _risk_lines(risk: Risk) -> list[Line]:
    if risk.breaks_pair:
        outcome = Piece(": breaks a correct pair", "error")
    else:
        outcome = Piece(": the reference has neither form", "faint")
    return [[risk.change.rule, outcome], *diff_lines(risk.change)]


def _outcome(result: SuggestionResult, path: str) -> str:
    if result.rules:
        return f"Wrote {counted(len(result.rules), 'rule')} to {path}."
    if result.is_written:
        return f"Nothing is proposed: {path} has no rules."
    return f"Nothing is proposed: {path} is left as it was."
