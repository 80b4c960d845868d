"""Reading a reference as examples, and learning a tagger from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import NamedTuple

from normalizer.formats.inputs import Input
from normalizer.formats.reader import Reader, require_sound
from normalizer.jobs.tag.marking import refuse_presumed
from normalizer.model.document import Document
from normalizer.model.notes import Note
from normalizer.model.running_text import RunningText
from normalizer.model.sums import Partial
from normalizer.running.batches import Batch, Batches
from normalizer.running.inventory import Inventory, check_named_labels, lines_on
from normalizer.running.runner import Progress
from normalizer.running.settings import JobSettings
from normalizer.taggers.crf import ITERATIONS, Crf
from normalizer.taggers.dictionary import Dictionary
from normalizer.taggers.patterns import Patterns
from normalizer.taggers.unannotated import has_unannotated
from normalizer.tasks.task import Task

_NOT_LEARNT = Note("a span is not learnt, as its label is not the task's.", is_counted=True)


class Examples(NamedTuple):
    """A reference's documents, as a tagger would be given them."""

    documents: list[Document]
    task: Task
    notes: list[str]


@dataclass
class _Read(Partial):
    documents: list[Document]
    inventories: dict[int, Inventory]  # by input


def read_examples(reference: Sequence[Input], settings: JobSettings) -> Examples:
    """The documents in the order of their texts, so that the files' order changes no model."""
    reader = settings.reader
    batches = Batches(reference, reader)
    read = settings.runner.total(partial(_read_batch, reader), batches)
    notes = lines_on(reference, read.inventories)
    notes += check_named_labels(reader, batches.tasks, read.inventories.values())
    documents = sorted(read.documents, key=lambda document: (document.text, document.spans))
    if has_unannotated(documents):
        notes.append(_on_unannotated(documents))
    return Examples(documents, batches.tasks[0], notes)


def _on_unannotated(documents: Sequence[Document]) -> str:
    bare = sum(not document.spans for document in documents)
    return (
        f"{bare:,} of the {len(documents):,} documents to learn from have no span, though they "
        "hold the others' names. If nobody annotated them, remove them: the tagger will find more."
    )


def _read_batch(reader: Reader, batch: Batch) -> _Read:
    corpus = require_sound(reader.read(batch.entries, batch.task))
    refuse_presumed(corpus)
    inventory = Inventory.of(corpus)
    spans = corpus.spans.renamed(lambda label: label if batch.task.accepts(label) else None)
    inventory.notes[_NOT_LEARNT] = len(corpus.spans.alive) - len(spans.alive)
    documents = RunningText(corpus.with_spans(spans)).corpus.documents()
    return _Read(documents, {batch.input: inventory})


class Learner(NamedTuple):
    """A method that needs training, with its options."""

    method: str
    patterns: Patterns
    tolerant: bool = False

    def learn(
        self, documents: Sequence[Document], progress: Progress | None = None
    ) -> Crf | Dictionary:
        """The tagger that some examples give."""
        if self.method == "dictionary":
            return Dictionary.learnt(documents, tolerant=self.tolerant)
        return Crf.trained(documents, self.patterns, _counter(progress) if progress else None)


def _counter(progress: Progress) -> Callable[[], None]:
    iterations = count(1)
    return lambda: progress(next(iterations), ITERATIONS)
