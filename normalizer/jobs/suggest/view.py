"""The summary of `suggest`."""

import textwrap

from normalizer.jobs.suggest.job import SuggestionResult
from normalizer.views.page import Block, Table, count, counted, faint


def suggestion_page(result: SuggestionResult, path: str) -> list[Block]:
    rows = [
        [rule.rule, *map(count, (rule.changed, rule.fixed, rule.broken, rule.reference_changed))]
        for rule in result.rules
    ]
    table = Table("", ["Rule", "In hyp", "Fixed", "Broken", "In ref"], rows)
    written = (
        f"Wrote {counted(len(rows), 'rule')} to {path}."
        if rows
        else f"Nothing is proposed: {path} has no rules."
    )
    lines = [[line] for line in (*textwrap.wrap(result.verdict, 80), written)]
    return [*[table] * bool(rows), lines, [faint(result.signature)]]
