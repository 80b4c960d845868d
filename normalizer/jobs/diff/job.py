"""`diff`: how two annotations of the same texts differ, and how well they agree."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from normalizer.formats.inputs import Annotated
from normalizer.jobs.diff.comparing import Differ
from normalizer.matching.pairs import OUTCOMES, TF, C, D, F, I, T
from normalizer.measures.figures import ratio
from normalizer.model.changes import Change
from normalizer.model.review import Review
from normalizer.running.comparison import Comparison
from normalizer.running.results import Result
from normalizer.running.reviews import applying_command, check_log, write_log
from normalizer.running.settings import LOG_FLAG, JobSettings
from normalizer.settings import option
from normalizer.tasks.datafiles import NameOrPath


@dataclass(frozen=True, kw_only=True)
class DiffSettings(JobSettings):
    """The options of `diff`. Those for a hypothesis concern the new annotation."""

    log: NameOrPath | None = option(None, LOG_FLAG)
    list_changes: bool = True  # in the result
    changes_on_disk: bool = False  # those wait in a nameless file, and are no list
    details: bool = False  # gather the review, for a report


@dataclass(frozen=True)
class DiffCounts:
    """What becomes of the spans. A pair counts under its old label."""

    same: int
    moved: int
    relabelled: int
    moved_and_relabelled: int
    added: int
    removed: int

    @classmethod
    def of(cls, outcomes: Sequence[int]) -> "DiffCounts":
        """From how often each outcome of a matching occurs."""
        return cls(*(outcomes[outcome] for outcome in (C, F, T, TF, I, D)))

    @property
    def paired(self) -> int:
        """The spans that both annotations have in some form."""
        return self.same + self.moved + self.relabelled + self.moved_and_relabelled

    @property
    def differences(self) -> int:
        """How many changes turn the old annotation into the new."""
        return self.paired - self.same + self.added + self.removed


@dataclass(frozen=True, kw_only=True)
class DiffResult(Result):
    """The differences, and the agreement, which is the same in either direction."""

    old: str
    new: str
    counts: DiffCounts
    by_label: dict[str, DiffCounts]
    boundary_share: float | None  # of the differences, those in which a span has merely moved
    strict_f: float | None
    half_point_f: float | None  # a span that is only moved or only relabelled agrees by half
    changes: Sequence[Change]
    review: Review | None = field(default=None, metadata={"json": False})  # only with `details`

    @property
    def differs(self) -> bool:
        """Whether any span is not the same in both."""
        return self.counts.differences > 0


def diff(old: Annotated, new: Annotated, **options: Any) -> DiffResult:
    """List the changes that turn one annotation into another, on the old one's text.

    The options are the fields of `DiffSettings`.
    """
    settings = DiffSettings.layered(options)
    check_log(settings.log, [old, new], settings)
    comparison = Comparison(old, [new], settings)
    needs_changes = settings.list_changes or settings.details or settings.log is not None
    compared = comparison.run(Differ(needs_changes, settings.details).against)
    [(new_name, differences)] = compared.systems.items()
    recorded = differences.recorded
    write_log(settings.log, recorded.changes)

    by_label = _outcomes_by_label(differences.outcomes, compared.spelling)
    counts = DiffCounts.of(
        [sum(row[own] for row in by_label.values()) for own in range(len(OUTCOMES))]
    )
    listed: Sequence[Change] = recorded.changes if settings.list_changes else []
    spans = 2 * counts.paired + counts.added + counts.removed
    command = [*applying_command([comparison.reference], settings), "--rules", "none"]
    return DiffResult(
        task=comparison.task.name,
        format=compared.format,
        notes=compared.notes,
        old=comparison.reference.name,
        new=new_name,
        counts=counts,
        by_label={label: DiffCounts.of(row) for label, row in sorted(by_label.items())},
        boundary_share=ratio(counts.moved, counts.differences),
        strict_f=ratio(2 * counts.same, spans),
        half_point_f=ratio(2 * counts.same + counts.moved + counts.relabelled, spans),
        changes=listed if settings.changes_on_disk else list(listed),
        review=Review(recorded.documents, command) if settings.details else None,
    )


def _outcomes_by_label(
    outcomes: Counter[tuple[str, int]], spelling: Mapping[str, str]
) -> dict[str, list[int]]:
    by_label: dict[str, list[int]] = defaultdict(lambda: [0] * len(OUTCOMES))
    for (label, outcome), count in outcomes.items():
        by_label[spelling[label]][outcome] += count
    return by_label
