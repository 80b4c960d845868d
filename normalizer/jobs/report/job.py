"""One self-contained page for a result of `score`, `impact`, `normalize`, `diff` or `audit`."""

import hashlib
import os
import shlex
from dataclasses import replace
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from normalizer.jobs.audit import view as audit
from normalizer.jobs.audit.job import AuditResult
from normalizer.jobs.diff import view as diff
from normalizer.jobs.diff.job import DiffResult
from normalizer.jobs.impact import view as impact
from normalizer.jobs.impact.job import ImpactResult
from normalizer.jobs.impact.rule_view import rule_table
from normalizer.jobs.normalize.job import NormalizationResult
from normalizer.jobs.report import charts, leads, tables
from normalizer.jobs.report.packing import packed
from normalizer.jobs.report.proposals import review_rows
from normalizer.jobs.report.rows import Row, effect_rows, error_rows
from normalizer.jobs.score import view as scores
from normalizer.jobs.score.details import confusion_table
from normalizer.jobs.score.job import ScoreResult
from normalizer.jobs.score.leaderboard import by_rank, on_validation
from normalizer.measures.headlines import HEADLINES
from normalizer.model.errors import AnnonormError
from normalizer.model.mentions import CONTEXT_BYTES
from normalizer.model.review import Review
from normalizer.running.results import Failure
from normalizer.storage.transaction import save
from normalizer.version import VERSION
from normalizer.views import page

Reportable = ScoreResult | ImpactResult | NormalizationResult | DiffResult | AuditResult

_TEMPLATES = {
    ScoreResult: "score.html",
    ImpactResult: "impact.html",
    NormalizationResult: "normalize.html",
    DiffResult: "diff.html",
    AuditResult: "audit.html",
}
_DECISIONS_FILE = "decisions.jsonl"  # as `review.js` saves it


def write_report(
    result: Reportable, path: str | os.PathLike[str], *, figures_only: bool = False
) -> None:
    """Write a result's page, which has as much as the job was asked to keep.

    Intervals need `significance`, and errors need `errors`. Whole documents, changes and their
    review need `details`. With `figures_only`, a page of scores holds no text of the corpus.
    """
    if figures_only:
        result = _without_text(result)
    review: Review | None = getattr(result, "review", None)
    rows = [] if figures_only else _rows_of(result)
    data = packed(rows, {"review": _review_data(review) if review else None})
    template = _environment().get_template(_TEMPLATES[type(result)])
    text = template.render(
        result=result,
        rows=rows,
        data=data,
        data_key=hashlib.sha256(data.encode()).hexdigest(),
        review=review,
        command=shlex.join([*review.command, "--decisions", _DECISIONS_FILE]) if review else "",
    )
    save(os.fspath(path), text.encode(errors="replace"))


def _without_text(result: Reportable) -> Reportable:
    """Besides the rows, a note, a habit and the cause of a failure may quote the corpus."""
    if not isinstance(result, ScoreResult | ImpactResult):
        raise AnnonormError("Only the pages of `score` and `impact` have a form with figures only.")
    failures = [Failure(own.name, f"{own.name} was not scored.") for own in result.failures]
    bare = replace(result, notes=[], failures=failures)
    return replace(bare, habits=[]) if isinstance(bare, ImpactResult) else bare


def _rows_of(result: Reportable) -> list[Row]:
    if isinstance(result, ScoreResult):
        return list(error_rows(by_rank(result.systems)))
    if isinstance(result, ImpactResult):
        systems = impact.in_rank_order(result)
        return [*effect_rows(systems), *error_rows([system.after for system in systems])]
    if result.review is None:
        return []
    captions = ("old", "new") if isinstance(result, DiffResult) else ("now", "proposed")
    return list(review_rows(result.review, captions))


def _review_data(review: Review) -> dict[str, Any]:
    return {"earlier": review.earlier, "contextBytes": CONTEXT_BYTES}


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("normalizer.jobs.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": page.percent, "points": page.points, "places": tables.places}
    environment.tests["number"] = lambda cell: isinstance(cell, page.Number)
    environment.globals |= {
        "version": VERSION,
        "charts": charts,
        "leads": leads,
        "tables": tables,
        "scores": scores,
        "confusion_table": confusion_table,
        "by_rank": by_rank,
        "headlines": HEADLINES,
        "on_validation": on_validation,
        "impact": impact,
        "rule_table": rule_table,
        "diff": diff,
        "audit": audit,
    }
    return environment
