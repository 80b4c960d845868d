"""Where the files that a job writes go, and staging them there."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from normalizer.formats.format import Format, Reading
from normalizer.formats.inputs import Entry, Input
from normalizer.formats.opening import companions_of
from normalizer.model.errors import AnnonormError
from normalizer.model.parts import Frame, WholeFileNeeded
from normalizer.model.source import Source
from normalizer.running.bystanders import refuse_bystanders
from normalizer.running.fragments import unframed
from normalizer.settings import Settings
from normalizer.storage.packing import split_compression
from normalizer.storage.resources import Resource
from normalizer.storage.staging import Fragment, Stage, Staged
from normalizer.storage.targets import (
    refuse_overwriting,
    refuse_writing_inside,
    require_plain_output,
)
from normalizer.storage.transaction import Transaction, transaction


class Destination(NamedTuple):
    """Where the files that are made from one input go."""

    stage: Stage
    folder: str | None  # None to change them in place
    file: str | None = None  # what the user named, if the input is one file or one document

    def stage_copies(
        self,
        entries: Sequence[Entry],
        source: Source,
        changed: Mapping[int, bytes],
        reading: Reading,
    ) -> list[Staged]:
        """Stage a source's files in their own format: the changed ones, and copies of the rest."""
        if entries[0].part:
            content = changed[0] if changed else source.stored_content(0)
            return [self._stage_copy_of_piece(entries[0], content, reading, bool(changed))]
        if self.folder is None:
            files = [file for entry in entries for file in entry.files]
            return [
                self.stage.put_in_place(files[index], changed[index]) for index in sorted(changed)
            ]
        staged = []
        first = 0
        for entry in entries:
            suffixes = [file.suffix for file in entry.files]
            targets = self._targets(suffixes, map(_mirrored, entry.files))
            originals = {}
            contents = {}
            for index, (file, target) in enumerate(zip(entry.files, targets, strict=True), first):
                if not file.is_missing:
                    originals[target] = file.path
                    is_changed = index in changed
                    contents[target] = (
                        changed[index] if is_changed else source.stored_content(index)
                    )
            drafts = self.stage_document(contents, entry.format, reading)
            staged += [draft._replace(made_from=originals[draft.target]) for draft in drafts]
            first += len(entry.files)
        return staged

    def _stage_copy_of_piece(
        self, entry: Entry, content: bytes, reading: Reading, is_changed: bool
    ) -> Staged:
        (piece,) = entry.files
        assert piece.part is not None
        if self.folder is not None:
            (target,) = self._targets([piece.suffix], [_mirrored(piece)])
            staged = self.stage_piece(piece, target, content, entry.format, reading)
            return staged._replace(made_from=piece.path)
        fragment = Fragment(piece.part.is_first, is_changed)
        staged = self.stage.put_fragment(piece.path, unframed(piece, content), fragment)
        original = piece.part.whole.size, piece.modified
        return staged._replace(original=original, made_from=piece.path)

    def stage_piece(
        self,
        piece: Resource,
        target: str,
        content: bytes,
        format: Format,
        reading: Reading,
        frame: Frame | None = None,
    ) -> Staged:
        """Stage a piece's share of a file, given its content as a small file in some `frame`."""
        assert piece.part is not None
        if piece.part.is_first:
            try:
                refuse_bystanders({target: content}, self.file, format, reading)
            except AnnonormError:  # the whole content may show that it is an earlier output
                raise WholeFileNeeded(piece.path) from None
        share = unframed(piece, content, frame)
        return self.stage.put_fragment(target, share, Fragment(piece.part.is_first))

    def new_targets(self, name: str, format: Format, *, is_only: bool) -> list[str]:
        """The paths of a format's new files. `is_only`: they hold all that the input does."""
        suffixes = format.written_suffixes
        destination = self if is_only else self._replace(file=None)
        return destination._targets(suffixes, [name + suffix for suffix in suffixes])

    def stage_document(
        self, contents: Mapping[str, bytes], format: Format, reading: Reading
    ) -> list[Staged]:
        """Stage one file, or the files of one document, given the content for each path."""
        refuse_bystanders(contents, self.file, format, reading)
        return [self.stage.put(target, content) for target, content in contents.items()]

    def _targets(self, suffixes: Sequence[str], names: Iterable[str]) -> list[str]:
        """Several files take the output's name if it has one of their suffixes."""
        if self.file and len(suffixes) == 1:
            return [self.file]
        if self.file:
            plain_path, compression = split_compression(self.file)
            stem, named_suffix = os.path.splitext(plain_path)
            if named_suffix.lower() in suffixes:
                spelt = [named_suffix if own == named_suffix.lower() else own for own in suffixes]
                return [stem + suffix + compression for suffix in spelt]
        assert self.folder is not None
        return [os.path.join(self.folder, name) for name in names]


def _mirrored(file: Resource) -> str:
    return file.name + file.compression


def destinations_of(inputs: Sequence[Input], output: str | None, stage: Stage) -> list[Destination]:
    """One for each input: below an output or, without one, in place.

    The output is a file for one file, unless it is plainly a folder. Several folders keep their
    names.
    """
    if output is None:
        return [Destination(stage, None) for _ in inputs]
    if len(inputs) > 1:
        folders = [os.path.join(output, own.name) if own.is_folder else output for own in inputs]
        return [Destination(stage, folder) for folder in folders]
    is_folder = inputs[0].is_folder or os.path.isdir(output) or output.endswith(("/", os.sep))
    return [Destination(stage, output, None if is_folder else output)]


def require_editable(inputs: Sequence[Input], advice: str) -> None:
    """Refuse inputs whose own files cannot be given other spans."""
    for given in inputs:
        for entry in given.entries:
            if entry.corpus is not None:
                raise AnnonormError(
                    "Documents in memory have no files to write; use convert for that."
                )
            if not entry.format.is_editable and not entry.format.is_foreign:
                raise AnnonormError(f"{entry.format.name} files are only read. {advice}")


def require_plain_files(inputs: Sequence[Input]) -> None:
    """Refuse to change in place what is not a plain file on disk."""
    for given in inputs:
        for file in given.files():
            if file.stored is not None and not file.is_missing:
                raise AnnonormError(
                    f"{file.path} comes from an archive, a compressed file or a stream, so it "
                    "cannot be changed in place. Write a copy with -o OUT, or unpack it first."
                )


def check_output(output: str, read: Iterable[object], settings: Settings) -> None:
    """Refuse, before any work, an output that would replace or join what the job reads.

    `read` are the job's arguments, of which only paths count.
    """
    require_plain_output(output)
    paths = [os.fspath(own) for own in read if isinstance(own, str | os.PathLike)]
    paths += settings.input_paths()
    refuse_writing_inside(output, filter(os.path.isdir, paths))
    refuse_overwriting([output], _with_companions(paths))


def _with_companions(paths: Sequence[str]) -> Iterator[str]:
    for path in paths:
        folder, name = os.path.split(path)
        yield path
        yield from (os.path.join(folder, companion) for companion in companions_of(name))


@contextmanager
def writing(near: str, inputs: Sequence[Input], settings: Settings) -> Iterator[Transaction]:
    """A job's transaction, which replaces nothing that the job reads, except in place."""
    paths = settings.input_paths()
    for given in inputs:
        paths += filter(None, [given.path])
        paths += [file.path for file in given.files() if file.path != given.path]
    with transaction(near, paths) as opened:
        yield opened
