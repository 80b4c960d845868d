"""What a run of the rules teaches about its corpus, which may call for another run."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from normalizer.model.arrays import Ints
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.model.sums import Partial
from normalizer.rules.evidence.habits import HabitCounts
from normalizer.rules.evidence.knowledge import Evidence, Knowledge
from normalizer.rules.evidence.marks import Mark, marks_of
from normalizer.rules.evidence.signs import MARKED_ALONE
from normalizer.rules.rule import Rule
from normalizer.rules.run import Run


@dataclass
class Lessons(Partial):
    """From some batches of the corpus whose evidence counts."""

    made_marks: set[Mark] = field(default_factory=set)  # by the spans that the rules changed
    missed_marks: set[Mark] = field(default_factory=set)
    habits: HabitCounts = field(default_factory=HabitCounts)

    @classmethod
    def of(
        cls, corpus: Corpus, rules: Sequence[Rule], run: Run, rows: Ints, evidence: Evidence
    ) -> "Lessons":
        """From a run on some sorted rows. Marks that are missed later are added."""
        lessons = cls(missed_marks=evidence.missed_marks)
        lessons.note_marks(corpus, rules, run.spans[run.considered])
        if not evidence.knows_habits:
            lessons.habits = HabitCounts.of(corpus, rules, run, rows, is_whole=evidence.is_whole)
        return lessons

    def note_marks(self, corpus: Corpus, rules: Sequence[Rule], changed: Spans) -> None:
        """Take in the marks of some changed spans, as far as a rule may ask for them."""
        sought = changed[changed.label_passes(partial(are_marks_sought, rules))]
        self.made_marks |= marks_of(corpus, sought)

    def added_to(self, knowledge: Knowledge, rules: Iterable[Rule]) -> Knowledge | None:
        """The knowledge for another run, or None if that would change nothing.

        A mark that one rule has made may be the evidence that another lacked. Without this,
        normalizing a second time would use it.
        """
        if marks := self.made_marks & self.missed_marks:
            return replace(knowledge, new_marks=knowledge.new_marks | marks)
        yielding = (rule for rule in rules if rule.yields)
        if habits := {habit for rule in yielding for habit in self.habits.habits_against(rule)}:
            return replace(knowledge, habits=frozenset(habits))
        return None


def are_marks_sought(rules: Iterable[Rule], label: str) -> bool:
    """Whether any rule may ask if a string is marked with this label."""
    return any(rule.seeks(MARKED_ALONE, label) for rule in rules)
