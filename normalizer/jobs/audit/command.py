"""`annonorm audit`."""

from dataclasses import dataclass

from normalizer.console.command import TWO_SIDED_OPTIONS, Call, Command, Operand, TableDisplay
from normalizer.console.outcomes import check_report, write_wanted_report
from normalizer.console.output import CLEAN, FAULTY, complain, emit
from normalizer.jobs.audit.job import TOP_AS_TEXT, AuditSettings, audit
from normalizer.jobs.audit.view import audit_page
from normalizer.settings import Flag, Takes, option


@dataclass(frozen=True, kw_only=True)
class _Display(TableDisplay):
    places: bool = option(
        False, Flag("list the place of every occurrence, as JSON always does", takes=Takes.NOTHING)
    )


def _run(call: Call[_Display]) -> int:
    settings = AuditSettings.layered(call.options)
    check_report(call, settings)
    lists_places = call.display.places or call.display.format == "json"
    result = call.run(audit, list_places=lists_places, details=call.display.report is not None)
    write_wanted_report(call, result)
    is_brief = call.display.format == "text" and "top" not in call.options
    shown = TOP_AS_TEXT if is_brief else settings.top
    emit(call.display.format, result, lambda: audit_page(result, shown))
    if result.findings:
        complain("Some files cannot be read, and were left out.", result.findings)
        return FAULTY
    return CLEAN


COMMAND = Command(
    examples=[
        "annonorm audit reference/ --report audit.html",
        "annonorm audit reference/ --log changes.jsonl",
    ],
    operands=[Operand("PATH")],
    settings=AuditSettings,
    display=_Display,
    left_out=TWO_SIDED_OPTIONS,
    run=_run,
)
