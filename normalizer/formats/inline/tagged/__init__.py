"""Tagged text: inline tags without a root element, where '&' and a lone '<' are plain text."""

import os
from collections.abc import Sequence

from normalizer.formats.borders import Borders
from normalizer.formats.format import Capacity, Draft, Format, Reading
from normalizer.formats.head import Head
from normalizer.model.corpus import Corpus
from normalizer.model.source import Source


class TaggedFormat(Format):
    """Text with SGML-like tags around its entities."""

    name = "tagged"
    capacity = Capacity(crossing_spans=False, only_inline_annotation=True)
    is_editable = True
    written_suffixes = (".txt",)

    def recognises(self, head: Head) -> bool:
        """Whether an end tag stands in the head."""
        return head.has_end_tag

    def read(self, source: Source, reading: Reading) -> Corpus:
        """The documents of some files, with the elements that the task takes for entities."""
        # Every command imports this module, and the reader takes 12 ms to import.
        from normalizer.formats.inline.tagged.reader import read_tagged

        return read_tagged(source, reading)

    def borders(self, beginning: Source, reading: Reading) -> Borders | None:
        """The start tags of the documents."""
        from normalizer.formats.inline.borders import tagged_borders
        from normalizer.formats.inline.vocabulary import Vocabulary

        return tagged_borders(beginning, Vocabulary(reading.task, is_xml=False).is_document)

    def write(self, name: str, drafts: Sequence[Draft]) -> Sequence[str]:
        """One file of `doc` elements. A lone document needs none if the file's name says its id."""
        from normalizer.formats.inline.writing import as_element, with_tags  # 6 ms, likewise

        if len(drafts) == 1 and drafts[0].id in (None, os.path.basename(name)):
            return [with_tags(drafts[0].document, quote=str)]
        return ["".join(as_element("doc", draft, quote=str) for draft in drafts)]


FORMAT = TaggedFormat()
