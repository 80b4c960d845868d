"""Listings of rules."""

from collections.abc import Sequence
from typing import Any

from normalizer.rules.examples import ExampleResult
from normalizer.rules.rule import Rule
from normalizer.rules.ruleset import RuleSet
from normalizer.views.page import Block, Line, Piece, Table, counted


def rule_record(rule: Rule) -> dict[str, Any]:
    return rule.table() | {"set": rule.rule_set}


def sets_table(sets: Sequence[RuleSet]) -> Table:
    return Table("Rule sets", ["Set", "Covers"], [[each.name, each.description] for each in sets])


def rules_table(rules: Sequence[Rule]) -> Table:
    rows = [[rule.id, rule.rule_set, rule.why] for rule in rules]
    return Table("Rules, in the order that they run", ["Rule", "Set", "Why"], rows)


def explanation(rule: Rule) -> Block:
    lines: list[Line] = [
        [Piece(rule.id, "strong"), Piece(f" in {rule.rule_set}", "faint")],
        [rule.why],
    ]
    for key, value in rule.table().items():
        if key not in ("id", "why", "examples"):
            lines.append(
                [
                    Piece(f"  {key:14}", "faint"),
                    ", ".join(value) if isinstance(value, list) else str(value),
                ]
            )
    for example in rule.examples:
        is_reported = rule.action == "report" if example.reported is None else example.reported
        lines.append([Piece(f"  {'example':14}", "faint"), example.before])
        outcome = example.after or ("is reported" if is_reported else "stays")
        lines.append([Piece(f"  {'→':>13} ", "faint"), outcome])
    return lines


def examples_page(results: Sequence[ExampleResult]) -> list[Block]:
    failed = [result for result in results if not result.passed]
    blocks: list[Block] = [
        [
            [Piece(f"{result.rule}: ", "error"), result.before],
            [Piece("  expected ", "faint"), result.expected],
            [Piece("  got      ", "faint"), result.actual],
        ]
        for result in failed
    ]
    return [*blocks, [[f"{counted(len(results), 'example')} tried, {len(failed)} failed."]]]
