"""Validate, normalize and score named-entity annotations.

Names are imported on first use, so that each command loads only what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from normalizer.version import VERSION as __version__  # noqa: F401

if TYPE_CHECKING:
    from normalizer.jobs.auditing import AuditResult as AuditResult
    from normalizer.jobs.auditing import audit as audit
    from normalizer.jobs.combination import CombinationResult as CombinationResult
    from normalizer.jobs.combination import combine as combine
    from normalizer.jobs.conversion import ConversionResult as ConversionResult
    from normalizer.jobs.conversion import convert as convert
    from normalizer.jobs.impact import ImpactResult as ImpactResult
    from normalizer.jobs.impact import impact as impact
    from normalizer.jobs.list_scoring import score_spans as score_spans
    from normalizer.jobs.list_scoring import score_tags as score_tags
    from normalizer.jobs.loading import load as load
    from normalizer.jobs.normalization import NormalizationResult as NormalizationResult
    from normalizer.jobs.normalization import normalize as normalize
    from normalizer.jobs.scoring import ScoreResult as ScoreResult
    from normalizer.jobs.scoring import score as score
    from normalizer.jobs.suggestion import SuggestionResult as SuggestionResult
    from normalizer.jobs.suggestion import suggest as suggest
    from normalizer.jobs.validation import ValidationResult as ValidationResult
    from normalizer.jobs.validation import validate as validate
    from normalizer.measures.scores import SystemScore as SystemScore
    from normalizer.model.document import Document as Document
    from normalizer.model.document import Span as Span
    from normalizer.model.errors import AnnonormError as AnnonormError
    from normalizer.model.findings import Finding as Finding
    from normalizer.normalization.examples import check_examples as check_examples
    from normalizer.normalization.ruleset import RuleSet as RuleSet
    from normalizer.normalization.ruleset import load_rules as load_rules
    from normalizer.reports.html import write_report as write_report
    from normalizer.tasks.task import Task as Task
    from normalizer.tasks.task import load_task as load_task

_MODULES = {
    "jobs.auditing": ("audit", "AuditResult"),
    "jobs.combination": ("combine", "CombinationResult"),
    "jobs.conversion": ("convert", "ConversionResult"),
    "jobs.impact": ("impact", "ImpactResult"),
    "jobs.list_scoring": ("score_spans", "score_tags"),
    "jobs.loading": ("load",),
    "jobs.normalization": ("normalize", "NormalizationResult"),
    "jobs.scoring": ("score", "ScoreResult"),
    "jobs.suggestion": ("suggest", "SuggestionResult"),
    "jobs.validation": ("validate", "ValidationResult"),
    "measures.scores": ("SystemScore",),
    "model.document": ("Document", "Span"),
    "model.errors": ("AnnonormError",),
    "model.findings": ("Finding",),
    "normalization.examples": ("check_examples",),
    "normalization.ruleset": ("load_rules", "RuleSet"),
    "reports.html": ("write_report",),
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
