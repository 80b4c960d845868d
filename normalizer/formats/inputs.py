"""What a user's argument stands for: the corpus files under a path, or documents in memory."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from normalizer.formats.detection import PLAIN, detect
from normalizer.model.corpus import Corpus
from normalizer.model.document import Document
from normalizer.model.errors import AnnonormError
from normalizer.tasks.task import Clues

Annotated = str | os.PathLike[str] | Document | Iterable[Document]

_BRAT = (".ann", ".a1", ".a2")
_NERWIP = ("raw.txt", "entities.xml", "properties.xml")
_PAPERWORK = ("readme", "license", "licence", "copying", "changelog", "makefile", "thumbs")
_NOT_CORPORA = frozenset(
    """.bak .conf .csv .dtd .ent .gif .gz .html .ini .jpg .log .md .mod .mp3 .pdf .png .py .rng .sh
    .tif .toml .wav .xsd .xsl .yaml .yml .zip""".split()  # noqa: SIM905
)


class Entry(NamedTuple):
    """A file, or the few files that make one document."""

    name: str  # the path within the input, without extension
    paths: tuple[str, ...]
    clues: Clues
    size: int
    corpus: Corpus | None = None  # for what is already in memory


@dataclass(frozen=True)
class Input:
    name: str
    entries: Sequence[Entry]
    path: str | None = None
    is_folder: bool = False
    notes: Sequence[str] = field(default_factory=list)

    @classmethod
    def in_memory(cls, corpus: Corpus, name: str) -> "Input":
        return cls(name, [Entry("", (), Clues("memory"), len(corpus.text), corpus)])


def open_input(given: Annotated | Input, name: str, format: str | None, encoding: str) -> Input:
    """`name` serves for documents in memory; a path names itself."""
    if isinstance(given, Input):
        return given
    if not isinstance(given, str | os.PathLike):
        documents = [given] if isinstance(given, Document) else list(given)
        if not all(isinstance(document, Document) for document in documents):
            raise TypeError("Expected a path, a Document or an iterable of Documents.")
        return Input.in_memory(Corpus.of(documents), name)
    path = os.fspath(given)
    try:
        if os.path.isdir(path):
            return _Finder(path, format, encoding).folder()
        if not os.path.isfile(path):
            reason = "is not a regular file" if os.path.lexists(path) else "does not exist"
            raise AnnonormError(f"{path} {reason}.")
        return _Finder(os.path.dirname(path), format, encoding).file(os.path.basename(path))
    except OSError as error:
        raise AnnonormError(f"{error.filename}: {error.strerror}.") from error


def sibling_paths(path: str) -> list[str]:
    """The files that may make one document with the given one."""
    folder, name = os.path.split(path)
    names = [*_NERWIP] * (name.lower() in _NERWIP)
    if _suffix(name) in (".txt", *_BRAT):
        stem = os.path.splitext(name)[0]
        names += [stem + spelt for suffix in (".txt", *_BRAT) for spelt in (suffix, suffix.upper())]
    return list(filter(os.path.isfile, (os.path.join(folder, other) for other in names)))


def _a_few(names: Sequence[str]) -> str:
    return ", ".join(sorted(names)[:3]) + f" and {len(names) - 3} more" * (len(names) > 3)


def _suffix(name: str) -> str:
    return os.path.splitext(name)[1].lower()


def _is_paperwork(name: str) -> bool:
    stem, suffix = os.path.splitext(name.lower())
    return suffix in _NOT_CORPORA or stem in _PAPERWORK or name.endswith("~")


class _Finder:
    def __init__(self, root: str, format: str | None, encoding: str) -> None:
        self.root, self.format, self.encoding = root, format, encoding
        self.links: list[str] = []
        self.skipped: list[str] = []

    def folder(self) -> Input:
        entries = sorted(self._walk(), key=lambda entry: (entry.name, entry.paths))
        entries = self._settle(entries)
        notes = [
            f"{self.root}: {why}: {_a_few(paths)}."
            for why, paths in [
                ("links are not followed", self.links),
                ("not read, as they are no corpus files", self.skipped),
            ]
            if paths
        ]
        if not entries:
            raise AnnonormError(" ".join([f"{self.root} holds no corpus file.", *notes]))
        name = os.path.basename(os.path.abspath(self.root))
        return Input(name, entries, self.root, is_folder=True, notes=notes)

    def file(self, name: str) -> Input:
        path, stem = os.path.join(self.root, name), os.path.splitext(name)[0]
        sizes = {name: os.path.getsize(path)}
        spelt = {name.lower()}  # a file system may ignore letter case
        for other in sibling_paths(path):
            if os.path.basename(other).lower() not in spelt and not os.path.islink(other):
                spelt.add(os.path.basename(other).lower())
                sizes[os.path.basename(other)] = os.path.getsize(other)
        entries = [entry for entry in self._entries(self.root, "", sizes) if path in entry.paths]
        if not entries:
            raise AnnonormError(f"{path} is not part of a {self.format} document.")
        return Input(stem, self._settle(entries), path)

    def _walk(self) -> Iterator[Entry]:
        folders = [(self.root, "")]
        while folders:
            folder, prefix = folders.pop()
            sizes = {}
            with os.scandir(folder) as listing:
                for item in listing:
                    if item.name.startswith(".") or item.name == "__MACOSX":
                        continue
                    if item.is_symlink():
                        self.links.append(prefix + item.name)
                    elif item.is_dir():
                        folders.append((item.path, f"{prefix}{item.name}/"))
                    elif not item.is_file() or _is_paperwork(item.name):
                        self.skipped.append(prefix + item.name)
                    else:
                        sizes[item.name] = item.stat().st_size
            yield from self._entries(folder, prefix, sizes)

    def _entries(self, folder: str, prefix: str, sizes: dict[str, int]) -> Iterator[Entry]:
        """The entries that some files of one folder make."""

        def entry(name: str, files: list[str], format: str | None) -> Entry:
            paths = tuple(os.path.join(folder, file) for file in files)
            clues = Clues(format) if format else detect(paths[0], self.encoding)
            if self.format:
                clues = clues._replace(format=self.format)
            size = sum(sizes.get(file, 0) for file in files)
            return Entry(unicodedata.normalize("NFC", name), paths, clues, size)

        by_stem = defaultdict(list)
        spelling = {name.lower(): name for name in sizes}
        article = [spelling[name] for name in _NERWIP if name in spelling]
        if self.format in (None, "nerwip") and {*_NERWIP[:2]} <= spelling.keys():
            yield entry(prefix[:-1] or os.path.basename(os.path.abspath(folder)), article, "nerwip")
        else:
            article = []
        for name in sizes.keys() - article:
            by_stem[os.path.splitext(name)[0]].append(name)
        for stem, names in by_stem.items():
            standoff = sorted(name for name in names if _suffix(name) in _BRAT)
            texts = [name for name in names if _suffix(name) == ".txt"][:1]
            if (standoff and self.format in (None, "brat")) or (texts and self.format == "brat"):
                if not texts and os.path.lexists(link := os.path.join(folder, f"{stem}.txt")):
                    raise AnnonormError(f"{link} is a link or no plain file, and is not read.")
                yield entry(prefix + stem, (texts or [f"{stem}.txt"]) + standoff, "brat")
                names = [name for name in names if name not in texts + standoff]
            for name in names:
                if self.format in ("brat", "nerwip"):
                    self.skipped.append(prefix + name)
                else:
                    yield entry(prefix + stem, [name], None)

    def _settle(self, entries: list[Entry]) -> list[Entry]:
        """Give plain text the format of its like. Beside other kinds of file, it is a note."""
        plain = [entry for entry in entries if entry.clues.format == PLAIN]
        if not plain:
            return entries
        formats = {_suffix(e.paths[0]): e.clues.format for e in entries if e.clues.format != PLAIN}
        settled = []
        for entry in entries:
            suffix = _suffix(entry.paths[0])
            if entry.clues.format != PLAIN:
                settled.append(entry)
            elif formats and suffix not in (*formats, ".xml") and "tagged" not in formats.values():
                self.skipped.append(os.path.relpath(entry.paths[0], self.root))
            else:
                like = formats.get(
                    suffix, "xml" if suffix == ".xml" and not entry.size else "tagged"
                )
                settled.append(entry._replace(clues=entry.clues._replace(format=like)))
        return settled
