"""`annonorm combine`."""

from normalizer.console.command import TWO_SIDED_OPTIONS, Call, Command, Display, Operand
from normalizer.console.output import CLEAN, emit
from normalizer.jobs.combine.job import CombinationSettings, combine
from normalizer.jobs.combine.view import combination_page


def _run(call: Call[Display]) -> int:
    result = call.run(combine)
    emit(call.display.format, result, lambda: combination_page(result))
    return CLEAN


COMMAND = Command(
    examples=[
        "annonorm combine run-a/ run-b/ run-c/ -o merged/ --rules patent",
        "annonorm combine a.test b.test c.test -o merged --weights-from gold.dev a.dev b.dev c.dev",
    ],
    operands=[Operand("HYP", help="in order of priority; the first gives the layout")],
    settings=CombinationSettings,
    left_out=TWO_SIDED_OPTIONS,
    required=["output"],
    unshared=("rules", "enable", "disable"),  # it applies rules only on request
    run=_run,
)
