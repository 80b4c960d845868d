"""Tables, findings, places and context, as only a page shows them."""

import os
import re
from collections.abc import Mapping, Sequence

from normalizer.jobs.impact.job import SystemImpact
from normalizer.jobs.impact.view import change_tables
from normalizer.jobs.score import details, families, leaderboard, resampling
from normalizer.jobs.score import view as scores
from normalizer.jobs.score.job import ScoreResult
from normalizer.jobs.score.scoring import PairedTest
from normalizer.jobs.score.view import NamedSystem
from normalizer.measures.scorecard import BREAKDOWNS
from normalizer.measures.scores import SystemScore
from normalizer.measures.significance import Interval
from normalizer.model.findings import CODES, Finding
from normalizer.model.mentions import Mention
from normalizer.views.page import Located, Table, count, counted, percent

_LISTED_AS_ROWS = ("needs-review", "change-blocked")
_CONTEXT = 30  # characters on each side of an example


def ranking(result: ScoreResult) -> Table:
    """Every system with its rank and the headline of each family, also those that failed."""
    systems = leaderboard.by_rank(result.systems)
    keys = [own.key for own in families.PUBLISHED.figures]
    keys += [families.headline_key(own) for own in families.families_in(systems[0]) if own != "ser"]
    layout = families.chosen_layout(keys, second_costs=None)
    title = leaderboard.ranked_by(result.ranked_by)
    table = leaderboard.with_ranks(
        layout.table(title, "System", scores.with_names(systems)), systems
    )
    return leaderboard.with_validation(table, systems, result.failures)


def counts_of(systems: Sequence[NamedSystem], second_costs: str | None) -> Table:
    """The outcomes that make each SER."""
    (layout,) = families.family_layouts(["ser"], second_costs)
    return layout.table("", "System", systems)


def breakdowns_of(system: SystemScore, second_costs: str | None) -> list[Table]:
    """All the breakdowns of a system, in all the families of measures that it has."""
    layouts = families.family_layouts(families.families_in(system), second_costs)
    by = [name for name in BREAKDOWNS if name == "label" or system.breakdown(name)]
    return scores.breakdown_tables([NamedSystem("Scores", system)], layouts, by, "html")


def other_intervals(systems: Sequence[NamedSystem], charted: str) -> list[Table]:
    """The intervals of all families but the one in the chart."""
    others = [family for family in systems[0].score.intervals if family != charted]
    return [resampling.intervals_table(systems, others)] if others else []


def interval_text(interval: Interval) -> str:
    """An interval's ends, as percentages."""
    return f"{percent(interval.low)} to {percent(interval.high)}"


def tests_of(tests: Sequence[PairedTest], charted: str) -> list[Table]:
    """The paired tests of every family that was tested, from the one in the chart."""
    tested = sorted(tests[0].by_measure, key=lambda family: family != charted)
    return resampling.pair_tables(tests, tested)


def changes_of(systems: Sequence[SystemImpact]) -> list[Table]:
    """The tests of before against after, unless the leaderboard's one p-value is all of them."""
    tested = list(systems[0].change_by_measure)
    return change_tables(systems, tested) if len(systems) * len(tested) > 1 else []


def details_of(systems: Sequence[SystemScore]) -> list[Table]:
    """The boundary errors and the word error rates, for the systems that have them."""
    has_boundaries = all(system.boundary_errors for system in systems)
    return details.detail_tables(systems, ["boundaries"] if has_boundaries else [])


def spans_by_rule(by_rule: Mapping[str, int]) -> Table:
    """How many spans each rule changes."""
    rows = [[rule, count(spans)] for rule, spans in by_rule.items()]
    return Table("", ["Rule", "Spans changed"], rows)


def finding_groups(findings: Sequence[Finding]) -> list[tuple[str, list[Finding]]]:
    """The findings that are no rows, under titles. Those that kept a file out come first."""
    listed = [finding for finding in findings if finding.code not in _LISTED_AS_ROWS]
    fatal = [finding for finding in listed if CODES[finding.code].fatal]
    others = [finding for finding in listed if not CODES[finding.code].fatal]
    files = {finding.place.path for finding in fatal}
    groups = [
        (f"{counted(len(files), 'file')} left out because of errors", fatal),
        (f"{counted(len(others), 'finding')} to look at", others),
    ]
    return [(title, own) for title, own in groups if own]


def context_of(mention: Mention) -> tuple[str, str]:
    """The text to the left and the right of a mention, cut to a few whole words."""
    left = mention.left
    right = mention.right
    if len(left) > _CONTEXT:
        left = "… " + re.sub(r"^\S*\s", "", left[-_CONTEXT:])
    if len(right) > _CONTEXT:
        right = re.sub(r"\s\S*$", "", right[:_CONTEXT]) + " …"
    return left, right


def places(records: Sequence[Located]) -> str:
    """Where some records are, without their files' folders."""
    return ", ".join(f"{os.path.basename(own.path)}:{own.line}:{own.column}" for own in records)
