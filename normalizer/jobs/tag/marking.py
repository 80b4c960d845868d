"""Tagging one batch, up to a new version of its files."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from normalizer.formats.reader import Reader, Renamer, require_sound
from normalizer.jobs.convert.fitting import fitting_spans
from normalizer.jobs.tag.writing import Writer
from normalizer.model.arrays import ints
from normalizer.model.corpus import Corpus, tabulate
from normalizer.model.document import Span
from normalizer.model.errors import AnnonormError
from normalizer.model.notes import Note, a_few
from normalizer.model.running_text import RunningText
from normalizer.model.spans import Spans
from normalizer.model.sums import Partial
from normalizer.running.batches import Batch
from normalizer.running.inventory import Inventory
from normalizer.running.versions import Keeper, Versions, new_version
from normalizer.tasks.task import Task

Tagger = Callable[[str], Sequence[Span]]

_LEFT_OUT = Note(
    "a span is left out, as it overlaps another, cuts a token, crosses markup, or has a place or a "
    "label that the task, the format or the file's schema forbids.",
    is_counted=True,
)
_NO_COLUMN = Note(
    "a span is left out, as its file has no column of tags. Add one, or convert it to jsonl.",
    is_counted=True,
)


@dataclass
class Marked(Partial):
    """What came of tagging some batches."""

    documents: int
    labels: set[str]  # that the tagger gave, before any map
    inventories: dict[int, Inventory]  # by input
    versions: Versions


class Marker(NamedTuple):
    """Puts a tagger's spans in place of those that files have."""

    reader: Reader
    tagger: Tagger
    rename: Renamer
    keep: Keeper

    def mark(self, batch: Batch) -> Marked:
        """Tag each document, and prove that the new files hold the same text."""
        as_written = require_sound(self.reader.read_as_written(batch.entries, batch.task))
        refuse_presumed(self.reader.with_mapped_labels(as_written, batch.task))
        found = self._found(as_written)
        wanted = found.renamed(self.rename).in_order()
        _refuse_foreign_labels(wanted, batch.task)
        is_untaggable = as_written.documents_in(as_written.origin.untaggable)
        placeable = wanted[~is_untaggable[wanted.document]]
        writer = Writer(self.reader, batch, as_written)
        spans, contents, _ = writer.write(_fitting(as_written, placeable, batch))

        inventory = Inventory.of(as_written)
        inventory.notes[_NO_COLUMN] = len(wanted) - len(placeable)
        inventory.notes[_LEFT_OUT] = len(placeable) - len(spans)
        entries = new_version(batch.entries, as_written.with_spans(spans), contents, self.keep)
        return Marked(
            documents=len(as_written),
            labels=set(found.labels_used()),
            inventories={batch.input: inventory},
            versions={batch.input: entries},
        )

    def _found(self, corpus: Corpus) -> Spans:
        running = RunningText(corpus)
        texts = running.corpus.texts()
        found = []
        for number, text in enumerate(texts):
            try:
                found.append(self.tagger(text))
            except AnnonormError as error:
                (place,) = corpus.document_places(ints([number]))
                where = f"{place}: document '{corpus.names[number]}'"
                raise AnnonormError(f"{where}: {error.message}") from error
        _, _, spans = tabulate(texts, found)
        return running.in_whole_text(spans)


def refuse_presumed(corpus: Corpus) -> None:
    """Stop where elements are merely taken for entities, as they might be the text's layout."""
    if elements := corpus.spans[corpus.origin.presumed].labels_used():
        raise AnnonormError(
            f"These elements may be no entities: {a_few(sorted(elements), most=12)}. "
            "Name the labels with --labels, or in a task."
        )


def _refuse_foreign_labels(spans: Spans, task: Task) -> None:
    if foreign := sorted(label for label in spans.labels_used() if not task.accepts(label)):
        raise AnnonormError(
            f"The tagger gives {a_few(foreign)}, where the task '{task.name}' has "
            f"{a_few(task.labels, most=12)}. Rename them with --map, or choose with --labels."
        )


def _fitting(corpus: Corpus, spans: Spans, batch: Batch) -> Spans:
    """Without the spans that cut a token, or that overlap as the task or the format forbids."""
    spans = spans[corpus.can_mark(spans)]

    capacity = batch.format.capacity._replace(
        nested_spans=batch.task.nesting and corpus.origin.holds_nested_spans,
        spaces_in_labels=True,  # a label is written as it is, or not at all
    )
    listed = list(map(Span, spans.start.tolist(), spans.end.tolist(), spans.names()))
    row_of = {span: row for row, span in enumerate(listed)}
    return spans[ints(map(row_of.__getitem__, fitting_spans(list(row_of), capacity, Counter())))]
