"""Validate, normalize and score named-entity annotations.

Names are imported on first use, so that each command loads only what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from normalizer.version import VERSION as __version__  # noqa: F401

if TYPE_CHECKING:
    from normalizer.jobs.audit.job import AuditResult as AuditResult
    from normalizer.jobs.audit.job import audit as audit
    from normalizer.jobs.combine.job import CombinationResult as CombinationResult
    from normalizer.jobs.combine.job import combine as combine
    from normalizer.jobs.convert.job import ConversionResult as ConversionResult
    from normalizer.jobs.convert.job import convert as convert
    from normalizer.jobs.diff.job import DiffResult as DiffResult
    from normalizer.jobs.diff.job import diff as diff
    from normalizer.jobs.impact.job import ImpactResult as ImpactResult
    from normalizer.jobs.impact.job import impact as impact
    from normalizer.jobs.load import load as load
    from normalizer.jobs.normalize.job import NormalizationResult as NormalizationResult
    from normalizer.jobs.normalize.job import normalize as normalize
    from normalizer.jobs.report.job import write_report as write_report
    from normalizer.jobs.score.job import ScoreResult as ScoreResult
    from normalizer.jobs.score.job import score as score
    from normalizer.jobs.score.lists import TagScore as TagScore
    from normalizer.jobs.score.lists import score_spans as score_spans
    from normalizer.jobs.score.lists import score_tags as score_tags
    from normalizer.jobs.suggest.job import SuggestionResult as SuggestionResult
    from normalizer.jobs.suggest.job import suggest as suggest
    from normalizer.jobs.tag.job import TaggingResult as TaggingResult
    from normalizer.jobs.tag.job import tag as tag
    from normalizer.jobs.validate.job import ValidationResult as ValidationResult
    from normalizer.jobs.validate.job import validate as validate
    from normalizer.jobs.validate.verdicts import Verdict as Verdict
    from normalizer.measures.scores import SystemScore as SystemScore
    from normalizer.model.document import Document as Document
    from normalizer.model.document import Span as Span
    from normalizer.model.errors import AnnonormError as AnnonormError
    from normalizer.model.findings import Finding as Finding
    from normalizer.rules.examples import check_examples as check_examples
    from normalizer.rules.ruleset import RuleSet as RuleSet
    from normalizer.rules.ruleset import load_rules as load_rules
    from normalizer.tasks.task import Task as Task
    from normalizer.tasks.task import load_task as load_task

_MODULES = {
    "jobs.audit.job": ("audit", "AuditResult"),
    "jobs.combine.job": ("combine", "CombinationResult"),
    "jobs.convert.job": ("convert", "ConversionResult"),
    "jobs.diff.job": ("diff", "DiffResult"),
    "jobs.impact.job": ("impact", "ImpactResult"),
    "jobs.score.lists": ("score_spans", "score_tags", "TagScore"),
    "jobs.load": ("load",),
    "jobs.normalize.job": ("normalize", "NormalizationResult"),
    "jobs.score.job": ("score", "ScoreResult"),
    "jobs.suggest.job": ("suggest", "SuggestionResult"),
    "jobs.tag.job": ("tag", "TaggingResult"),
    "jobs.validate.job": ("validate", "ValidationResult"),
    "jobs.validate.verdicts": ("Verdict",),
    "measures.scores": ("SystemScore",),
    "model.document": ("Document", "Span"),
    "model.errors": ("AnnonormError",),
    "model.findings": ("Finding",),
    "rules.examples": ("check_examples",),
    "rules.ruleset": ("load_rules", "RuleSet"),
    "jobs.report.job": ("write_report",),
    "tasks.task": ("load_task", "Task"),
}

if not TYPE_CHECKING:
    __all__ = sorted(name for names in _MODULES.values() for name in names)

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
