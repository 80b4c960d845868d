"""`annonorm score`, and the way in which it and `annonorm impact` run."""

from collections.abc import Callable
from typing import Any, TypeVar

from normalizer.console.command import Call, Command, Operand, TableDisplay
from normalizer.console.outcomes import check_report, status_after, write_wanted_report
from normalizer.console.output import emit
from normalizer.jobs.score.job import score
from normalizer.jobs.score.settings import ScoreSettings
from normalizer.jobs.score.view import View, score_page
from normalizer.views.page import Page

Scores = TypeVar("Scores", bound=Any)


def run_scoring(
    call: Call[TableDisplay],
    settings: ScoreSettings,
    job: Callable[..., Scores],
    page: Callable[[Scores, View], Page],
) -> int:
    """Run a job that scores, with the options that others imply, and show its result."""
    check_report(call, settings)
    has_report = call.display.report is not None
    sets_resampling = "samples" in call.options or "seed" in call.options
    is_resampled = settings.significance or sets_resampling or has_report
    lists_errors = settings.errors or has_report
    result = call.run(job, significance=is_resampled, errors=lists_errors, details=has_report)
    write_wanted_report(call, result)
    view = View(
        measures=settings.wanted_measures,
        by=settings.by,
        resampled=is_resampled,
        errors=settings.errors,
        flat=call.display.format != "text",
    )
    emit(call.display.format, result, lambda: page(result, view))
    return status_after(result.failures)


def _run(call: Call[TableDisplay]) -> int:
    return run_scoring(call, ScoreSettings.layered(call.options), score, score_page)


COMMAND = Command(
    examples=[
        "annonorm score reference/ run.zip --errors",
        "annonorm score gold.conll runs/* --measures ser,strict --significance",
        "annonorm score conlleval-input.txt",
    ],
    operands=[
        Operand("REF", 1),
        Operand(
            "HYP", "*", "without any, REF holds both tags in its last two columns, as for conlleval"
        ),
    ],
    settings=ScoreSettings,
    display=TableDisplay,
    run=_run,
)
