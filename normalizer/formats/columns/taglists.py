"""Sequences of tags in memory, as seqeval takes them and as a model predicts them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from normalizer.formats.columns.tagarrays import CodedTags, coded
from normalizer.formats.columns.tagging import Tagging
from normalizer.formats.columns.tags import BARE, SCHEMES, split_tag
from normalizer.model.arrays import Ints, changes
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.model.origin import Origin
from normalizer.model.source import File, Source
from normalizer.model.spans import Spans

_LENIENT_SCHEMES = ("IO", "IOB1")  # in which any sequence is legal


def decode_tags(sequences: Iterable[Sequence[str]], bounds: Ints, files: Ints) -> Tagging:
    """The entities of some sequences laid end to end.

    `bounds` has the first row of each and the number of rows; `files`, each file's first row.
    """
    codes, tags = coded(sequences, bounds[-1])
    for tag in tags:
        if not isinstance(tag, str):
            raise AnnonormError(f"Tags must be strings such as 'B-PER', not {tag!r}.")
    return _tagging(CodedTags("", codes, tags, bounds), files)


def _tagging(given: CodedTags, files: Ints) -> Tagging:
    is_marked = np.array([tag != "O" for tag in given.tags], bool)
    rows = np.flatnonzero(is_marked[given.codes])
    breaks = given.bounds[changes(given.bounds)]
    return Tagging(rows, given.codes[rows].astype(np.intp), given.tags, breaks=breaks, files=files)


class TagLists(NamedTuple):
    """One side's named tags, and the entities that they mark."""

    given: CodedTags
    tagging: Tagging

    @classmethod
    def of(cls, given: CodedTags) -> "TagLists":
        """Find the entities. What is no tag is an error."""
        tagging = _tagging(given, files=np.zeros(1, np.int64))
        if len(tagging.bad_rows):
            raise given.refusal(tagging.bad_rows[0], "is not a tag")
        return cls(given, tagging)

    def count_illegal(self, reference: "TagLists") -> int:
        """How many entities start or end with a tag that their scheme forbids there.

        A model that never says B- shows no scheme of its own, and is held to the reference's.
        """
        (name,) = self.tagging.schemes
        if name in _LENIENT_SCHEMES and len(reference.tagging.first):
            (name,) = reference.tagging.schemes
        if name in _LENIENT_SCHEMES:
            return 0
        scheme = SCHEMES[name]
        prefixes = np.array([split_tag(tag).prefix for tag in self.given.tags], str)
        first = prefixes[self.given.codes[self.tagging.first]]
        last = prefixes[self.given.codes[self.tagging.last]]
        is_legal = np.where(
            self.tagging.first == self.tagging.last,
            first == scheme.lone,
            (first == scheme.first) & (last == scheme.last),
        )
        return int(np.count_nonzero(~is_legal & (first != BARE)))

    def corpus(self) -> Corpus:
        """One document with a character for each token, and a sentence for each list."""
        tagging = self.tagging
        only_start = np.zeros(1, np.int64)
        text = b"x" * len(self.given.codes)
        source = Source.of([File(self.given.name, "tags")], [text])
        return Corpus(
            text=text,
            bounds=np.array([0, len(text)]),
            ids=[None],
            anchors=only_start,
            spans=Spans(
                start=tagging.first,
                end=tagging.last + 1,
                label=tagging.label,
                document=np.zeros(len(tagging.first), np.int64),
                labels=tagging.labels,
            ),
            origin=Origin(source=source, pieces=(only_start, only_start)),
            breaks=self.given.bounds[:-1],
            unit="sentence",
        )
