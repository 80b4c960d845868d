"""`annonorm validate`."""

from dataclasses import dataclass

from normalizer.console.checks import CheckDisplay, annotating_failure, emit_annotations
from normalizer.console.command import Call, Command, Operand
from normalizer.console.output import CLEAN, FAULTY, emit
from normalizer.jobs.validate.job import ValidationSettings, validate
from normalizer.jobs.validate.view import summary, validation_annotations, validation_page
from normalizer.settings import Flag, Takes, option


@dataclass(frozen=True, kw_only=True)
class _Display(CheckDisplay):
    all: bool = option(False, Flag("show every finding, however many", takes=Takes.NOTHING))


@annotating_failure
def _run(call: Call[_Display]) -> int:
    result = call.run(validate)
    if call.display.format == "github":
        emit_annotations(result.notes, validation_annotations(result), summary(result))
    else:
        emit(call.display.format, result, lambda: validation_page(result, every=call.display.all))
    return CLEAN if result.ok else FAULTY


COMMAND = Command(
    examples=[
        "annonorm validate submission.zip --against test-text/",
        "annonorm validate a.zip b.zip --against test-text/ --reports reports/",
        "annonorm validate patents/ --schema dtds/ --ignore mid-word",
    ],
    operands=[Operand("PATH")],
    settings=ValidationSettings,
    display=_Display,
    left_out=["top-level"],
    run=_run,
)
