"""Running a job whose rules heed the whole corpus, though they see one batch at a time.

The job first runs as if no rule had a question. It runs again only if one has: after a survey of
the corpus's words and marks, or after the run itself has shown a habit or made a needed mark.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from normalizer.formats.reader import Reader
from normalizer.model.sums import Partial
from normalizer.rules.evidence.habits import HabitCounts
from normalizer.rules.evidence.knowledge import Knowledge, Survey, SurveyNeededError
from normalizer.rules.evidence.lessons import Lessons, are_marks_sought
from normalizer.rules.evidence.marks import Mark, marks_of
from normalizer.rules.evidence.words import WordCounts
from normalizer.rules.rule import Rule
from normalizer.running.batches import Batch, Batches
from normalizer.running.paired_batches import PairedBatches
from normalizer.running.settings import JobSettings

Found = TypeVar("Found")


class Heeded(NamedTuple, Generic[Found]):
    """What a job found in its last run, and a line on each habit that a rule met."""

    found: Found
    habits: list[str]


@dataclass
class _Surveyed(Partial):
    words: WordCounts
    marks: set[Mark]


class Witness(NamedTuple):
    """The corpus whose evidence counts, and the rules that may ask for it."""

    batches: Batches
    is_one_batch: bool  # in the job's own division
    settings: JobSettings
    rules: Sequence[Rule]

    @classmethod
    def alone(cls, batches: Batches, settings: JobSettings, rules: Sequence[Rule]) -> "Witness":
        """For a job with one side."""
        return cls(batches, len(batches.listed()) == 1, settings, rules)

    @classmethod
    def among(
        cls, paired: PairedBatches, settings: JobSettings, rules: Sequence[Rule]
    ) -> "Witness":
        """For a job that pairs several sides, of which the first speaks for all."""
        batches = Batches([paired.reference], settings.reader, paired.task)
        is_one_batch = len(batches.uncut) == 1 and len(paired.listed()) == 1
        return cls(batches, is_one_batch, settings, rules)

    def heed(self, job: Callable[[Knowledge], tuple[Found, Lessons]]) -> Heeded[Found]:
        """Run a job until its rules have had all the evidence that they ask for."""
        knowledge: Knowledge | None = Knowledge(is_one_batch=self.is_one_batch)
        habits = HabitCounts()
        while knowledge is not None:
            try:
                found, lessons = job(knowledge)
            except SurveyNeededError:
                knowledge = replace(knowledge, survey=self._survey())
                continue
            if not knowledge.habits:  # a rule that yields no longer shows the habit
                habits = lessons.habits
            knowledge = lessons.added_to(knowledge, self.rules)
        return Heeded(found, habits.lines(self.rules))

    def _survey(self) -> Survey:
        work = partial(_survey_batch, self.settings.reader, self.rules)
        surveyed = self.settings.runner.total(work, self.batches)
        return Survey(surveyed.words.lexicon(), surveyed.marks)


def _survey_batch(reader: Reader, rules: Sequence[Rule], batch: Batch) -> _Surveyed:
    corpus = reader.read(batch.entries, batch.task)
    spans = corpus.spans
    is_sought = corpus.trusted_spans() & spans.label_passes(partial(are_marks_sought, rules))
    return _Surveyed(WordCounts.of(corpus), marks_of(corpus, spans[is_sought]))
