"""WebAnno TSV 3, which INCEpTION exports: tokens with offsets, and layers in columns."""

import re
from functools import partial

from normalizer.formats.borders import Borders, lines_starting
from normalizer.formats.format import Format, Reading
from normalizer.formats.head import Head
from normalizer.model.corpus import Corpus
from normalizer.model.source import Source

_FORMAT_LINE = re.compile(r'"?#FORMAT=WebAnno|#T_(?:SP|RL|CH)=\w+\.')
_LATE_FORMAT_LINE = "\n#FORMAT=WebAnno TSV "
# Version 2 declares its layers on one line, and version 1 starts with its first sentence.
VERSION_2 = re.compile(r"\s*# *\w+(?:\.\w+){2,} *\|.*\s+#id=\d|\s*#id=\d.*\s+#text=.*\s+\d+-\d+\t")
VERSION_1 = re.compile(r"\s*#id=\d.*\s+#text=.*\s+1(?:\t[^\t\n]*){7}")
_HEADLESS = re.compile(r"\s*#Text=.*\s+1-1\t\d+-\d+\t")


class WebAnno(Format):
    """A document in each file. It is only read."""

    name = "webanno"

    def recognises(self, head: Head) -> bool:
        """Whether it starts as any version does, so that an old one is refused by name."""
        if _FORMAT_LINE.match(head.first_line) or _LATE_FORMAT_LINE in head.text:
            return True
        return any(start.match(head.text) for start in (VERSION_1, VERSION_2, _HEADLESS))

    def read(self, source: Source, reading: Reading) -> Corpus:
        """The spans of one layer, labelled by one of its features."""
        # Every command imports this module, and the reader takes 3 ms to import.
        from normalizer.formats.columns.webanno.reader import read_webanno

        return read_webanno(source, reading.settings.column)

    def borders(self, beginning: Source, reading: Reading) -> Borders | None:
        """The headers of files that were joined end to end."""
        return Borders(partial(lines_starting, beginning=b"#FORMAT="))


FORMAT = WebAnno()
