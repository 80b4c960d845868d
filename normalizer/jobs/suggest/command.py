"""`annonorm suggest`."""

from normalizer.console.command import Call, Command, Display, Operand
from normalizer.console.outcomes import status_after
from normalizer.console.output import emit
from normalizer.jobs.suggest.job import SuggestionSettings, suggest
from normalizer.jobs.suggest.view import suggestion_page


def _run(call: Call[Display]) -> int:
    result = call.run(suggest)
    emit(call.display.format, result, lambda: suggestion_page(result, call.options["output"]))
    return status_after(result.failures)


COMMAND = Command(
    examples=[
        "annonorm suggest reference/ run/ -o learnt.toml",
        "annonorm impact reference/ run/ --rules learnt.toml",
    ],
    operands=[
        Operand("REF", 1),
        Operand("HYP", "*", "without any, a CRF tags REF by cross-validation"),
    ],
    settings=SuggestionSettings,
    required=["output"],
    run=_run,
)
