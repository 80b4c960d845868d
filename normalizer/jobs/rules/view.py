"""Listings of rules."""

from collections.abc import Sequence
from typing import Any

from normalizer.rules.examples import ExampleResult
from normalizer.rules.rule import Example, Rule
from normalizer.rules.ruleset import RuleSet
from normalizer.views.page import Block, Line, Piece, Table, counted

_KEY_WIDTH = 15
_SHOWN_APART = ("id", "why", "evidence", "examples")


def rule_record(rule: Rule) -> dict[str, Any]:
    """A rule for JSON output: its keys, and the set that defines it."""
    return rule.table() | {"set": rule.rule_set}


def sets_table(sets: Sequence[RuleSet]) -> Table:
    """A row for each set, with its description."""
    rows = [[rule_set.name, rule_set.description] for rule_set in sets]
    return Table("Rule sets", ["Set", "Covers"], rows)


def rules_table(rules: Sequence[Rule]) -> Table:
    """A row for each rule, with its set and its reason."""
    rows = [[rule.id, rule.rule_set, rule.why] for rule in rules]
    return Table("Rules, in the order that they run", ["Rule", "Set", "Why"], rows)


def explanation(rule: Rule) -> Block:
    """A rule in full: its reason, its keys and its examples."""
    heading: Line = [Piece(rule.id, "strong"), Piece(f" in {rule.rule_set}", "faint")]
    lines: list[Line] = [heading, [rule.why]]
    for key, value in rule.table().items():
        if key not in _SHOWN_APART:
            lines.append(_keyed_line(key, _text_of(value)))
    for ground in rule.table().get("evidence", ()):
        keys = [f"{key} {_text_of(value)}" for key, value in ground.items()]
        lines.append(_keyed_line("evidence", "; ".join(keys)))
    arrow = "→ ".rjust(_KEY_WIDTH)
    for example in rule.examples:
        lines.append(_keyed_line("example", example.before))
        lines.append(_keyed_line(arrow, _outcome(rule, example)))
    return lines


def examples_page(results: Sequence[ExampleResult]) -> list[Block]:
    """Each example that failed, and a count of all."""
    failures = [_failure(result) for result in results if not result.passed]
    summary: Line = [f"{counted(len(results), 'example')} tried, {len(failures)} failed."]
    return [*failures, [summary]]


def _text_of(value: object) -> str:
    return ", ".join(value) if isinstance(value, list) else str(value)


def _keyed_line(key: str, text: str) -> Line:
    return [Piece(f"  {key:{_KEY_WIDTH}}", "faint"), text]


def _outcome(rule: Rule, example: Example) -> str:
    if example.after:
        return example.after
    return "is reported" if rule.should_report(example) else "stays"


def _failure(result: ExampleResult) -> Block:
    return [
        [Piece(f"{result.rule}: ", "error"), result.before],
        [Piece("  expected ", "faint"), result.expected],
        [Piece("  got      ", "faint"), result.actual],
    ]
