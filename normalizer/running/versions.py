"""Another version of an input, which a later stage reads in its place. No file changes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from normalizer.formats.inputs import Entry, Input
from normalizer.model.corpus import Corpus
from normalizer.storage.resources import InMemory, Resource, Stored

Keeper = Callable[[bytes], Stored]
Versions = dict[int, list[Entry]]  # by input


def new_version(
    entries: Sequence[Entry], corpus: Corpus, changed: Mapping[int, bytes], keep: Keeper = InMemory
) -> list[Entry]:
    """Entries with the `changed` content of their files or, in memory, with another corpus."""
    if entries[0].corpus is not None:
        return [entries[0]._replace(corpus=corpus)]
    indices = count()

    def version_of(file: Resource) -> Resource:
        content = changed.get(next(indices))
        return file if content is None else file._replace(size=len(content), stored=keep(content))

    return [entry._replace(files=tuple(map(version_of, entry.files))) for entry in entries]


def with_versions(inputs: Sequence[Input], versions: Versions) -> list[Input]:
    """The inputs with their new entries, in the order of the old ones."""
    changed = []
    for number, given in enumerate(inputs):
        by_paths = {_paths_of(entry): entry for entry in versions[number]}
        changed.append(replace(given, entries=[by_paths[_paths_of(own)] for own in given.entries]))
    return changed


def _paths_of(entry: Entry) -> tuple[str, ...]:
    return tuple(file.path for file in entry.files)
