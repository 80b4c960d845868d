"""`annonorm impact`."""

from dataclasses import dataclass
from functools import partial

from normalizer.console.command import Call, Command, Operand
from normalizer.jobs.impact.job import ImpactSettings, impact
from normalizer.jobs.impact.view import impact_page
from normalizer.jobs.score.command import ScoreDisplay, run_scoring
from normalizer.settings import Flag, Takes, option


@dataclass(frozen=True, kw_only=True)
class _Display(ScoreDisplay):
    per_system: bool = option(
        False, Flag("show each system's counts and table of rules", takes=Takes.NOTHING)
    )
    examples: bool = option(False, Flag("show examples of each rule", takes=Takes.NOTHING))


def _run(call: Call[_Display]) -> int:
    page = partial(impact_page, per_system=call.display.per_system, examples=call.display.examples)
    return run_scoring(call, ImpactSettings.layered(call.options), impact, page)


COMMAND = Command(
    examples=[
        "annonorm impact reference/ run-a/ run-b/",
        "annonorm impact reference/ --examples",
        "annonorm impact reference/ run/ --rules mine.toml --apply hypothesis --report impact.html",
    ],
    operands=[
        Operand("REF", 1),
        Operand("HYP", "*", "without any, a CRF tags REF by cross-validation"),
    ],
    settings=ImpactSettings,
    display=_Display,
    run=_run,
)
