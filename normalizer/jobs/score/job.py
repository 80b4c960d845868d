"""`score`: hypotheses against a reference."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from normalizer.formats.inputs import Annotated, Input
from normalizer.jobs.score.scoring import PairedTest, Scoring
from normalizer.jobs.score.settings import ScoreSettings
from normalizer.measures.scenes import Scenery
from normalizer.measures.scorecard import Request, Scorecard, gather
from normalizer.measures.scores import SystemScore
from normalizer.model.corpus import Corpus
from normalizer.pairing.paired import PairedCorpora
from normalizer.running.results import Failure, Result
from normalizer.tasks.task import Costs

# Where conlleval's input has its tags.
_REFERENCE_COLUMN = -2
_HYPOTHESIS_COLUMN = -1


@dataclass(frozen=True, kw_only=True)
class ScoreResult(Result):
    """Each system's scores, and the signature with which to reproduce them."""

    signature: str
    costs: Costs
    second_costs: Costs | None
    systems: list[SystemScore]  # in the order given, without those that failed
    tests: list[PairedTest] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)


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
    compared = scoring.compare(partial(scorer_against, scoring.request))
    cards = list(compared.systems.values())
    systems = [
        scoring.system(name, card, compared.spelling) for name, card in compared.systems.items()
    ]
    return ScoreResult(
        task=scoring.task.name,
        format=compared.format,
        notes=compared.notes + scoring.notes(cards[0]),
        signature=compared.signature(**scoring.signature_fields),
        costs=scoring.request.costs,
        second_costs=scoring.request.second_costs,
        systems=systems,
        tests=scoring.tests(systems, cards),
        failures=compared.failures,
    )


def scorer_against(request: Request, reference: Corpus) -> Callable[[PairedCorpora], Scorecard]:
    """What scores each system's part of a batch against the reference's."""
    scenery = Scenery() if request.details else None

    def scorecard_of(paired: PairedCorpora) -> Scorecard:
        return gather(paired, reference.spans, paired.hypothesis.spans, request, scenery).card

    return scorecard_of
