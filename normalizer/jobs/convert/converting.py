"""Converting one batch, up to the drafts of its files."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from normalizer.formats.format import Draft, Format, Reading
from normalizer.formats.reader import Reader, require_sound
from normalizer.formats.rewriting import rewrite, unfaithful_files, without_answers
from normalizer.jobs.convert.fitting import fit
from normalizer.model.asides import Role
from normalizer.model.corpus import Corpus
from normalizer.model.details import count_details
from normalizer.model.errors import AnnonormError
from normalizer.model.notes import Note
from normalizer.model.parts import WholeFileNeeded
from normalizer.model.source import BOM, File, Source
from normalizer.model.spans import DROPPED, Spans
from normalizer.model.sums import Partial
from normalizer.running.batches import Batch
from normalizer.running.inventory import Inventory
from normalizer.running.outputs import Destination
from normalizer.storage.staging import Staged
from normalizer.tasks.task import load_task

_NAME_FOR_MEMORY = "documents"
_SAFE_IN_NAMES = " #()+,-.=@_"
_START_TAG = re.compile(rb"<(?:[^\s<>/:]+:)?([^\s<>/]+)")


@dataclass
class Converted(Partial):
    """The drafts that some batches made, and what those lack."""

    documents: int
    entities: int
    staged: list[Staged]
    inventories: dict[int, Inventory]  # by input
    losses: Counter[str] = field(default_factory=Counter)
    markup: set[str] = field(default_factory=set)  # the elements that test texts still have


class _Output(NamedTuple):
    """What goes into one new file, or into the files that make one document."""

    name: str  # within the output, without suffix
    drafts: Sequence[Draft]
    is_whole: bool  # it is all that its source file holds


class Converter(NamedTuple):
    """Converts batches to a `target` format."""

    reader: Reader
    target: Format
    strips: bool
    destinations: Sequence[Destination]  # one for each input

    def convert(self, batch: Batch) -> Converted:
        """Stage a batch's new files, once each is proved to read back as it should."""
        corpus = require_sound(self.reader.read_as_written(batch.entries, batch.task))
        if self.strips:
            spans = corpus.spans.dropped()
        else:
            spans = corpus.spans.renamed(self.reader.renamer(), corpus.spans.labels)
        if batch.format.name == self.target.name and self._can_edit(batch, corpus, spans):
            return self._edited(batch, corpus, spans)
        return self._written_anew(batch, corpus, spans)

    def _can_edit(self, batch: Batch, corpus: Corpus, spans: Spans) -> bool:
        """Whether editing the files leaves no answer in a test text, and no link to a lost span.

        A JSON array or a CSV stays one only where the output's name asks for that.
        """
        if self.target.capacity.only_inline_annotation:
            return True
        if not corpus.origin.has_usual_shape():
            output = (self.destinations[batch.input].file or "").lower()
            if not output.endswith((".json", ".csv")):
                return False
        needed = np.append(corpus.origin.pinned, corpus.origin.linked)
        drops_linked_span = (spans.label[needed] == DROPPED).any()
        if drops_linked_span and not self.strips and corpus.source.part:
            raise WholeFileNeeded(corpus.source.files[0].path)  # other pieces may be edited
        return not (self.strips or drops_linked_span)

    def _edited(self, batch: Batch, corpus: Corpus, spans: Spans) -> Converted:
        """In its own format, a file keeps all else that it holds."""
        reading = self.reader.reading(batch.task)
        if self.strips:
            contents, faults, _ = without_answers(corpus, self.target, reading)
        else:
            contents, faults, _ = rewrite(corpus, spans, self.target, reading)
        if faults:
            raise AnnonormError("Some files cannot be rewritten.", corpus.source.findings(faults))
        destination = self.destinations[batch.input]
        staged = destination.stage_copies(batch.entries, corpus.source, contents, reading)
        inventories = {batch.input: Inventory.of(corpus)}
        converted = Converted(len(corpus), len(spans.alive), staged, inventories)
        if self.strips:
            converted.markup = self._markup_left(corpus, contents)
        return converted

    def _markup_left(self, corpus: Corpus, contents: Mapping[int, bytes]) -> set[str]:
        """The elements that a test text still has. Any of them may be an answer to someone."""
        files = range(len(corpus.source.files))
        written = [contents.get(file) or corpus.source.content(file) for file in files]
        names = {name for content in written for name in _START_TAG.findall(content)}
        return {name.decode() for name in names} & corpus.origin.markup.keys()

    def _written_anew(self, batch: Batch, corpus: Corpus, spans: Spans) -> Converted:
        metadata = {} if self.strips else corpus.metadata
        wanted = replace(corpus, spans=spans, metadata=metadata)
        drafts, losses = fit(wanted, self.target.capacity, with_answers=not self.strips)
        if not self.strips:
            losses += _annotation_beyond_spans(corpus)
        inventory = Inventory.of(corpus)
        for extra in self._content_left_behind(corpus):
            inventory.notes[Note(f"only text, ids and spans are converted, not {extra}.")] = 1

        is_in_memory = batch.entries[0].corpus is not None
        outputs = list(self._outputs(corpus, drafts, is_in_memory=is_in_memory))
        contents = [self._contents(output) for output in outputs]
        reading = Reading(load_task("generic"))
        self._verify(outputs, contents, reading)

        destination = self.destinations[batch.input]
        staged = []
        for output, own in zip(outputs, contents, strict=True):
            targets = destination.new_targets(output.name, self.target, is_only=output.is_whole)
            if batch.entries[0].part and not self.target.has_one_document_per_file:
                (piece,) = batch.entries[0].files
                frame = self.target.written_frame
                staged.append(
                    destination.stage_piece(piece, targets[0], own[0], self.target, reading, frame)
                )
            else:
                files = dict(zip(targets, own, strict=True))
                staged += destination.stage_document(files, self.target, reading)
        entities = sum(len(draft.document.spans) for draft in drafts)
        return Converted(len(corpus), entities, staged, {batch.input: inventory}, losses)

    def _content_left_behind(self, corpus: Corpus) -> Iterator[str]:
        yield from corpus.origin.extras
        if corpus.origin.markup:
            yield "markup"
        if np.any(corpus.asides.role == Role.OMITTED):
            yield "what is no running text, such as a header, a deletion or a second reading"
        if corpus.metadata and not self.target.capacity.metadata:
            yield "metadata"

    def _outputs(
        self, corpus: Corpus, drafts: Sequence[Draft], *, is_in_memory: bool
    ) -> Iterator[_Output]:
        """One for each source file or, where the target needs it, for each document."""
        names = [_NAME_FOR_MEMORY] * len(corpus) if is_in_memory else corpus.file_names
        by_file = defaultdict(list)
        for name, draft in zip(names, drafts, strict=True):
            by_file[name].append(draft)
        for name, own in by_file.items():
            is_alone = len(own) == 1
            goes_by_file = is_alone and own[0].id is None and not is_in_memory
            if goes_by_file or not self.target.has_one_document_per_file:
                yield _Output(name, own, is_whole=True)
            else:
                for draft in own:
                    yield _Output(_name_of_document(draft, name), [draft], is_whole=is_alone)

    def _contents(self, output: _Output) -> list[bytes]:
        return [text.encode() for text in self.target.write(output.name, output.drafts)]

    def _verify(
        self, outputs: Sequence[_Output], contents: Sequence[Sequence[bytes]], reading: Reading
    ) -> None:
        suffixes = self.target.written_suffixes
        files = [
            File(path=f"{number}{suffix}", name=str(number))
            for number in range(len(outputs))
            for suffix in suffixes
        ]
        source = Source.of(files, [content for own in contents for content in own])
        reread = self.target.read(source, reading)
        meant = Corpus.of([draft.document for output in outputs for draft in output.drafts])
        wrong = sorted(unfaithful_files(meant, reread))
        wrong += [outputs[file // len(suffixes)].name for file in reread.broken_files().tolist()]
        if not wrong:
            return
        cause = "its text or labels look like that format's markup"
        if any(file.startswith(BOM) for own in contents for file in own):
            cause = "its text starts with U+FEFF, which a file would have as its byte order mark"
        raise AnnonormError(
            f"As {self.target.name}, '{wrong[0]}' would read back differently: {cause}. "
            "JSON lines can hold any text."
        )


def _annotation_beyond_spans(corpus: Corpus) -> Counter[str]:
    counts = corpus.origin.annotations_beyond_spans() + count_details(corpus.spans.each_details())
    mismatches = sum(fault.code == "mention-mismatch" for fault in corpus.faults)
    counts["stored mention that differs from the text"] = mismatches
    return counts


def _name_of_document(draft: Draft, file_name: str) -> str:
    """An id may hold anything, but must not lead out of the folder or hide its file."""
    if draft.id is None:
        return str(draft.document.id)
    safe = "".join(
        character if character.isalnum() or character in _SAFE_IN_NAMES else quote(character, "")
        for character in draft.id
    )
    if safe.startswith("."):
        safe = "%2E" + safe.removeprefix(".")
    return os.path.join(os.path.dirname(file_name), safe)
