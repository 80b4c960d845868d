"""PubTator: a title, an abstract and tab-separated annotations for each article."""

import re
from typing import BinaryIO

from normalizer.formats.borders import Borders, Walk, runs_of_lines
from normalizer.formats.format import Format, Reading
from normalizer.formats.head import Head
from normalizer.model.arrays import Ints, ints
from normalizer.model.corpus import Corpus
from normalizer.model.source import Source

_TITLE = re.compile(r"[^\s|]+\|t\|")
_ARTICLE = re.compile(rb"^([^\t|\n]++)\|.*+(?:\n\1[\t|].*+)*+", re.MULTILINE)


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
        """Where the lines turn to another article, so that all blocks of one stay together."""
        return Borders(Walk(_articles))


def _articles(stream: BinaryIO) -> Ints:
    return ints(start for start, _ in runs_of_lines(stream, _ARTICLE))


FORMAT = Pubtator()
