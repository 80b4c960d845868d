"""`annonorm score`, and the way in which it and `annonorm impact` run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import normalizer
from normalizer.console.command import Call, Command, Operand, TableDisplay
from normalizer.console.outcomes import check_report, status_after
from normalizer.console.output import emit
from normalizer.jobs.score.families import FAMILY_OF, families_to_show
from normalizer.jobs.score.job import score
from normalizer.jobs.score.settings import ScoreSettings
from normalizer.jobs.score.view import RANK, View, score_page
from normalizer.model.errors import AnnonormError
from normalizer.settings import Flag, Takes, option
from normalizer.views.page import DECIMALS, Page, with_decimals

Scores = TypeVar("Scores", bound=Any)


@dataclass(frozen=True, kw_only=True)
class ScoreDisplay(TableDisplay):
    """How scores are shown."""

    figures_only: bool = option(
        False, Flag("keep all text of the corpus out of --report", takes=Takes.NOTHING)
    )
    show: Sequence[str] = option(
        (),
        Flag(
            "the table's columns, such as ser,strict_f1,rank",
            "COLUMNS",
            Takes.NAMES,
            choices=(RANK, *FAMILY_OF),
            noun="column",
        ),
    )
    decimals: int = option(
        DECIMALS,
        Flag(f"of each percentage (default: {DECIMALS})", "N", parse=int, least=0, most=10),
    )


def run_scoring(
    call: Call[Any],
    settings: ScoreSettings,
    job: Callable[..., Scores],
    page: Callable[[Scores, View], Page],
) -> int:
    """Run a job that scores, with the options that others imply, and show its result."""
    display: ScoreDisplay = call.display
    has_report = display.report is not None
    if display.figures_only and not has_report:
        raise AnnonormError("--figures-only is a form of the report. Give --report FILE.html.")
    check_report(call, settings)
    settings = replace(settings, measures=[*settings.measures, *families_to_show(display.show)])
    result = call.run(
        job,
        measures=settings.measures,
        significance=settings.significance or has_report,
        errors=settings.errors or (has_report and not display.figures_only),
        details=has_report,
    )
    if display.report:
        normalizer.write_report(result, display.report, figures_only=display.figures_only)
    view = View(
        format=display.format,
        measures=settings.named_measures,
        shown=display.show,
        by=settings.breakdowns,
        # An exported table holds only what was asked for, whatever the report needs.
        resampled=settings.is_resampled or (has_report and display.format == "text"),
        errors=settings.errors,
    )
    emit(display.format, result, lambda: with_decimals(page(result, view), display.decimals))
    return status_after(result.failures)


def _run(call: Call[ScoreDisplay]) -> int:
    return run_scoring(call, ScoreSettings.layered(call.options), score, score_page)


COMMAND = Command(
    examples=[
        "annonorm score reference/ run.zip --errors",
        "annonorm score gold.conll runs/* --measures ser,strict --significance",
        "annonorm score reference/ runs/* --format latex --decimals 1",
        "annonorm score conlleval-input.txt",
    ],
    operands=[
        Operand("REF", 1),
        Operand(
            "HYP", "*", "without any, REF holds both tags in its last two columns, as for conlleval"
        ),
    ],
    settings=ScoreSettings,
    display=ScoreDisplay,
    run=_run,
)
