"""One self-contained page for a result of `score`, `impact` or `audit`."""

import os

from jinja2 import Environment, PackageLoader, StrictUndefined

from normalizer.jobs.audit import view as audit
from normalizer.jobs.audit.job import AuditResult
from normalizer.jobs.impact import view as impact
from normalizer.jobs.impact.job import ImpactResult
from normalizer.jobs.report import charts, rows
from normalizer.jobs.score import view as scores
from normalizer.jobs.score.job import ScoreResult
from normalizer.storage.transaction import save
from normalizer.version import VERSION
from normalizer.views import page


def write_report(
    result: ScoreResult | ImpactResult | AuditResult, path: str | os.PathLike[str]
) -> None:
    """Intervals and examples appear if the job was run with `significance`, `errors`, `details`."""
    environment = Environment(
        loader=PackageLoader("normalizer.jobs.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": page.percent, "points": page.points}
    environment.tests["number"] = lambda cell: isinstance(cell, page.Number)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    name = {ScoreResult: "score", ImpactResult: "impact", AuditResult: "audit"}[type(result)]
    text = environment.get_template(f"{name}.html").render(
        result=result,
        version=VERSION,
        rows=rows.rows_of(result),
        most_rows=rows.MOST_ROWS,
        charts=charts,
        scores=scores,
        impact=impact,
        audit=audit,
    )
    save(os.fspath(path), text.encode(errors="replace"))
