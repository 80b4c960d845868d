"""What a user's argument stands for: the corpus files at a location, or documents in memory."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from normalizer.formats.format import Format
from normalizer.model.arrays import Ints
from normalizer.model.corpus import Corpus
from normalizer.model.document import DocumentLike
from normalizer.model.notes import Notes, note_lines
from normalizer.model.parts import Part
from normalizer.storage.listing import Location
from normalizer.storage.resources import Resource
from normalizer.tasks.task import Clues

Annotated = Location | DocumentLike | Iterable[DocumentLike]


class InMemory(Format):
    """The format of what is a corpus already."""

    name = "memory"


class Entry(NamedTuple):
    """A file, or the few files that make one document."""

    name: str  # the path within the input, without extension unless only that tells it apart
    files: tuple[Resource, ...]
    format: Format
    clues: Clues
    corpus: Corpus | None = None  # for what is already in memory

    @property
    def size(self) -> int:
        """In bytes."""
        if self.corpus is not None:
            return len(self.corpus.text)
        return sum(file.size for file in self.files)

    @property
    def part(self) -> Part | None:
        """Which part of its file it is, if it is a piece of one."""
        return self.files[0].part if self.files else None

    @property
    def full_name(self) -> str:
        """Its name with the extension, if it is a single file."""
        suffix = os.path.splitext(self.files[0].name)[1] if len(self.files) == 1 else ""
        return self.name if self.name.endswith(suffix) else self.name + suffix

    def read_as(self, format: Format) -> "Entry":
        """The same files, taken for another format."""
        return self._replace(format=format, clues=self.clues._replace(format=format.name))


@dataclass
class Cuts:
    """What a job has learnt of cutting an input's large files, for its later passes."""

    borders: dict[tuple[Resource, bool], Ints | None] = field(default_factory=dict)
    needed_whole: set[str] = field(default_factory=set)  # by path
    reordered: set[str] = field(default_factory=set)  # those that another side orders otherwise


@dataclass(frozen=True, eq=False, kw_only=True)
class Input:
    """One argument of a job, opened."""

    name: str
    entries: Sequence[Entry]
    path: str | None = None  # None for documents in memory
    is_folder: bool = False  # or an archive
    wrappers: tuple[str, ...] = ()  # an archive's folders around all files, left out of names
    notes: Notes = field(default_factory=Notes)
    cuts: Cuts = field(default_factory=Cuts)

    @classmethod
    def in_memory(cls, corpus: Corpus, name: str) -> "Input":
        """A corpus that needs no reading."""
        entry = Entry("", (), InMemory(), Clues(InMemory.name), corpus)
        return cls(name=name, entries=[entry])

    def files(self) -> Iterator[Resource]:
        """The files of all its entries."""
        return (file for entry in self.entries for file in entry.files)

    def note_lines(self) -> list[str]:
        """What was passed over in it."""
        return note_lines(self.path or self.name, self.notes)
