"""The steps that `score` and `impact` share, from the inputs to the scores and their tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from normalizer.formats.inputs import Annotated, Input
from normalizer.jobs.score.categories import read_categories
from normalizer.jobs.score.settings import ScoreSettings
from normalizer.measures.figures import difference
from normalizer.measures.scorecard import Scorecard
from normalizer.measures.scores import SystemScore, system_score
from normalizer.measures.significance import FEWEST_UNITS, Resampler, Units
from normalizer.running.comparison import Compared, Comparison
from normalizer.running.sides import Measurer, Value


@dataclass(frozen=True)
class PairedTest:
    """Whether two systems differ by more than chance."""

    first: str
    second: str
    ser_difference: float | None  # the second's SER less the first's
    p_value: float | None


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
        self._resampler = Resampler(settings.samples, settings.seed)
        self._comparison = Comparison(reference, hypotheses, settings)
        self.task = self._comparison.task
        self.sides = self._comparison.sides
        self.request = settings.request(self.task)

    def compare(self, measurer: Measurer[Value]) -> Compared[Value]:
        """Measure each system against the reference."""
        tolerated = ["missing-document"] if self._settings.missing == "deletions" else []
        return self._comparison.run(measurer, align=self._settings.align, tolerated=tolerated)

    @property
    def signature_fields(self) -> dict[str, str]:
        """The measuring options that change a figure."""
        fields: dict[str, str] = {"costs": self.request.costs}
        if self.request.resampling:
            fields["samples"] = str(self._resampler.samples)
            fields["seed"] = str(self._resampler.seed)
        return fields

    def system(self, name: str, card: Scorecard, spelling: Mapping[str, str]) -> SystemScore:
        """One system's scores, with their interval if that is wanted."""
        interval = self._resampler.interval(self._units(card)) if self.request.resampling else None
        return system_score(
            name,
            card,
            self.request,
            spelling=spelling,
            categories=self._categories,
            interval=interval,
        )

    def tests(self, scores: Sequence[SystemScore], cards: Sequence[Scorecard]) -> list[PairedTest]:
        """A test for each pair of systems, if tests are wanted."""
        if not self.request.resampling:
            return []
        systems = zip(scores, map(self._units, cards), strict=True)
        tests = []
        for (first, first_units), (second, second_units) in combinations(systems, 2):
            p_value = self._resampler.p_value(first_units, second_units)
            gap = difference(first.ser, second.ser)
            tests.append(PairedTest(first.name, second.name, gap, p_value))
        return tests

    def p_value_of_change(self, before: Scorecard, after: Scorecard) -> float | None:
        """The test between two versions of one system, if tests are wanted."""
        if not self.request.resampling:
            return None
        units = self._units(before)
        return self._resampler.p_value(units, self._units(after, like=units))

    def notes(self, card: Scorecard) -> list[str]:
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
            notes += _resampling_notes(self._units(card))
        return notes

    def _units(self, card: Scorecard, like: Units | None = None) -> Units:
        return Units.of(card, self.request.costs, like)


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
