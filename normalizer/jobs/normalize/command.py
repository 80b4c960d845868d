"""`annonorm normalize`."""

from dataclasses import dataclass
from functools import partial

from normalizer.console.checks import CheckDisplay, annotating_failure, emit_annotations
from normalizer.console.command import (
    TWO_SIDED_OPTIONS,
    Call,
    Command,
    Operand,
    ReportDisplay,
)
from normalizer.console.outcomes import check_report, write_wanted_report
from normalizer.console.output import CLEAN, FAULTY, emit
from normalizer.jobs.normalize.job import NormalizationSettings, normalize
from normalizer.jobs.normalize.view import normalization_annotations, normalization_page, summary
from normalizer.model.errors import AnnonormError
from normalizer.settings import Flag, Takes, option


@dataclass(frozen=True, kw_only=True)
class _Display(CheckDisplay, ReportDisplay):
    diff: bool = option(
        False, Flag("show each change in context, and write nothing", takes=Takes.NOTHING)
    )
    check: bool = option(
        False, Flag("write nothing; exit with 1 if anything would change", takes=Takes.NOTHING)
    )


@annotating_failure
def _run(call: Call[_Display]) -> int:
    display = call.display
    settings = NormalizationSettings.layered(call.options)
    writes = settings.writes_corpus
    if not (writes or display.diff or display.check or display.report or settings.log):
        raise AnnonormError("Give one of -o, --in-place, --diff, --check, --log and --report.")
    if display.report and settings.in_place:
        raise AnnonormError("--report reviews changes before they are made. Leave out --in-place.")
    check_report(call, settings)
    shows_changes = display.diff or (display.check and display.format == "github")
    lists_changes = shows_changes or display.format == "json"
    result = call.run(
        normalize,
        list_changes=lists_changes,
        changes_on_disk=True,
        details=display.report is not None,
    )
    if result.written or not writes:
        write_wanted_report(call, result)
    if display.format == "github":
        annotations = normalization_annotations(result, check=display.check)
        emit_annotations([*result.notes, *result.habits], annotations, summary(result))
    else:
        page = partial(normalization_page, result, diff=display.diff, check=display.check)
        emit(display.format, result, page)
    fails_check = display.check and result.changed_entities > 0
    return FAULTY if fails_check or not result.ok else CLEAN


COMMAND = Command(
    examples=[
        "annonorm normalize reference/ --diff",
        "annonorm normalize reference/ -o cleaned/ --log changes.jsonl",
        "annonorm normalize reference/ --report review.html",
        "annonorm normalize reference/ --decisions decisions.jsonl --in-place",
        "annonorm normalize run.conll --rules oldpress --enable title --in-place",
    ],
    operands=[Operand("PATH")],
    settings=NormalizationSettings,
    display=_Display,
    left_out=(*TWO_SIDED_OPTIONS, "top-level"),
    at_most_one_of=("output", "in-place", "diff", "check"),
    run=_run,
)
