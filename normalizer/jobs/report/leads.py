"""The sentences with which a page begins."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from normalizer.jobs.audit.job import AuditResult
from normalizer.jobs.impact.job import ImpactResult
from normalizer.jobs.impact.view import verdict
from normalizer.jobs.normalize.job import NormalizationResult
from normalizer.jobs.report.rows import Row
from normalizer.jobs.score.job import ScoreResult
from normalizer.jobs.score.leaderboard import by_rank
from normalizer.measures.headlines import HEADLINES
from normalizer.measures.significance import LEVEL
from normalizer.views.page import counted, percent, probability

_MOST_NAMES = 4
_DECIMALS = 12  # of a mean, so that rounding breaks no tie


def of_scores(result: ScoreResult) -> list[str]:
    """Which systems are best, and whether chance could explain a lead."""
    best, *others = by_rank(result.systems)
    if best.ser is None:
        return ["The reference has no entities, so there is no Slot Error Rate."]
    family = result.ranked_by
    figure = f"{percent(best.headline(family))}%, on {counted(best.counts.R, 'entity')}"
    if HEADLINES[family].is_error_rate:
        measure, extreme = "Slot Error Rate", "lowest"
        figure += f" at {result.costs}-point costs"
    else:
        measure, extreme = HEADLINES[family].title, "highest"
    if not others:
        return [f"{best.name} has a {measure} of {figure}."]
    if tied := [other.name for other in others if other.rank == best.rank]:
        return [f"{_listed([best.name, *tied])} tie for the {extreme} {measure}, {figure}."]

    sentences = [f"{best.name} has the {extreme} {measure}, {figure}."]
    second = others[0].name
    for test in result.tests:
        p_value = test.by_measure[family].adjusted_p_value
        is_unclear = p_value is not None and p_value >= LEVEL
        if is_unclear and {test.first, test.second} == {best.name, second}:
            kind = "p" if len(result.tests) == 1 else "Holm p"
            sentences.append(
                f"Its lead over {second} may be chance ({kind} = {probability(p_value)})."
            )
    return sentences


def of_impact(result: ImpactResult, rows: Sequence[Row]) -> list[str]:
    """The best rule, how much changed, and what is left to check."""
    return [_best_rule(result), *verdict(result), *_left_to_check(rows)]


def of_normalization(result: NormalizationResult, rows: Sequence[Row]) -> list[str]:
    """How much the rules change, and what is left to check."""
    spans = f"{result.changed_entities:,} of {counted(result.entities, 'span')}"
    files = f"{len(result.changed_files):,} of {counted(result.files, 'file')}"
    return [f"The rules change {spans}, in {files}.", *result.habits, *_left_to_check(rows)]


def of_audit(result: AuditResult) -> list[str]:
    """How many inconsistencies there are of each kind."""
    phrases = {
        "edges": ("item", "(word or mark) sometimes inside a span, sometimes just outside"),
        "boundaries": ("string", "with different boundaries"),
        "labels": ("string", "with different labels"),
        "unmarked": ("string", "also left unmarked"),
    }
    found = [
        f"{counted(result.totals[kind], noun)} {phrase}"
        for kind, (noun, phrase) in phrases.items()
        if result.totals[kind]
    ]
    documents = counted(result.documents, "document")
    return [f"In {documents}: {'; '.join(found) or 'no inconsistency'}."]


def _best_rule(result: ImpactResult) -> str:
    gains = {}
    for impacts in zip(*(system.rules for system in result.systems), strict=True):
        mean = fmean(-(impact.ser_change_alone or 0) for impact in impacts)
        gains[impacts[0].rule] = round(mean, _DECIMALS)
    highest = max(gains.values(), default=0)
    average = " on average" if len(result.systems) > 1 else ""
    if highest <= 0:
        return f"No rule alone lowers the Slot Error Rate{average}."
    best = [rule for rule, gain in gains.items() if gain == highest]
    effect = f"lowers the Slot Error Rate by {percent(highest)} points{average}"
    if len(best) > 1:
        return f"The best rules are {_listed(best)}: each alone {effect}."
    return f"The best rule is {best[0]}: alone, it {effect}."


def _left_to_check(rows: Sequence[Row]) -> list[str]:
    kinds = Counter(row.kind for row in rows)
    nouns = {"doubt": "doubt", "blocked": "blocked change"}
    left = [counted(kinds[kind], noun) for kind, noun in nouns.items() if kinds[kind]]
    return [f"Left to check: {_listed(left)}."] if left else []


def _listed(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMES:
        shown = names[: _MOST_NAMES - 1]
        names = [*shown, f"{len(names) - len(shown)} others"]
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last
