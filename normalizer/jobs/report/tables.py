"""Tables, findings, places and context, as only a page shows them."""

import os
import re
from collections.abc import Mapping, Sequence

from normalizer.jobs.score.view import detail_tables
from normalizer.measures.scores import SystemScore
from normalizer.model.findings import CODES, Finding
from normalizer.model.mentions import Mention
from normalizer.views.page import Located, Table, count, counted

_LISTED_AS_ROWS = ("needs-review", "change-blocked")
_CONTEXT = 30  # characters on each side of an example


def details_of(systems: Sequence[SystemScore]) -> list[Table]:
    """The boundary errors and the word error rates, for the systems that have them."""
    has_boundaries = all(system.boundary_errors for system in systems)
    return detail_tables(systems, ["boundaries"] if has_boundaries else [])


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
