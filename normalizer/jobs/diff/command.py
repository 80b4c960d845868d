"""`annonorm diff`."""

from normalizer.console.command import Call, Command, Operand, TableDisplay
from normalizer.console.outcomes import check_report, write_wanted_report
from normalizer.console.output import CLEAN, FAULTY, emit
from normalizer.jobs.diff.job import DiffSettings, diff
from normalizer.jobs.diff.view import diff_page


def _run(call: Call[TableDisplay]) -> int:
    display = call.display
    check_report(call, DiffSettings.layered(call.options))
    result = call.run(diff, changes_on_disk=True, details=display.report is not None)
    write_wanted_report(call, result)
    emit(display.format, result, lambda: diff_page(result, display.format))
    return FAULTY if result.differs else CLEAN


COMMAND = Command(
    examples=[
        "annonorm diff reference-v1/ reference-v2/",
        "annonorm diff first.xml second.conll --report review.html",
        "annonorm diff first/ second/ --log changes.jsonl",
    ],
    operands=[Operand("OLD", 1), Operand("NEW", 1, "read as the options for a hypothesis say")],
    settings=DiffSettings,
    display=TableDisplay,
    run=_run,
)
