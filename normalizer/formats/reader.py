"""Reading entries into a corpus, with the user's choices of task, format and labels."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, cast

from normalizer.formats.decoding import read_source
from normalizer.formats.format import Format, Reading
from normalizer.formats.inputs import Annotated, Entry, Input
from normalizer.formats.misdecoding import misdecoding_faults
from normalizer.formats.opening import open_location, told_apart
from normalizer.formats.pieces import stands_for
from normalizer.formats.settings import ReadingSettings
from normalizer.formats.stacks import without_deep_stacks
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Fault
from normalizer.model.parts import WholeFileNeeded
from normalizer.model.source import Source
from normalizer.model.spans import label_among, top_level
from normalizer.storage.listing import UNNAMED_STREAM, Location, is_location
from normalizer.tasks.task import Task, recognise_task

if TYPE_CHECKING:  # it needs lxml, whose import takes 14 ms
    from normalizer.formats.inline.schema_files import SchemaFiles

Renamer = Callable[[str], str | None]  # gives None for a label that is filtered out


@dataclass(frozen=True)
class Reader:
    """Opens a job's inputs, and reads them in its workers."""

    settings: ReadingSettings
    task: Task | None = None  # the user's choice
    schema: "SchemaFiles | None" = None  # likewise

    def open(self, given: Annotated | Input, name: str) -> Input:
        """An argument as an input. `name` serves for documents in memory."""
        if isinstance(given, Input):
            return given
        if is_location(given):
            return open_location(cast(Location, given), self.settings)
        from normalizer.model.document_objects import documents_of  # 4 ms that no command needs

        return Input.in_memory(Corpus.of(documents_of(given, name)), name)

    def open_all(self, given: Sequence[Annotated]) -> list[Input]:
        """Arguments that are parts of one corpus.

        Each file counts once, even where a glob names both halves of a brat pair.
        """
        if not given:
            raise AnnonormError("Give at least one path or some documents.")
        inputs = [self.open(each, "documents") for each in given]
        if len(inputs) == 1:
            return inputs
        return _loose_files_told_apart(_without_repeats(inputs))

    def task_of(self, entry: Entry) -> Task:
        """The user's task, or the one that an entry shows."""
        return self.task or recognise_task(entry.clues)

    def reading(self, task: Task, reference: Corpus | None = None) -> Reading:
        """What a format needs in order to read as this reader does."""
        return Reading(task, self.settings, reference, self.schema)

    def read(
        self,
        entries: Sequence[Entry],
        task: Task,
        reference: Corpus | None = None,
        on_source: Callable[[Source], object] | None = None,
    ) -> Corpus:
        """The entries as one corpus, with labels mapped and filtered.

        A hypothesis is read against its `reference`, whose text or unscored times it may need.
        `on_source` gets the bytes before they are parsed, to start other work on them.
        """
        return self.with_mapped_labels(
            self.read_as_written(entries, task, reference, on_source), task
        )

    def read_as_written(
        self,
        entries: Sequence[Entry],
        task: Task,
        reference: Corpus | None = None,
        on_source: Callable[[Source], object] | None = None,
    ) -> Corpus:
        """Like `read`, with each label as its file spells it."""
        if not entries:
            return Corpus.of([])
        if entries[0].corpus is not None:
            return _within_limits(entries[0].corpus)
        file = entries[0].files[0]
        if file.part is None:
            return self._read_files(entries, task, reference, on_source)
        with suppress(AnnonormError):  # the whole file may have what the piece lacks
            corpus = self._read_files(entries, task, reference, on_source)
            if stands_for(corpus, file.part):
                return corpus
        raise WholeFileNeeded(file.path)

    def _read_files(
        self,
        entries: Sequence[Entry],
        task: Task,
        reference: Corpus | None,
        on_source: Callable[[Source], object] | None,
    ) -> Corpus:
        entries = _foreign_first(entries)
        format = _common_format(entries)
        resources = [file for entry in entries for file in entry.files]
        names = [entry.name for entry in entries for _ in entry.files]
        source, unreadable = read_source(resources, names, self.settings.encoding)
        if on_source:
            on_source(source)
        corpus = without_deep_stacks(format.read(source, self.reading(task, reference)))
        if format.is_foreign:
            return corpus
        if misdecoded := misdecoding_faults(source):
            corpus = replace(corpus, faults=[*corpus.faults, *misdecoded])
        return _with_unreadable(corpus, unreadable) if unreadable else corpus

    def with_mapped_labels(self, corpus: Corpus, task: Task, *, filtered: bool = True) -> Corpus:
        """A corpus under the user's label map, the task's aliases and, if wanted, `--labels`."""
        settings = self.settings if filtered else replace(self.settings, labels=())
        if not (settings.label_map or settings.labels or settings.top_level or task.aliases):
            return corpus
        mapped = corpus.with_spans(corpus.spans.renamed(_renamer(settings, task.aliases)))
        return replace(mapped, labels_as_written=tuple(corpus.spans.labels_used()))

    def mapped(self, label: str) -> str:
        """A label under the user's map."""
        return _mapped(label, _folded(self.settings.label_map))

    def renamer(self) -> Renamer:
        """From a label as it is written to the label to write, whatever a task calls it."""
        return _renamer(self.settings, aliases={})


def require_sound(corpus: Corpus) -> Corpus:
    """The corpus, if none of its files has a fatal fault."""
    if findings := corpus.fatal_findings():
        raise AnnonormError("Some files cannot be read.", findings)
    return corpus


def _within_limits(documents: Corpus) -> Corpus:
    """Documents in memory are refused outright, as there is no file to leave as it is."""
    checked = without_deep_stacks(documents)
    if checked is not documents:
        raise AnnonormError("Some documents are past a limit.", checked.fatal_findings())
    return documents


def _without_repeats(inputs: Sequence[Input]) -> list[Input]:
    seen: set[tuple[str, ...]] = set()
    kept = []
    for given in inputs:
        entries = []
        for entry in given.entries:
            paths = tuple(file.path for file in entry.files if file.path != UNNAMED_STREAM)
            if not paths or paths not in seen:
                entries.append(entry)
            seen.add(paths)
        if entries:
            kept.append(replace(given, entries=entries))
    return kept


def _loose_files_told_apart(inputs: Sequence[Input]) -> list[Input]:
    loose = [given for given in inputs if given.path and not given.is_folder]
    entries = told_apart([given.entries[0] for given in loose])
    renamed = {
        given: replace(given, entries=[entry]) for given, entry in zip(loose, entries, strict=True)
    }
    return [renamed.get(given, given) for given in inputs]


def _foreign_first(entries: Sequence[Entry]) -> Sequence[Entry]:
    """Among files that must be read together, those of one foreign kind refuse them all."""
    foreign = next((entry.format for entry in entries if entry.format.is_foreign), None)
    return [entry for entry in entries if entry.format is foreign] if foreign else entries


def _common_format(entries: Sequence[Entry]) -> Format:
    names = sorted({entry.format.name for entry in entries})
    if len(names) > 1:
        raise AnnonormError(
            f"The files to pair by id are in several formats ({', '.join(names)}). "
            "Name their format with --from, or name each file after the reference's."
        )
    return entries[0].format


def _with_unreadable(corpus: Corpus, unreadable: list[Fault]) -> Corpus:
    """What a reader makes of garbled or absent text is of no use, so its faults there go."""
    source = corpus.source
    lost = {source.files[file].name for file in source.files_with(unreadable).tolist()}
    faults = zip(corpus.faults, source.files_with(corpus.faults).tolist(), strict=True)
    kept = [fault for fault, file in faults if source.files[file].name not in lost]
    return replace(corpus, faults=unreadable + kept)


def _folded(mapping: Mapping[str, str]) -> dict[str, str]:
    return {old.casefold(): new for old, new in mapping.items()}


def _renamer(settings: ReadingSettings, aliases: Mapping[str, str]) -> Renamer:
    return partial(_renamed, settings, _folded(settings.label_map), _folded(aliases))


def _renamed(
    settings: ReadingSettings, label_map: Mapping[str, str], aliases: Mapping[str, str], label: str
) -> str | None:
    label = _mapped(_mapped(label, label_map), aliases)
    if settings.labels:
        aliased = [aliases.get(wanted.casefold(), wanted) for wanted in settings.labels]
        if not label_among(label, [*settings.labels, *aliased]):
            return None
    return top_level(label) if settings.top_level else label


def _mapped(label: str, mapping: Mapping[str, str]) -> str:
    """A label under a mapping of it, or of the type of which it is a subtype."""
    if label.casefold() in mapping:
        return mapping[label.casefold()]
    top = top_level(label)
    if top.casefold() in mapping:
        return mapping[top.casefold()] + label.removeprefix(top)
    return label
