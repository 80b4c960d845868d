"""Reading entries into a corpus, with the user's choices of task, format and labels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from normalizer.formats.files import read_files
from normalizer.formats.format import Reading, Unscored
from normalizer.formats.inputs import Annotated, Entry, Input, open_input
from normalizer.formats.registry import format_named
from normalizer.formats.settings import ReadingSettings
from normalizer.model.arrays import ints
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.model.source import Source
from normalizer.model.spans import label_among, top_level
from normalizer.tasks.task import Task, recognise_task


@dataclass(frozen=True)
class Reader:
    task: Task | None = None
    format: str | None = None
    encoding: str = "utf-8"
    column: str | int | None = None
    tag_names: Sequence[str] = ()
    label_map: Mapping[str, str] = field(default_factory=dict)
    labels: Sequence[str] = ()
    top_level: bool = False

    def open(self, given: Annotated | Input, name: str) -> Input:
        return open_input(given, name, self.format, self.encoding)

    def open_all(self, given: Sequence[Annotated]) -> list[Input]:
        """Each file once, even where a glob names both halves of a brat pair."""
        if not given:
            raise AnnonormError("Give at least one path or some documents.")
        seen: set[tuple[str, ...]] = set()
        inputs = []
        for opened in (self.open(each, "documents") for each in given):
            entries = [
                entry for entry in opened.entries if not entry.paths or entry.paths not in seen
            ]
            seen.update(entry.paths for entry in entries)
            if entries:
                inputs.append(replace(opened, entries=entries))
        return inputs

    def reading(self, task: Task) -> Reading:
        return Reading(task, ReadingSettings(column=self.column, tag_names=self.tag_names))

    def renamer(self, task: Task) -> Callable[[str], str | None]:
        return lambda label: self._rename(label, task)

    def task_of(self, entry: Entry) -> Task:
        return self.task or recognise_task(entry.clues)

    def read(
        self,
        entries: Sequence[Entry],
        task: Task,
        unscored: Unscored | None = None,
        on_source: Callable[[Source], object] = id,
    ) -> Corpus:
        """The entries as one corpus, with labels mapped and filtered.

        `on_source` gets the bytes before they are parsed, to start other work on them.
        """
        corpus = self.read_as_written(entries, task, unscored, on_source)
        if not (self.label_map or self.labels or self.top_level or task.aliases):
            return corpus
        return corpus.with_spans(corpus.spans.renamed(self.renamer(task)))

    def read_as_written(
        self,
        entries: Sequence[Entry],
        task: Task,
        unscored: Unscored | None = None,
        on_source: Callable[[Source], object] = id,
    ) -> Corpus:
        if not entries:
            return Corpus.of([])
        if entries[0].corpus is not None:
            return entries[0].corpus
        formats = sorted({entry.clues.format for entry in entries})
        if len(formats) > 1:
            raise AnnonormError(
                f"The files to pair by id are in several formats ({', '.join(formats)}). "
                "Name their format with --from, or name each file after the reference's."
            )
        paths = [(path, entry.name) for entry in entries for path in entry.paths]
        source, unreadable = read_files(paths, self.encoding)
        on_source(source)
        reading = replace(self.reading(task), unscored=unscored or {})
        corpus = format_named(formats[0]).read(source, reading)
        if not unreadable:
            return corpus
        # What a reader makes of garbled or absent text is of no use to anyone.
        lost = {source.files[f].name for f in source.file_of(ints(f.start for f in unreadable))}
        files = source.file_of(ints(fault.start for fault in corpus.faults)).tolist()
        kept = [
            f for f, i in zip(corpus.faults, files, strict=True) if source.files[i].name not in lost
        ]
        return replace(corpus, faults=unreadable + kept)

    @cached_property
    def _map(self) -> dict[str, str]:
        return {old.casefold(): new for old, new in self.label_map.items()}

    def _rename(self, label: str, task: Task) -> str | None:
        """The label to work with, or None for one that is filtered out."""
        aliases = {old.casefold(): new for old, new in task.aliases.items()}
        for mapping in (self._map, aliases):
            top = top_level(label)
            if label.casefold() in mapping:
                label = mapping[label.casefold()]
            elif top.casefold() in mapping:
                label = mapping[top.casefold()] + label[len(top) :]
        if self.labels and not label_among(label, [*self.labels, *self._aliased(aliases)]):
            return None
        return top_level(label) if self.top_level else label

    def _aliased(self, aliases: Mapping[str, str]) -> list[str]:
        return [aliases[label.casefold()] for label in self.labels if label.casefold() in aliases]
