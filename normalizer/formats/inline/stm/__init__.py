"""NIST's STM transcripts, with ESTER's `[pers.hum Jean Durand ]` entities."""

import re

from normalizer.formats.borders import Borders
from normalizer.formats.format import Format, Reading
from normalizer.formats.head import Head
from normalizer.model.corpus import Corpus
from normalizer.model.source import Source

_TIME = r"[ \t]+\d+(?:\.\d*)?"
_FIRST_LINE = re.compile(rf"\S+[ \t]+\w{{1,2}}[ \t]+\S+{_TIME}{_TIME}[ \t]+<[^>]*>")


class StmFormat(Format):
    """A line for each segment of speech. Each channel of a show is a document."""

    name = "stm"
    own_suffixes = (".stm",)
    is_editable = True

    def recognises(self, head: Head) -> bool:
        """Whether the first line has a show, a channel, a speaker, two times and `<labels>`."""
        return _FIRST_LINE.match(head.first_line) is not None

    def read(self, source: Source, reading: Reading) -> Corpus:
        """The channels of some files, without the segments that are not scored."""
        # Every command imports this module, and the reader takes 12 ms to import.
        from normalizer.formats.inline.stm.reader import read_stm

        return read_stm(source, reading)

    def borders(self, beginning: Source, reading: Reading) -> Borders | None:
        """The shows."""
        from normalizer.formats.speech import show_borders

        return show_borders()


FORMAT = StmFormat()
