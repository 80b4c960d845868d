"""`score`: hypotheses against a reference."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from normalizer.formats.inputs import Annotated, Input
from normalizer.jobs.score.scoring import PairedTest, Scoring, SignedResult
from normalizer.jobs.score.settings import ScoreSettings
from normalizer.measures.headlines import with_headline
from normalizer.measures.scenes import Scenery
from normalizer.measures.scorecard import Request, Scorecard, gather
from normalizer.measures.scores import SystemScore, ranked
from normalizer.model.corpus import Corpus
from normalizer.pairing.paired import PairedCorpora
from normalizer.running.results import Failure

# Where conlleval's input has its tags.
_REFERENCE_COLUMN = -2
_HYPOTHESIS_COLUMN = -1


@dataclass(frozen=True, kw_only=True)
class ScoreResult(SignedResult):
    """Each system's scores, and the signature with which to reproduce them."""

    ranked_by: str  # the family of measures whose headline gives the ranks
    systems: list[SystemScore]  # in the order given, without those that failed
    tests: list[PairedTest] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)

    glance = (
        *("system", "rank", "ser", "precision", "recall", "f_measure"),
        *("strict_f1", "spatial_full_f1", "type_f1"),
    )
    caveats = ("failures", "validation_errors")


def score(
    reference: Annotated | Input, *hypotheses: Annotated | Input, **options: Any
) -> ScoreResult:
    """Score each hypothesis, a path or some documents, against the reference.

    Without any, the reference is conlleval's input, with both tags in its last two columns. The
    options are the fields of `ScoreSettings`.
    """
    settings = ScoreSettings.layered(options)
    if not hypotheses:
        reference = settings.reader.open(reference, "reference")
        if reference.entries[0].format.has_tag_columns:
            hypotheses = (reference,)
            settings = replace(
                settings,
                task=settings.reader.task,
                column=settings.column or _REFERENCE_COLUMN,
                hypothesis_column=settings.hypothesis_column or _HYPOTHESIS_COLUMN,
            )
    scoring = Scoring(reference, hypotheses, settings)
    compared = scoring.compare(
        partial(scorer_against, scoring.request),
        only_counts=not (settings.errors or settings.details),
    )
    cards = compared.systems
    systems = [scoring.system(name, card, compared) for name, card in cards.items()]
    ranked_by = with_headline(scoring.request.measures)[0]
    tests = scoring.tests(cards)
    return ScoreResult(
        task=scoring.task.name,
        format=compared.format,
        notes=compared.notes + scoring.notes(cards[systems[0].name], tests),
        signature=compared.signature(**scoring.signature_fields),
        costs=scoring.request.costs,
        second_costs=scoring.request.second_costs,
        ranked_by=ranked_by,
        systems=ranked(systems, ranked_by),
        tests=tests,
        failures=compared.failures,
    )


def scorer_against(request: Request, reference: Corpus) -> Callable[[PairedCorpora], Scorecard]:
    """What scores each system's part of a batch against the reference's."""
    scenery = Scenery() if request.details else None

    def scorecard_of(paired: PairedCorpora) -> Scorecard:
        return gather(paired, reference.spans, paired.hypothesis.spans, request, scenery).card

    return scorecard_of
