"""Nerwip: a folder for each article, with `raw.txt`, `entities.xml` and `properties.xml`."""

from collections.abc import Collection, Iterator

from normalizer.formats.format import Format, Group, Reading
from normalizer.model.corpus import Corpus
from normalizer.model.source import Source

_NEEDED_FILES = ("raw.txt", "entities.xml")
_FILES = (*_NEEDED_FILES, "properties.xml")


class Nerwip(Format):
    """An article's folder: its text, its entities and perhaps its properties."""

    name = "nerwip"
    is_grouped = True
    owns_folders = True  # with other copies of the text, and a folder for each tagger's output

    def groups(self, names: Collection[str], *, is_chosen: bool) -> Iterator[Group]:
        """The folder's article, if it has both a text and entities."""
        spelling = {name.lower(): name for name in names if name.lower() in _FILES}
        if all(name in spelling for name in _NEEDED_FILES):
            yield Group(None, [spelling[name] for name in _FILES if name in spelling])

    def companions(self, name: str) -> list[str]:
        """All the files of an article, given one of them."""
        return list(_FILES) if name.lower() in _FILES else []

    def read(self, source: Source, reading: Reading) -> Corpus:
        """A document for each article, with its properties as metadata."""
        # Every command imports this module, and the reader's lxml takes 14 ms to import.
        from normalizer.formats.standoff.nerwip.reader import read_nerwip

        return read_nerwip(source, reading.settings.offsets)


FORMAT = Nerwip()
