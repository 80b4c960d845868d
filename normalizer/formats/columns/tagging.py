"""Tag sequences in the IO, IOB1, BIO, BIOES and BILOU schemes, read as conlleval reads them."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from normalizer.model.arrays import Bools, Bytes, Ints, among, ints, mask, piece_of, ranges
from normalizer.model.spans import DROPPED, encode_labels

OUTSIDE = ("O", "o", "_", "-")
_PREFIXED = re.compile(r"([BIESLUM])(?:-(.+))?", re.IGNORECASE | re.DOTALL)
_MISSPELT = re.compile(r"(?i:[BIESLUMO][-_].*|.*-[BIESLU])|[\d\W]*")
_BARE, _BAD = "?", "!"  # a label without a prefix; no tag at all
UNTYPED = "entity"
# The prefix of a lone token, and of the first, an inner and the last token of a longer entity.
_PREFIXES = {"BIO": "BBII", "BIOES": "SBIE", "BILOU": "UBIL", "IOB1": "IIII", "IO": "IIII"}


@lru_cache(maxsize=4096)
def is_tag(cell: str) -> bool:
    return cell == "O" or bool(_PREFIXED.fullmatch(cell))


def _split(tag: str) -> tuple[str, str]:
    if tag in OUTSIDE:
        return "O", ""
    if match := _PREFIXED.fullmatch(tag):
        return match[1].upper().replace("M", "I"), match[2] or UNTYPED
    return (_BAD, "") if _MISSPELT.fullmatch(tag) else (_BARE, tag)


class Entities(NamedTuple):
    first: Ints
    last: Ints
    label: Ints
    labels: Sequence[str]


class Tagging:
    """The entities in a column of tags. Entity `i` covers rows `first[i]` to `last[i]`.

    `codes` gives the tags of `rows`, which need not list the rows tagged O. Entities end at
    `breaks`. Each file, from its first row in `files`, has a scheme of its own.
    """

    def __init__(
        self, rows: Ints, codes: Ints, tags: Sequence[str], breaks: Ints, files: Ints
    ) -> None:
        self._breaks, self._files = breaks, files
        parts = [_split(tag) for tag in tags]
        prefix = np.array([ord(prefix) for prefix, _ in parts], np.uint8)[codes]
        file = np.repeat(
            np.arange(len(files), dtype=np.int32),
            np.diff(np.searchsorted(rows, files), append=len(rows)),
        )
        has_prefixes = self._any_in_file(file[_is(prefix, "BIESLU")])
        is_bad = _is(prefix, _BAD) | (_is(prefix, _BARE) & has_prefixes[file])
        self.bad_rows = rows[is_bad]
        inside = ~is_bad & ~_is(prefix, "O")
        if not inside.all():
            rows, codes, prefix, file = rows[inside], codes[inside], prefix[inside], file[inside]

        kind = encode_labels(label.casefold() for _, label in parts)[0][codes]
        follows = np.zeros(len(rows), bool)
        follows[1:] = (np.diff(rows) == 1) & (kind[1:] == kind[:-1])
        follows[np.searchsorted(rows[:-1], breaks[breaks <= rows[-1]]) if len(rows) else []] = False
        begins = ~follows | _is(prefix, "BSU")
        begins[1:] |= _is(prefix[:-1], "ESLU")
        heads = np.flatnonzero(begins)
        tails = np.append(heads[1:], len(rows))[: len(heads)] - 1
        self.first, self.last = rows[heads], rows[tails]
        label, self.labels = encode_labels(label for _, label in parts)
        self.label = label[codes[heads]]
        self._head, self._tail = prefix[heads], prefix[tails]
        self._file, self._follows, self._has_prefixes = file[heads], follows[heads], has_prefixes

    def _any_in_file(self, files: Ints) -> Bools:
        return mask(len(self._files), files)

    @cached_property
    def schemes(self) -> list[str]:
        def seen(entities: Bools) -> Bools:
            return self._any_in_file(self._file[entities])

        begun = _is(self._head, "B")
        evidence = {
            "BILOU": seen(_is(self._tail, "LU")),
            "BIOES": seen(_is(self._tail, "ES")),
            "BIO": seen(begun & ~self._follows) | ~seen(self._file >= 0),
            "IOB1": seen(begun),
        }
        schemes: list[str] = np.select(list(evidence.values()), list(evidence), "IO").tolist()
        return schemes

    def _uses(self, *schemes: str) -> Bools:
        uses: Bools = np.array([scheme in schemes for scheme in self.schemes], bool)[self._file]
        return uses

    def faults(self) -> Iterator[tuple[str, int, str]]:
        """The code, row and message of each fault."""
        for row in self.bad_rows.tolist():
            yield "bad-tag", row, "This is not a tag."
        marks_ends = self._uses("BIOES", "BILOU")
        orphans = _is(self._head, "IEL" + _BARE)
        for entity in np.flatnonzero(orphans & (marks_ends | self._uses("BIO"))).tolist():
            tag = f"{chr(self._head[entity])}-{self.labels[self.label[entity]]}"
            message = f"{tag} continues no entity; it is read as the start of one."
            yield "tag-sequence", int(self.first[entity]), message
        for entity in np.flatnonzero(marks_ends & _is(self._tail, "BI") & ~orphans).tolist():
            yield "tag-sequence", int(self.last[entity]), "The entity ends without its end tag."
        unmarked = np.flatnonzero(_is(self._head, "I") & self._uses("IO", "IOB1"))
        counts = np.bincount(self._file[unmarked])
        for file in np.flatnonzero(counts).tolist():
            entity = unmarked[np.searchsorted(self._file[unmarked], file)]
            message = f"Entities that start with I-: {counts[file]}. Read as {self.schemes[file]}."
            yield "no-begin-tags", int(self.first[entity]), message

    def retag(self, entities: Entities, changed: Ints) -> dict[int, str]:
        """The tags, by row, that turn these entities into a new version of them."""
        follows = self._adjacent(entities)
        # An entity that gains or loses a neighbour may need another first tag too.
        touched = np.union1d(changed, np.flatnonzero(follows != self._follows))
        return self._erased(changed) | self._written(entities, follows, touched)

    def replace(self, entities: Entities) -> dict[int, str]:
        """The tags, by row, that put wholly other entities in place of these."""
        written = self._written(entities, self._adjacent(entities), np.arange(len(entities.first)))
        return self._erased(np.arange(len(self.first))) | written

    def _erased(self, chosen: Ints) -> dict[int, str]:
        first = self.first[chosen]
        return dict.fromkeys(ranges(first, self.last[chosen] - first + 1).tolist(), "O")

    def _adjacent(self, entities: Entities) -> Bools:
        """Which entities directly follow one with the same label."""
        first, last, label, labels = entities
        alive = np.flatnonzero(label != DROPPED)
        kind = encode_labels(name.casefold() for name in labels)[0][label[alive]]
        follows = np.zeros(len(first), bool)
        follows[alive[1:]] = (first[alive[1:]] == last[alive[:-1]] + 1) & (kind[1:] == kind[:-1])
        return follows & ~among(first, self._breaks)

    def _written(self, entities: Entities, follows: Bools, chosen: Ints) -> dict[int, str]:
        chosen = chosen[entities.label[chosen] != DROPPED]
        files = piece_of(self._files, entities.first[chosen])
        is_bare = (self._any_in_file(self._file) & ~self._has_prefixes)[files]
        columns = *(column[chosen] for column in (*entities[:3], follows)), files, is_bare
        tags = {}
        for first, last, label, touches, file, bare in zip(
            *(c.tolist() for c in columns), strict=True
        ):
            name = entities.labels[label]
            lone, head, inner, tail = tuple(_PREFIXES[self.schemes[file]])
            if head == "I" and touches:
                lone = head = "B"
            prefixes = lone if first == last else head + inner * (last - first - 1) + tail
            for row, prefix in enumerate(prefixes, first):
                tags[row] = name if bare else prefix if name == UNTYPED else f"{prefix}-{name}"
        return tags


def _is(prefixes: Bytes, letters: str) -> Bools:
    table = np.zeros(256, bool)
    table[ints(letters.encode())] = True
    return table[prefixes]
