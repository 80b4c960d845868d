"""The steps that `score` and `impact` share, from the inputs to the scores and their tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from normalizer.formats.inputs import Annotated, Input
from normalizer.jobs.score.categories import read_categories
from normalizer.jobs.score.settings import ScoreSettings
from normalizer.jobs.score.training import Training, read_training
from normalizer.jobs.validate.counting import count_errors
from normalizer.measures.figures import difference
from normalizer.measures.headlines import HEADLINES, Ratio, with_headline
from normalizer.measures.scorecard import Scorecard
from normalizer.measures.scores import SystemScore, system_score
from normalizer.measures.significance import FEWEST_UNITS, LEVEL, Difference, Units, holm
from normalizer.running.comparison import Compared, Comparison
from normalizer.running.paired_batches import PairedBatches
from normalizer.running.results import Result
from normalizer.running.sides import Measurer, Value
from normalizer.tasks.task import Costs

Pair = tuple[Scorecard, Scorecard]


@dataclass(frozen=True)
class PairedTest:
    """Whether two systems differ by more than chance."""

    first: str
    second: str
    ser_difference: float | None  # the second's SER less the first's
    p_value: float | None  # of that
    by_measure: dict[str, Difference]  # for the SER, and the headline of each family asked for


@dataclass(frozen=True, kw_only=True)
class SignedResult(Result):
    """The base of a result that has scores, with what it takes to reproduce them."""

    signature: str
    costs: Costs
    second_costs: Costs | None


class Scoring:
    """A comparison, with what the user wants to know of it."""

    def __init__(
        self,
        reference: Annotated | Input,
        hypotheses: Sequence[Annotated | Input],
        settings: ScoreSettings,
    ) -> None:
        self._settings = settings
        self._categories = _categories_of(settings)
        self._resampler = settings.resampler
        self._comparison = Comparison(reference, hypotheses, settings, settings.alternatives)
        self._training = Training()
        if settings.train is not None:
            self._training = read_training(settings.train, settings)
        self.task = self._comparison.task
        self.sides = self._comparison.sides
        self.request = settings.request(self.task, frozenset(self._training.mentions))

    @property
    def batches(self) -> PairedBatches:
        """The division of the sides, in whole documents."""
        return self._comparison.batches

    def compare(self, measurer: Measurer[Value], *, only_counts: bool = False) -> Compared[Value]:
        """Measure each system against the reference. `only_counts` says that no text is kept."""
        tolerated = ["missing-document"] if self._settings.missing == "deletions" else []
        return self._comparison.run(
            measurer,
            align=self._settings.align,
            tolerated=tolerated,
            count_errors=count_errors,
            by_sentence=only_counts and not (self._settings.align or self.request.names_documents),
        )

    @property
    def signature_fields(self) -> dict[str, str]:
        """The measuring options that change a figure."""
        fields: dict[str, str] = {"costs": self.request.costs}
        if self.request.resampling:
            fields["samples"] = str(self._resampler.samples)
            fields["seed"] = str(self._resampler.seed)
        if self._training.mentions:
            fields["train"] = str(self._training.fingerprint)
        return fields

    def system(self, name: str, card: Scorecard, compared: Compared[Any]) -> SystemScore:
        """One system's scores, with their intervals if those are wanted."""
        score = system_score(
            name, card, self.request, spelling=compared.spelling, categories=self._categories
        )
        intervals = {}
        for family, ratio in self._tested.items():
            if interval := self._resampler.interval(Units.of(card, ratio)):
                intervals[family] = interval
        return replace(
            score,
            interval=intervals.get("ser"),
            intervals=intervals,
            validation_errors=dict(sorted(compared.validation_errors[name].items())),
        )

    def tests(self, cards: Mapping[str, Scorecard]) -> list[PairedTest]:
        """A test for each pair of systems, if tests are wanted."""
        if not self.request.resampling:
            return []
        pairs = list(combinations(cards, 2))
        differences = self.differences([(cards[first], cards[second]) for first, second in pairs])
        return [
            PairedTest(first, second, own["ser"].difference, own["ser"].p_value, own)
            for (first, second), own in zip(pairs, differences, strict=True)
        ]

    def differences(self, pairs: Sequence[Pair]) -> list[dict[str, Difference]]:
        """For each pair, a test of each measure. It has none unless tests are wanted."""
        by_pair: list[dict[str, Difference]] = [{} for _ in pairs]
        for family, ratio in self._tested.items():
            p_values = [self._p_value(pair, ratio) for pair in pairs]
            rows = zip(by_pair, pairs, p_values, holm(p_values), strict=True)
            for own, pair, p_value, adjusted in rows:
                first, second = (ratio.of(card.tallies[ratio.objective].total) for card in pair)
                own[family] = Difference(difference(first, second), p_value, adjusted)
        return by_pair

    def notes(self, card: Scorecard, tests: Sequence[PairedTest]) -> list[str]:
        """What limits the breakdown and the resampling, as any system's scorecard shows it."""
        notes = []
        known = set(card.names)
        unknown = [
            name for name in self._categories if known.isdisjoint([name, name.rpartition(".")[0]])
        ]
        if unknown:
            count = f"{len(unknown):,}"
            notes.append(f"Categories name {count} unknown documents, such as '{unknown[0]}'.")
        if self.request.resampling:
            notes += _resampling_notes(Units.of(card, self._tested["ser"]))
            notes += _resolution_notes(len(tests), self._resampler.samples)
        return notes

    @property
    def _tested(self) -> dict[str, Ratio]:
        families = ["ser", *with_headline(self.request.measures)] if self.request.resampling else []
        return {family: HEADLINES[family].ratio(self.request.costs) for family in families}

    def _p_value(self, pair: Pair, ratio: Ratio) -> float | None:
        first, second = pair
        units = Units.of(first, ratio)
        return self._resampler.p_value(units, Units.of(second, ratio, like=units))


def _categories_of(settings: ScoreSettings) -> Mapping[str, str]:
    if settings.categories is None:
        return {}
    if isinstance(settings.categories, Mapping):
        return settings.categories
    return read_categories(settings.categories, settings.encoding)


def _resampling_notes(units: Units) -> list[str]:
    if not units.are_enough:
        return [f"No interval or test: fewer than {FEWEST_UNITS} {units.name}s hold an entity."]
    if units.name != "document":
        return [f"The corpus has too few documents, so it was resampled by {units.name}."]
    return []


def _resolution_notes(pairs: int, samples: int) -> list[str]:
    """No p-value is below one in the samples, and Holm's method multiplies that by the pairs."""
    needed = round(pairs / LEVEL)
    if samples >= needed:
        return []
    return [
        f"Among {pairs:,} pairs, {samples:,} samples can give no adjusted p below {LEVEL}. "
        f"Give --samples {10 * needed}."
    ]
