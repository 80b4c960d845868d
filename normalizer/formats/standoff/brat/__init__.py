"""brat and BioNLP standoff: a `.txt` file, followed in the source by its `.ann` or `.a1`/`.a2`."""

import os
from collections.abc import Collection, Iterator, Sequence

from normalizer.formats.format import Capacity, Draft, Format, Group, Reading
from normalizer.formats.standoff.brat.lines import entity_lines
from normalizer.model.corpus import Corpus
from normalizer.model.source import Source

_TEXT_SUFFIX = ".txt"
_SUFFIXES = (_TEXT_SUFFIX, ".ann", ".a1", ".a2")


class Brat(Format):
    """A text file, and the annotation files that share its stem."""

    name = "brat"
    capacity = Capacity(spaces_in_labels=False)
    is_grouped = True
    is_editable = True
    written_suffixes = (".txt", ".ann")
    has_one_document_per_file = True

    def groups(self, names: Collection[str], *, is_chosen: bool) -> Iterator[Group]:
        """Each stem's text, even if it is missing, then its annotation files.

        A text without annotation is a document only if the user chose this format.
        """
        texts: dict[str, str] = {}
        annotations: dict[str, list[str]] = {}
        for name in names:
            if not name.lower().endswith(_SUFFIXES):
                continue
            stem, suffix = os.path.splitext(name)
            if suffix.lower() == _TEXT_SUFFIX:
                texts.setdefault(stem, name)
                if is_chosen:
                    annotations.setdefault(stem, [])
            elif suffix:
                annotations.setdefault(stem, []).append(name)
        for stem, files in annotations.items():
            text = texts.get(stem, stem + _TEXT_SUFFIX)
            yield Group(stem, [text, *sorted(files)])

    def companions(self, name: str) -> list[str]:
        """The same stem with each of brat's suffixes, in lower and in upper case."""
        stem, own_suffix = os.path.splitext(name)
        if own_suffix.lower() not in _SUFFIXES:
            return []
        return [stem + spelt for suffix in _SUFFIXES for spelt in (suffix, suffix.upper())]

    def read(self, source: Source, reading: Reading) -> Corpus:
        """A document for each text file, with the entities of the files that follow it."""
        # Every command imports this module, and the reader takes 3 ms to import.
        from normalizer.formats.standoff.brat.reader import read_brat

        return read_brat(source, reading.settings.offsets)

    def write(self, name: str, drafts: Sequence[Draft]) -> Sequence[str]:
        """The text and the annotation file of exactly one document."""
        (draft,) = drafts
        document = draft.document
        spans = ((span.start, span.label, document.mention(span)) for span in document.spans)
        return [document.text, entity_lines(spans)]


FORMAT = Brat()
