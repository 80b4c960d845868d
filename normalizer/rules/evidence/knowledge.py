"""What is known of a whole corpus, and how one batch of it draws on that."""

from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from normalizer.model.corpus import Corpus
from normalizer.rules.evidence.marks import Mark, marks_of
from normalizer.rules.evidence.words import Lexicon, WordCounts


class SurveyNeededError(Exception):
    """A rule asks about the whole corpus, of which only a batch is at hand."""


class Survey(NamedTuple):
    """The words and marks of a corpus that was read in several batches."""

    lexicon: Lexicon
    marks: Set[Mark]


class Habit(NamedTuple):
    """A convention that is against a rule, in the spans of one label or, without one, in all."""

    rule: str
    label: str = ""


@dataclass(frozen=True)
class Knowledge:
    """What a job has found out so far about the corpus whose evidence counts."""

    is_one_batch: bool = True  # so that the batch at hand tells all, and needs no survey
    survey: Survey | None = None
    new_marks: frozenset[Mark] = frozenset()  # that the rules themselves have made
    habits: frozenset[Habit] = frozenset()  # to which the default rules yield


class Evidence:
    """Answers the rules' questions while one batch is at hand.

    Nothing is counted until a rule asks, as most changes need no evidence.
    """

    def __init__(self, corpus: Corpus, knowledge: Knowledge | None = None) -> None:
        self._corpus = corpus
        self._knowledge = knowledge or Knowledge()
        self.missed_marks: set[Mark] = set()  # that a rule has asked for in vain

    @cached_property
    def lexicon(self) -> Lexicon:
        """How the whole corpus uses its words."""
        if self.is_whole:
            return WordCounts.of(self._corpus).lexicon()
        return self._survey.lexicon

    def has_mark(self, mark: Mark) -> bool:
        """Whether the corpus marks a string anywhere."""
        is_marked = mark in self._marks or mark in self._knowledge.new_marks
        if not is_marked:
            self.missed_marks.add(mark)
        return is_marked

    def is_against_habit(self, rule_id: str, label: str) -> bool:
        """Whether a rule would undo a convention of the spans with a label."""
        habits = self._knowledge.habits
        return Habit(rule_id) in habits or Habit(rule_id, label.casefold()) in habits

    @property
    def is_whole(self) -> bool:
        """Whether the batch at hand is the whole corpus."""
        return self._knowledge.is_one_batch

    @property
    def knows_habits(self) -> bool:
        """Whether any rule has been found to go against the corpus's conventions."""
        return bool(self._knowledge.habits)

    @cached_property
    def _marks(self) -> Set[Mark]:
        if self.is_whole:
            return marks_of(self._corpus, self._corpus.spans[self._corpus.trusted_spans()])
        return self._survey.marks

    @property
    def _survey(self) -> Survey:
        if self._knowledge.survey is None:
            raise SurveyNeededError
        return self._knowledge.survey
