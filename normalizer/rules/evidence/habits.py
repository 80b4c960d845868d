"""A corpus's habits: the conventions against a rule that it follows nearly always."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from normalizer.model.arrays import Ints, among
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.model.sums import Partial
from normalizer.rules.evidence.knowledge import Habit
from normalizer.rules.rule import Rule
from normalizer.rules.run import Run, union

_FEWEST_SPANS = 8  # a corpus that tossed a coin would have so many in a row once in 256 times
_LEAST_RATIO = 5  # of the spans that go against a rule to those that keep to it


@dataclass
class HabitCounts(Partial):
    """How many spans go against each rule's convention, and how many keep to it.

    Both are counted after all the other rules, so a normalized corpus shows the same habits.
    """

    against: Counter[Habit] = field(default_factory=Counter)
    conforming: Counter[Habit] = field(default_factory=Counter)

    @classmethod
    def of(
        cls, corpus: Corpus, rules: Sequence[Rule], run: Run, rows: Ints, *, is_whole: bool
    ) -> "HabitCounts":
        """From a run on some sorted rows, in which no rule has yielded."""
        counts = cls()
        for rule in rules:
            against = _changed_by_convention(corpus, rule, run)
            counts.against += _by_habit(rule, run.spans[against])
            if is_whole and len(against) < _FEWEST_SPANS:
                continue
            if rule.moves_boundaries:
                others = run.spans[rows[~among(rows, against)]]
                others = others[others.label_passes(rule.conditions.cover)]
                conforming = others[rule.action.conform(corpus, others, rule.conditions)]
                counts.conforming += _by_habit(rule, conforming)
        return counts

    def habits_against(self, rule: Rule) -> list[Habit]:
        """The whole corpus's habit or, failing that, those of single labels."""
        habits = [
            habit
            for habit, count in sorted(self.against.items())
            if habit.rule == rule.id
            and count >= max(_FEWEST_SPANS, _LEAST_RATIO * self.conforming[habit])
        ]
        return [Habit(rule.id)] if Habit(rule.id) in habits else habits

    def lines(self, rules: Iterable[Rule]) -> list[str]:
        """A line for each habit, which says whether its rule yielded to it or reversed it."""
        lines = (self._line(rule, habit) for rule in rules for habit in self.habits_against(rule))
        return list(dict.fromkeys(lines))

    def _line(self, rule: Rule, habit: Habit) -> str:
        against = self.against[habit]
        spans = f"'{habit.label}' spans" if habit.label else "spans"
        share = f"{against:,} of {against + self.conforming[habit]:,} {spans}"
        if rule.yields:
            return (
                f"{rule.id} left a convention of the corpus, which {share} follow. "
                f"To apply it all the same: --enable {rule.id}."
            )
        return f"{rule.id} reverses a habit of the corpus, which {share} follow."


def _changed_by_convention(corpus: Corpus, rule: Rule, run: Run) -> Ints:
    return union(
        step.rows[rule.action.are_conventions(corpus, step.before, step.after)]
        for step in run.steps
        if step.rule is rule
    )


def _by_habit(rule: Rule, spans: Spans) -> Counter[Habit]:
    counts = Counter[Habit]()
    for label, count in spans.labels_used().items():
        counts[Habit(rule.id)] += count
        counts[Habit(rule.id, label.casefold())] += count
    return counts
