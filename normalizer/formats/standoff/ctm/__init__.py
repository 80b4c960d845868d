"""NIST's CTM, one timed word a line, with ESTER's `word--type--number` entities."""

import re

from normalizer.formats.borders import Borders
from normalizer.formats.format import Format, Reading
from normalizer.formats.head import Head
from normalizer.model.corpus import Corpus
from normalizer.model.source import Source

_NUMBER = r"[ \t]+\d+(?:\.\d*)?"
_FIRST_LINE = re.compile(rf"\S+[ \t]+\w{{1,2}}[ \t]+\d+\.\d+{_NUMBER}[ \t]+\S+(?:{_NUMBER})?\s*$")


class Ctm(Format):
    """A speech recogniser's output."""

    name = "ctm"
    own_suffixes = (".ctm",)

    def recognises(self, head: Head) -> bool:
        """Whether it starts with a show, a channel, two times, a word and perhaps a confidence."""
        return _FIRST_LINE.match(head.first_line) is not None

    def read(self, source: Source, reading: Reading) -> Corpus:
        """A document for each channel of a show."""
        # Every command imports this module, and the reader takes 2 ms to import.
        from normalizer.formats.standoff.ctm.reader import read_ctm

        return read_ctm(source, reading)

    def borders(self, beginning: Source, reading: Reading) -> Borders | None:
        """The shows."""
        from normalizer.formats.speech import show_borders

        return show_borders()


FORMAT = Ctm()
