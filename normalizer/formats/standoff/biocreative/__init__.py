"""BioCreative II's gene mentions: sentences in `test.in`, and their mentions in `GENE.eval`."""

import os
from collections.abc import Collection, Iterator
from itertools import islice

from normalizer.formats.format import Capacity, Format, Group, Reading
from normalizer.formats.head import Head
from normalizer.formats.standoff.biocreative.lines import (
    ID_BEFORE_TEXT,
    MENTION,
    MENTIONS_SUFFIX,
    SENTENCES_SUFFIX,
)
from normalizer.model.corpus import Corpus
from normalizer.model.source import Source

_GOLD = "GENE.eval"
_SPLITS = ("train.in", "devel.in", "dev.in", "test.in")
_LINES_JUDGED = 16


class Biocreative(Format):
    """Sentences with a list of their mentions. A run is such a list alone."""

    name = "biocreative"
    capacity = Capacity(empty_spans=False)
    is_grouped = True
    has_lone_files = True
    owns_folders = True  # with the accepted alternatives, and perhaps runs
    is_editable = True
    borrows_text = True

    def recognises(self, head: Head) -> bool:
        """Whether it lists mentions or, in an `.in` file, sentences with an id each."""
        lines = list(islice(head.lines(), _LINES_JUDGED)) if _may_be_own(head) else []
        mentions = sum(1 for line in lines if MENTION.fullmatch(line))
        if head.suffix == MENTIONS_SUFFIX:
            return mentions > 0 or not lines
        if 2 * mentions > len(lines):
            return True
        ids = {found[0] for line in lines if (found := ID_BEFORE_TEXT.match(line))}
        return head.suffix == SENTENCES_SUFFIX and 2 * len(ids) > len(lines)

    def groups(self, names: Collection[str], *, is_chosen: bool) -> Iterator[Group]:
        """The sentences with `GENE.eval`. Without that, with their namesake or the only list."""
        texts = sorted(name for name in names if name.lower().endswith(SENTENCES_SUFFIX))
        if not texts:
            return
        lists = sorted(name for name in names if name.lower().endswith(MENTIONS_SUFFIX))
        splits = [name for name in texts if name.lower() in _SPLITS] or texts
        if gold := next((name for name in lists if name.lower() == _GOLD.lower()), None):
            yield Group(_stem(splits[0]), [*splits, gold])
            return
        for name in lists:
            if namesakes := [text for text in texts if _stem(text) == _stem(name)]:
                yield Group(_stem(name), [*namesakes, name])
            elif len(lists) == 1:
                yield Group(_stem(name), [*splits, name])

    def companions(self, name: str) -> list[str]:
        """The sentences for a list of mentions, and the reference's list for sentences."""
        if name.lower().endswith(MENTIONS_SUFFIX):
            return [_stem(name) + SENTENCES_SUFFIX, *_SPLITS]
        if name.lower().endswith(SENTENCES_SUFFIX):
            return [_GOLD, _stem(name) + MENTIONS_SUFFIX]
        return []

    def read(self, source: Source, reading: Reading) -> Corpus:
        """A document for each sentence, which a run takes from its reference."""
        # Every command imports this module, and the reader takes 3 ms to import.
        from normalizer.formats.standoff.biocreative.reader import read_biocreative

        return read_biocreative(source, reading.reference)


def _may_be_own(head: Head) -> bool:
    """A quick look, as every file of a large folder is asked."""
    return head.suffix in (SENTENCES_SUFFIX, MENTIONS_SUFFIX) or "|" in head.text


def _stem(name: str) -> str:
    return os.path.splitext(name)[0]


FORMAT = Biocreative()
