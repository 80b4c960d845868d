"""One self-contained page for a result of `score`, `impact` or `audit`."""

import os

from jinja2 import Environment, PackageLoader, StrictUndefined

from normalizer.formats.saving import save
from normalizer.jobs.auditing import AuditResult
from normalizer.jobs.impact import ImpactResult
from normalizer.jobs.scoring import ScoreResult
from normalizer.reports import audit, impact, page, scores
from normalizer.reports.html import browser, charts
from normalizer.version import VERSION


def write_report(
    result: ScoreResult | ImpactResult | AuditResult, path: str | os.PathLike[str]
) -> None:
    """Intervals and examples appear if the job was run with `significance`, `errors`, `details`."""
    environment = Environment(
        loader=PackageLoader(__name__),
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
        rows=browser.rows_of(result),
        most_rows=browser.MOST_ROWS,
        charts=charts,
        scores=scores,
        impact=impact,
        audit=audit,
    )
    save(os.fspath(path), text.encode(errors="replace"))
