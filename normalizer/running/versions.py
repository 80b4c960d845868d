"""Another version of an input, which a later stage reads in its place. No file changes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from normalizer.formats.inputs import Entry, Input
from normalizer.model.corpus import Corpus
from normalizer.running.fragments import unframed
from normalizer.storage.resources import InMemory, Resource, Stored

Keeper = Callable[[Iterable[bytes]], Stored]
Versions = dict[int, list[Entry]]  # by input


def in_memory(chunks: Iterable[bytes]) -> Stored:
    """The keeper for a job that has no folder of drafts."""
    return InMemory(b"".join(chunks))


def new_version(
    entries: Sequence[Entry], corpus: Corpus, changed: Mapping[int, bytes], keep: Keeper = in_memory
) -> list[Entry]:
    """Entries with the `changed` content of their files or, in memory, with another corpus."""
    if entries[0].corpus is not None:
        return [entries[0]._replace(corpus=corpus)]
    indices = count()

    def version_of(file: Resource) -> Resource:
        content = changed.get(next(indices))
        if file.part:
            content = unframed(file, file.read() if content is None else content)
        return file if content is None else file._replace(size=len(content), stored=keep([content]))

    return [entry._replace(files=tuple(map(version_of, entry.files))) for entry in entries]


def with_versions(
    inputs: Sequence[Input], versions: Versions, keep: Keeper = in_memory
) -> list[Input]:
    """The inputs with their new entries, in the order of the old ones."""
    changed = []
    for number, given in enumerate(inputs):
        by_paths = defaultdict(list)
        for entry in versions[number]:
            by_paths[_paths_of(entry)].append(entry)
        entries = [_joined(by_paths[_paths_of(own)], keep) for own in given.entries]
        changed.append(replace(given, entries=entries))
    return changed


def _joined(pieces: Sequence[Entry], keep: Keeper) -> Entry:
    """One entry of a file's pieces."""
    first = pieces[0]
    if first.part is None:
        return first
    files = [piece.files[0] for piece in pieces]
    stored = keep(file.read() for file in files)
    size = sum(file.size for file in files)
    return first._replace(files=(files[0]._replace(size=size, stored=stored, part=None),))


def _paths_of(entry: Entry) -> tuple[str, ...]:
    return tuple(file.path for file in entry.files)
