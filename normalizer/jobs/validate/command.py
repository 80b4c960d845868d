"""`annonorm validate`."""

from dataclasses import dataclass

from normalizer.console.command import Call, Command, Display, Operand
from normalizer.console.output import CLEAN, FAULTY, emit
from normalizer.jobs.validate.job import ValidationSettings, validate
from normalizer.jobs.validate.view import validation_page
from normalizer.settings import Flag, Takes, option


@dataclass(frozen=True, kw_only=True)
class _Display(Display):
    all: bool = option(False, Flag("show every finding, however many", takes=Takes.NOTHING))


def _run(call: Call[_Display]) -> int:
    result = call.run(validate)
    emit(call.display.format, result, lambda: validation_page(result, every=call.display.all))
    return CLEAN if result.ok else FAULTY


COMMAND = Command(
    examples=[
        "annonorm validate submission.zip --against test-text/",
        "annonorm validate patents/ --schema dtds/ --ignore mid-word",
    ],
    operands=[Operand("PATH")],
    settings=ValidationSettings,
    display=_Display,
    left_out=["top-level"],
    run=_run,
)
