"""`annonorm impact`."""

from normalizer.console.command import Call, Command, Operand, TableDisplay
from normalizer.jobs.impact.job import ImpactSettings, impact
from normalizer.jobs.impact.view import impact_page
from normalizer.jobs.score.command import run_scoring


def _run(call: Call[TableDisplay]) -> int:
    return run_scoring(call, ImpactSettings.layered(call.options), impact, impact_page)


COMMAND = Command(
    examples=[
        "annonorm impact reference/ run-a/ run-b/",
        "annonorm impact reference/",
        "annonorm impact reference/ run/ --rules mine.toml --apply hypothesis --report impact.html",
    ],
    operands=[
        Operand("REF", 1),
        Operand("HYP", "*", "without any, a CRF tags REF by cross-validation"),
    ],
    settings=ImpactSettings,
    display=TableDisplay,
    run=_run,
)
