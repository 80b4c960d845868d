"""PubTator: a title, an abstract and tab-separated annotations for each article."""

import re

from normalizer.formats.borders import REACH, Borders, occurrences
from normalizer.formats.format import Format, Reading
from normalizer.formats.head import Head
from normalizer.model.arrays import Ints, ints
from normalizer.model.corpus import Corpus
from normalizer.model.source import Source

_TITLE = re.compile(r"[^\s|]+\|t\|")


class Pubtator(Format):
    """Articles end to end, each with its passages and then its annotations."""

    name = "pubtator"
    is_editable = True

    def recognises(self, head: Head) -> bool:
        """Whether it starts with an article's title."""
        return _TITLE.match(head.first_line) is not None

    def read(self, source: Source, reading: Reading) -> Corpus:
        """A document for each article, with a paragraph for each passage."""
        # Every command imports this module, and the reader takes 3 ms to import.
        from normalizer.formats.standoff.pubtator.reader import read_pubtator

        return read_pubtator(source)

    def borders(self, beginning: Source, reading: Reading) -> Borders | None:
        """The titles."""
        return Borders(_titles)


def _titles(data: bytes) -> Ints | None:
    """None if an article goes on in a second block, which may or may not be a new document."""
    starts = []
    for mark in occurrences(data, b"|t|").tolist():
        start = data.rfind(b"\n", 0, mark) + 1
        article = data[start:mark]
        if not start or b"\t" in article or b"|" in article:
            continue
        previous_end = len(data[max(start - REACH, 0) : start].rstrip()) + max(start - REACH, 0)
        previous_start = data.rfind(b"\n", 0, previous_end) + 1
        if data.startswith((article + b"|", article + b"\t"), previous_start, previous_end):
            return None
        starts.append(start)
    return ints(starts)


FORMAT = Pubtator()
