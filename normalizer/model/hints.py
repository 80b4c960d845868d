"""Hints as they must read for a hypothesis, which has options of its own for how it is read.

A format does not know which side it reads, so its hints name `--column`. For a run, that would
change the reading of the reference too.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from normalizer.model.findings import Finding

SIDED_OPTIONS = ("from", "column", "offsets")
HYPOTHESIS_PREFIX = "hypothesis-"
# Backticks mark a flag that is only cited, as in "the formats that `--from` lists".
_ADVISED_FLAG = re.compile(rf"(?<!\S)--({'|'.join(SIDED_OPTIONS)})(?![\w-])")


def for_hypothesis(advice: str) -> str:
    """With `--hypothesis-column` for `--column`, and so on, unless it tells the sides apart."""
    if f"--{HYPOTHESIS_PREFIX}" in advice:
        return advice
    return _ADVISED_FLAG.sub(rf"--{HYPOTHESIS_PREFIX}\1", advice)


def findings_for_hypothesis(findings: Iterable[Finding]) -> list[Finding]:
    """Findings in a hypothesis, with hints that name its own options."""
    return [replace(finding, hint=for_hypothesis(finding.hint)) for finding in findings]
