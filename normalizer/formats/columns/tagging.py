"""Tag sequences in the IO, IOB1, BIO, BIOES and BILOU schemes, read as conlleval reads them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from normalizer.formats.columns.tags import BAD, BARE, SCHEMES, UNTYPED, split_tag
from normalizer.model.arrays import Bools, Bytes, Ints, among, ints, mask, piece_of, ranges
from normalizer.model.spans import DROPPED, encode_labels

# Sets of prefixes.
_ANY_PREFIX = "BIESLU"
_BEGINNING = "BSU"
_ENDING = "ESLU"
_CONTINUING = "IEL" + BARE
_UNFINISHED = "BI"


class Entities(NamedTuple):
    """Entity `i` covers rows `first[i]` to `last[i]`. `label` indexes `labels`, or is DROPPED."""

    first: Ints
    last: Ints
    label: Ints
    labels: Sequence[str]


class TagFault(NamedTuple):
    """What is wrong with the tag of a row."""

    code: str
    row: int
    message: str


class Tagging:
    """The entities in a column of tags. Entity `i` covers rows `first[i]` to `last[i]`.

    `codes` gives the tags of `rows`, which need not list the rows tagged O. Entities end at
    `breaks`. Each file, from its first row in `files`, has a scheme of its own.
    """

    def __init__(
        self, rows: Ints, codes: Ints, tags: Sequence[str], *, breaks: Ints, files: Ints
    ) -> None:
        self._breaks = breaks
        self._files = files
        parts = [split_tag(tag) for tag in tags]
        prefix = np.array([ord(tag.prefix) for tag in parts], np.uint8)[codes]
        file = _file_of_each(rows, files)

        # A bare label is a tag only in a file where no tag has a prefix.
        self._has_prefixes = self._files_among(file[_is_among(prefix, _ANY_PREFIX)])
        is_bad = _is_among(prefix, BAD) | (_is_among(prefix, BARE) & self._has_prefixes[file])
        self.bad_rows = rows[is_bad]
        is_inside = ~is_bad & ~_is_among(prefix, "O")
        if not is_inside.all():
            rows = rows[is_inside]
            codes = codes[is_inside]
            prefix = prefix[is_inside]
            file = file[is_inside]

        folded_label = _folded_codes(tag.label for tag in parts)[codes]
        follows = _rows_following_their_like(rows, folded_label, breaks)
        heads, tails = _entity_edges(prefix, follows)
        tag_label, self.labels = encode_labels(tag.label for tag in parts)

        # All of these have a value for each entity.
        self.first = rows[heads]
        self.last = rows[tails]
        self.label = tag_label[codes[heads]]
        self._first_prefix = prefix[heads]
        self._last_prefix = prefix[tails]
        self._file = file[heads]
        self._follows_its_like = follows[heads]

    def _files_among(self, files: Ints) -> Bools:
        return mask(len(self._files), files)

    def _files_with(self, entities: Bools) -> Bools:
        return self._files_among(self._file[entities])

    @cached_property
    def schemes(self) -> list[str]:
        """Each file's scheme: the first for which its entities give evidence, or else IO."""
        is_begun = _is_among(self._first_prefix, "B")
        has_entities = self._files_among(self._file)
        evidence = {
            "BILOU": self._files_with(_is_among(self._last_prefix, "LU")),
            "BIOES": self._files_with(_is_among(self._last_prefix, "ES")),
            "BIO": self._files_with(is_begun & ~self._follows_its_like) | ~has_entities,
            "IOB1": self._files_with(is_begun),
        }
        schemes: list[str] = np.select(list(evidence.values()), list(evidence), "IO").tolist()
        return schemes

    @property
    def merges_neighbours(self) -> bool:
        """Whether some file's scheme cannot keep adjacent entities with one label apart."""
        return "IO" in self.schemes

    def _in_scheme(self, *schemes: str) -> Bools:
        """Which entities are in a file with one of some schemes."""
        file_matches = np.array([scheme in schemes for scheme in self.schemes], bool)
        matches: Bools = file_matches[self._file]
        return matches

    def faults(self) -> Iterator[TagFault]:
        """Cells that are no tags, sequences that their scheme forbids, and files without B-."""
        for row in self.bad_rows.tolist():
            yield TagFault("bad-tag", row, "This is not a tag.")
        yield from self._illegal_sequences()
        yield from self._files_without_begin_tags()

    def _illegal_sequences(self) -> Iterator[TagFault]:
        marks_ends = self._in_scheme("BIOES", "BILOU")
        marks_starts = marks_ends | self._in_scheme("BIO")
        lacks_start = _is_among(self._first_prefix, _CONTINUING)
        lacks_end = _is_among(self._last_prefix, _UNFINISHED)
        for entity in np.flatnonzero(marks_starts & lacks_start).tolist():
            prefix = chr(self._first_prefix[entity])
            label = self.labels[self.label[entity]]
            message = f"{prefix}-{label} continues no entity; it is read as the start of one."
            yield TagFault("tag-sequence", int(self.first[entity]), message)
        for row in self.last[marks_ends & lacks_end & ~lacks_start].tolist():
            yield TagFault("tag-sequence", row, "The entity ends without its end tag.")

    def _files_without_begin_tags(self) -> Iterator[TagFault]:
        """One fault for each such file, at its first entity that starts with I-."""
        is_unbegun = _is_among(self._first_prefix, "I") & self._in_scheme("IO", "IOB1")
        rows = self.first[is_unbegun]
        files = self._file[is_unbegun]
        counts = np.bincount(files)
        for file in np.flatnonzero(counts).tolist():
            row = rows[np.searchsorted(files, file)]
            message = f"Entities that start with I-: {counts[file]}. Read as {self.schemes[file]}."
            yield TagFault("no-begin-tags", int(row), message)

    def retag(self, entities: Entities, changed: Ints) -> dict[int, str]:
        """The tags, by row, that turn these entities into a new version of them."""
        follows = self._following_their_like(entities)
        # An entity that gains or loses a neighbour may need another first tag too.
        neighbours = np.flatnonzero(follows != self._follows_its_like)
        touched = np.union1d(changed, neighbours)
        return self._erased(changed) | self._written(entities, follows, touched)

    def replace(self, entities: Entities) -> dict[int, str]:
        """The tags, by row, that put wholly other entities in place of these."""
        follows = self._following_their_like(entities)
        written = self._written(entities, follows, np.arange(len(entities.first)))
        return self._erased(np.arange(len(self.first))) | written

    def add(self, added: Entities) -> dict[int, str]:
        """The tags, by row, that put more entities among these."""
        label, labels = encode_labels([*self.labels, *added.labels])
        own_codes, added_codes = np.split(label, [len(self.labels)])
        first = np.append(self.first, added.first)
        order = np.argsort(first, kind="stable")
        entities = Entities(
            first=first[order],
            last=np.append(self.last, added.last)[order],
            label=np.append(own_codes[self.label], added_codes[added.label])[order],
            labels=labels,
        )
        follows = self._following_their_like(entities)
        followed = np.append(self._follows_its_like, np.zeros(len(added.first), bool))[order]
        is_touched = (order >= len(self.first)) | (follows != followed)
        return self._written(entities, follows, np.flatnonzero(is_touched))

    def _erased(self, chosen: Ints) -> dict[int, str]:
        first = self.first[chosen]
        token_counts = self.last[chosen] - first + 1
        return dict.fromkeys(ranges(first, token_counts).tolist(), "O")

    def _following_their_like(self, entities: Entities) -> Bools:
        """Which entities directly follow one with the same label, in the same sentence."""
        alive = np.flatnonzero(entities.label != DROPPED)
        label = _folded_codes(entities.labels)[entities.label[alive]]
        is_adjacent = entities.first[alive[1:]] == entities.last[alive[:-1]] + 1
        follows = np.zeros(len(entities.first), bool)
        follows[alive[1:]] = is_adjacent & (label[1:] == label[:-1])
        return follows & ~among(entities.first, self._breaks)

    def _written(self, entities: Entities, follows: Bools, chosen: Ints) -> dict[int, str]:
        """The tags, by row, of the chosen entities, each in its file's scheme."""
        chosen = chosen[entities.label[chosen] != DROPPED]
        has_bare_labels = (self._files_among(self._file) & ~self._has_prefixes).tolist()
        schemes = [SCHEMES[name] for name in self.schemes]
        chosen_entities = zip(
            entities.first[chosen].tolist(),
            entities.last[chosen].tolist(),
            entities.label[chosen].tolist(),
            follows[chosen].tolist(),
            piece_of(self._files, entities.first[chosen]).tolist(),
            strict=True,
        )
        tags = {}
        for first, last, code, follows_its_like, file in chosen_entities:
            label = entities.labels[code]
            prefixes = schemes[file].prefixes(last - first + 1, follows_its_like)
            for row, prefix in enumerate(prefixes, first):
                if has_bare_labels[file]:
                    tags[row] = label
                elif label == UNTYPED:
                    tags[row] = prefix
                else:
                    tags[row] = f"{prefix}-{label}"
        return tags


def _file_of_each(rows: Ints, files: Ints) -> Ints:
    """The file of each of some sorted rows, given each file's first row."""
    row_counts = np.diff(np.searchsorted(rows, files), append=len(rows))
    return np.repeat(np.arange(len(files), dtype=np.int32), row_counts)


def _folded_codes(labels: Iterable[str]) -> Ints:
    """A code for each label, the same for those that differ only in letter case."""
    codes, _ = encode_labels(label.casefold() for label in labels)
    return codes


def _rows_following_their_like(rows: Ints, label: Ints, breaks: Ints) -> Bools:
    """Which of some sorted rows directly follow one with the same label, with no break between."""
    follows = np.zeros(len(rows), bool)
    if len(rows):
        follows[1:] = (np.diff(rows) == 1) & (label[1:] == label[:-1])
        first_after_break = np.searchsorted(rows, breaks[breaks <= rows[-1]])
        follows[first_after_break] = False
    return follows


def _entity_edges(prefix: Bytes, follows: Bools) -> tuple[Ints, Ints]:
    """Among the rows inside entities, the index of each entity's first and of its last."""
    begins = ~follows | _is_among(prefix, _BEGINNING)
    begins[1:] |= _is_among(prefix[:-1], _ENDING)
    bounds = np.append(np.flatnonzero(begins), len(prefix))
    return bounds[:-1], bounds[1:] - 1


def _is_among(prefixes: Bytes, letters: str) -> Bools:
    """Which prefixes are one of some letters."""
    table = mask(256, ints(letters.encode()))
    return table[prefixes]
