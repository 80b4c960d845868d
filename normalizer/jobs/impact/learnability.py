"""Whether the rules make a reference easier to learn, which changing both sides cannot show."""

from dataclasses import replace
from functools import partial

from normalizer.formats.inputs import Input
from normalizer.jobs.impact.effects import Learnability
from normalizer.jobs.impact.measuring import ImpactMeasurer
from normalizer.jobs.normalize.applying import Listing, Normalizer
from normalizer.jobs.normalize.job import run_heeding
from normalizer.jobs.score.job import scorer_against
from normalizer.jobs.score.scoring import Scoring
from normalizer.jobs.score.settings import ScoreSettings
from normalizer.jobs.tag.baseline import baseline_of
from normalizer.jobs.tag.tagging import held
from normalizer.measures.figures import ser
from normalizer.measures.scorecard import Scorecard
from normalizer.running.batches import Batches
from normalizer.running.versions import with_versions
from normalizer.tasks.task import Costs


def learnability_of(
    reference: Input, run: Input, measurer: ImpactMeasurer, settings: ScoreSettings
) -> Learnability:
    """Cross-validate again on the cleaned reference, in the folds that gave `run`."""
    task = settings.reader.task_of(reference.entries[0])
    settings = replace(
        settings,
        task=task,
        significance=True,
        measures=(),
        by=(),
        train=None,
        errors=False,
        details=False,
    )
    cleaned = _cleaned(held(reference, settings), measurer, settings)
    before = Scoring(reference, [run], settings)
    after = Scoring(cleaned, [baseline_of(cleaned, settings).run], settings)
    card_before = _card_of(before)
    card_after = _card_of(after)
    (change,) = before.differences([(card_before, card_after)])
    return Learnability(
        ser_before=_ser_of(card_before, before.request.costs),
        ser_after=_ser_of(card_after, after.request.costs),
        p_value=change["ser"].p_value,
    )


def _cleaned(reference: Input, measurer: ImpactMeasurer, settings: ScoreSettings) -> Input:
    batches = Batches([reference], settings.reader)
    normalizer = Normalizer(
        reader=settings.reader,
        rules={batches.tasks[0].name: measurer.reference_rules},
        listing=Listing(versions=True),
        locator=measurer.decider.locator if measurer.decider else None,
    )
    done, _ = run_heeding(normalizer, batches, settings)
    (cleaned,) = with_versions([reference], done.versions)
    return cleaned


def _card_of(scoring: Scoring) -> Scorecard:
    (card,) = scoring.compare(partial(scorer_against, scoring.request)).systems.values()
    return card


def _ser_of(card: Scorecard, costs: Costs) -> float | None:
    return ser(card.tallies[costs].total, costs)
