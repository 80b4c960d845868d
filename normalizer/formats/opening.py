"""Finding the corpus files at a location, and the format of each."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from normalizer.formats.format import Format, Group
from normalizer.formats.inputs import Entry, Input
from normalizer.formats.recognition import format_among, format_as_chosen, head_of, recognise
from normalizer.formats.registry import all_formats, format_named
from normalizer.formats.settings import ReadingSettings
from normalizer.model.errors import AnnonormError
from normalizer.model.notes import Note, Notes, a_few, note_lines
from normalizer.storage.listing import Listing, Location, add_neighbours, list_resources
from normalizer.storage.resources import Resource
from normalizer.tasks.task import Clues

_PAPERWORK = ("readme", "license", "licence", "copying", "changelog", "makefile", "thumbs")
_NOT_CORPORA = frozenset(
    """.bak .conf .dtd .ent .gif .html .ini .jpg .log .md .mod .mp3 .pdf .png .py .rng .sh
    .tif .toml .wav .xsd .xsl .yaml .yml""".split()  # noqa: SIM905
)


class _Unrecognised(NamedTuple):
    """Plain text, or a file that shows a foreign format."""

    name: str
    file: Resource
    clues: Clues
    foreign: Format | None


def open_location(location: Location, settings: ReadingSettings) -> Input:
    """The corpus in a folder or an archive, or the document that one file is or belongs to."""
    listing = list_resources(location, _may_be_corpus)
    if listing.is_folder:
        entries = _Finder(listing, settings).entries()
    else:
        (named,) = listing.files
        add_neighbours(listing, companions_of(named.name))
        entries = _Finder(listing, settings).entries(holding=named)
    notes = _notes_on(listing) if listing.is_folder else Notes()
    if not entries and listing.is_folder:
        reasons = note_lines(listing.path, notes)
        raise AnnonormError(" ".join([f"{listing.path} holds no corpus file.", *reasons]))
    if not entries:
        raise AnnonormError(f"{listing.path} is not part of a {settings.format} document.")
    return Input(
        name=listing.name,
        entries=entries,
        path=listing.path,
        is_folder=listing.is_folder,
        wrappers=listing.wrappers,
        notes=notes,
    )


def companions_of(name: str) -> list[str]:
    """The names of the files that may make one document with the given one, in any format."""
    return [companion for format in all_formats() for companion in format.companions(name)]


def told_apart(entries: Sequence[Entry]) -> list[Entry]:
    """With the extension kept in names that would be the same without, as `eng.train`'s is."""
    uses = Counter(entry.name for entry in entries)
    return [
        entry._replace(name=entry.full_name) if uses[entry.name] > 1 else entry for entry in entries
    ]


def _may_be_corpus(name: str) -> bool:
    stem, suffix = os.path.splitext(name.lower())
    return suffix not in _NOT_CORPORA and stem not in _PAPERWORK and not name.endswith("~")


def _notes_on(listing: Listing) -> Notes:
    notes = Notes()
    if listing.links:
        notes[Note(f"links are not followed: {a_few(sorted(listing.links))}.")] = 1
    if listing.skipped:
        notes[Note(f"not read as a part of this corpus: {a_few(sorted(listing.skipped))}.")] = 1
    return notes


class _Finder:
    """Makes entries of a listing's files, and adds to its skipped ones."""

    def __init__(self, listing: Listing, settings: ReadingSettings) -> None:
        self._listing = listing
        self._encoding = settings.encoding
        self._chosen = format_named(settings.format) if settings.format else None
        candidates = [self._chosen] if self._chosen else all_formats()
        self._grouped_formats = [format for format in candidates if format.is_grouped]

    def entries(self, holding: Resource | None = None) -> list[Entry]:
        """In the order of their names: all of them, or the one that holds a given file."""
        entries, single_files = self._grouped()
        if holding:
            entries = [entry for entry in entries if holding in entry.files]
            single_files = [file for file in single_files if file == holding]
        if self._chosen and self._chosen.is_grouped and not self._chosen.has_lone_files:
            self._listing.skipped += [file.name for file in single_files]
            single_files = []
        found = [self._single(file) for file in single_files]
        entries += [each for each in found if isinstance(each, Entry)]
        entries += self._settled(
            [each for each in found if isinstance(each, _Unrecognised)], entries
        )
        return sorted(told_apart(entries), key=_order)

    def _grouped(self) -> tuple[list[Entry], list[Resource]]:
        """The documents that are several files, and the files that are left."""
        folders: dict[str, dict[str, Resource]] = defaultdict(dict)
        for file in self._listing.files:
            folder, _, base_name = file.name.rpartition("/")
            folders[folder][base_name] = file
        entries = []
        owned = set()
        for folder, files in folders.items():
            for format in self._grouped_formats:
                for group in list(format.groups(files, is_chosen=format is self._chosen)):
                    entries.append(self._take_group(group, format, folder, files))
                    if format.owns_folders:
                        owned.add(folder)
        single_files: list[Resource] = []
        for folder, files in folders.items():
            if files and _lies_in(folder, owned):
                self._listing.skipped += [file.name for file in files.values()]
            else:
                single_files += files.values()
        return entries, single_files

    def _take_group(
        self, group: Group, format: Format, folder: str, files: dict[str, Resource]
    ) -> Entry:
        prefix = f"{folder}/" if folder else ""
        neighbour = next(files[name] for name in group.files if name in files)
        own = tuple(
            files.pop(name) if name in files else self._missing(prefix + name, neighbour)
            for name in group.files
        )
        folder_name = folder or self._root_name
        name = folder_name if group.name is None else prefix + group.name
        return Entry(_composed(name), own, format, Clues(format.name))

    def _missing(self, name: str, neighbour: Resource) -> Resource:
        path = os.path.join(os.path.dirname(neighbour.path), os.path.basename(name))
        if name in self._listing.links or name in self._listing.skipped:
            raise AnnonormError(f"{path} is a link or no plain file, and is not read.")
        return Resource.missing(path, name)

    @cached_property
    def _root_name(self) -> str:
        """The name of the folder in which the listing's names start."""
        listing = self._listing
        if listing.wrappers:
            return listing.wrappers[-1]
        if listing.is_folder:
            return listing.name
        return os.path.basename(os.path.dirname(os.path.abspath(listing.path)))

    def _single(self, file: Resource) -> Entry | _Unrecognised:
        name = _composed(os.path.splitext(file.name)[0])
        head = head_of(file, self._encoding, is_nameless=self._listing.is_nameless)
        # In a folder, a spreadsheet is often a list of the documents, whatever format is chosen.
        must_show_format = self._listing.is_folder and file.suffix == ".csv"
        if self._chosen and not must_show_format:
            format: Format | None = format_as_chosen(file, head, self._chosen, self._encoding)
        else:
            format = recognise(head)
        if format is None or format.is_foreign:
            return _Unrecognised(name, file, head.clues(""), format)
        return Entry(name, (file,), format, head.clues(format.name))

    def _settled(self, files: Sequence[_Unrecognised], others: Sequence[Entry]) -> list[Entry]:
        """Those of some unrecognised files that belong to the corpus, given its other files."""
        if not files:
            return []
        neighbours = {_suffix(entry): entry.format for entry in sorted(others, key=_order)}
        entries = []
        is_named = not self._listing.is_folder
        for name, file, clues, foreign in files:
            if format := format_among(file, foreign, neighbours, is_named=is_named):
                entries.append(Entry(name, (file,), format, clues).read_as(format))
            else:
                self._listing.skipped.append(file.name)
        return entries


def _suffix(entry: Entry) -> str:
    """A document that is a whole folder has no suffix that a single file could share."""
    return "/" if entry.format.owns_folders else entry.files[0].suffix


def _lies_in(folder: str, folders: set[str]) -> bool:
    """Whether a folder is one of some, or below one."""
    while folder and folder not in folders:
        folder, _, _ = folder.rpartition("/")
    return folder in folders


def _composed(name: str) -> str:
    """macOS stores names with their accents decomposed."""
    return unicodedata.normalize("NFC", name)


def _order(entry: Entry) -> tuple[str, str]:
    return entry.name, entry.files[0].name
