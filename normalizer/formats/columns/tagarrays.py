"""Tags in memory, named or numbered, in lists or in arrays: each as a code for a tag's name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Sized
from itertools import chain
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from normalizer.model.arrays import Bools, Ints, factorize, ints, offsets, piece_of
from normalizer.model.errors import AnnonormError

SKIPPED = -100  # what PyTorch's losses ignore: padding, and the later pieces of a word
TagNames = Sequence[str] | Mapping[int, str] | Mapping[str, str]

_MOST_TAGS = 50_000  # so that each has a character of its own below UTF-16's surrogates
_PLACEHOLDER = re.compile(r"LABEL_\d+")  # transformers' name for a tag that was given none
_LOGITS = "The {} holds logits or other scores, not tags. Take their argmax(-1)."


class CodedTags(NamedTuple):
    """Sequences laid end to end. `codes` index `tags`, which are names or numbers."""

    name: str  # what messages call them
    codes: NDArray[np.integer[Any]]
    tags: Sequence[Any]
    bounds: Ints  # the first row of each sequence, and the number of rows

    @classmethod
    def of(cls, given: Any, name: str) -> "CodedTags":
        """Code a table, or a list of lists or of arrays."""
        if _is_array(given) and (table := np.asarray(given)).dtype.kind not in "OU":
            if table.ndim < 2:
                raise _not_nested(name)
            bounds = np.arange(len(table) + 1) * table.shape[1]
            values = table.reshape(bounds[-1], *table.shape[2:])
            return cls(name, *_coded_numbers(values, name), bounds)
        sequences = list(given)
        kinds = set(map(type, sequences))
        if any(issubclass(kind, str) or not issubclass(kind, Sized) for kind in kinds):
            raise _not_nested(name)
        bounds = offsets(ints(map(len, sequences)))
        if all(map(_is_array, kinds)) and bounds[-1]:
            arrays = [np.asarray(sequence) for sequence in sequences if len(sequence)]
            if any(array.ndim > 1 for array in arrays):
                raise AnnonormError(_LOGITS.format(name))
            if (values := np.concatenate(arrays)).dtype.kind not in "OU":
                return cls(name, *_coded_numbers(values, name), bounds)
        try:
            return cls(name, *coded(sequences, bounds[-1]), bounds)
        except TypeError:  # a list cannot be a key
            raise AnnonormError(_LOGITS.format(name)) from None

    def rows_with(self, tag: object) -> Bools:
        """Which rows have a tag."""
        if tag not in self.tags:
            return np.zeros(len(self.codes), bool)
        has_it: Bools = self.codes == self.tags.index(tag)
        return has_it

    def without(self, is_skipped: Bools) -> "CodedTags":
        """Without some rows, so that those around them become neighbours."""
        if not is_skipped.any():
            return self
        kept = np.flatnonzero(~is_skipped)
        return self._replace(codes=self.codes[kept], bounds=np.searchsorted(kept, self.bounds))

    def named(self, names: Mapping[int, str] | None) -> "CodedTags":
        """With a name for each number. A tag that no row has needs none."""
        if all(isinstance(tag, str) for tag in self.tags):
            return self
        tags = ["O"] * len(self.tags)
        for code in np.flatnonzero(np.bincount(self.codes)).tolist():
            tags[code] = self._name_of(code, names)
        return self._replace(tags=tags)

    def refusal(self, row: int, reason: str) -> AnnonormError:
        """The error that names a row's tag and its place."""
        tag = self.tags[self.codes[row]]
        sequence = int(piece_of(self.bounds, np.array(row)))
        return AnnonormError(f"{tag!r}, in list {sequence} of the {self.name}, {reason}.")

    def _name_of(self, code: int, names: Mapping[int, str] | None) -> str:
        tag = self.tags[code]
        if isinstance(tag, str):
            return tag
        if not isinstance(tag, Integral) or isinstance(tag, bool):
            reason = "is neither a string such as 'B-PER' nor an integer"
        elif tag == SKIPPED:
            reason = "skips a position that the reference scores. The reference must come first"
        elif names is None:
            reason = "is a number. Name the numbers with tag_names, such as a model's id2label"
        elif int(tag) in names:
            return names[int(tag)]
        else:
            reason = f"is not among the {len(names)} tag_names"
        raise self.refusal(int(np.argmax(self.codes == code)), reason)


def coded(sequences: Iterable[Iterable[Any]], size: int) -> tuple[NDArray[np.uint16], list[Any]]:
    """A code for each of `size` tags, and the tag of each code. That of O is 0."""
    # One character for each tag: joining them is the quickest way from objects to an array.
    unused_characters = map(chr, range(1, _MOST_TAGS))
    characters: dict[Any, str] = defaultdict(unused_characters.__next__, {"O": "\0"})
    joined = "".join(map(characters.__getitem__, chain.from_iterable(sequences)))
    if len(joined) < size:  # running out of characters ends the joining early
        raise AnnonormError(f"There are more than {_MOST_TAGS:,} different tags.")
    return np.frombuffer(joined.encode("utf-16-le"), "<u2"), list(characters)


def names_by_number(given: TagNames | None) -> dict[int, str] | None:
    """A list of names or a table of them, whose numbers may be strings, as JSON has them."""
    if given is None:
        return None
    listed = given.split(",") if isinstance(given, str) else given
    pairs: list[tuple[Any, Any]]
    pairs = list(listed.items() if isinstance(listed, Mapping) else enumerate(listed))
    for number, name in pairs:
        if not isinstance(name, str) or not re.fullmatch(r"-?\d+", str(number)):
            pair = f"{number!r}: {name!r}"
            raise AnnonormError(f"tag_names must name each number, as id2label does, not {pair}.")
    if pairs and all(_PLACEHOLDER.fullmatch(name) for _, name in pairs):
        raise AnnonormError(
            "tag_names has only placeholders such as LABEL_0, which do not say where entities "
            "start. Give the data set's names, such as O and B-PER."
        )
    return {int(number): name for number, name in pairs}


def _is_array(given: object) -> bool:
    """Whether it is NumPy's, or a tensor that converts to one."""
    return hasattr(given, "__array__")


def _not_nested(name: str) -> AnnonormError:
    return AnnonormError(f"The {name} must be a list of tag lists, not a list of tags.")


def _coded_numbers(values: NDArray[Any], name: str) -> tuple[Ints, Sequence[int]]:
    if not values.size:
        return np.zeros(0, np.int64), []
    if values.ndim > 1 or values.dtype.kind == "f":
        raise AnnonormError(_LOGITS.format(name))
    if values.dtype.kind not in "iu":
        raise AnnonormError(f"The {name} must hold integers or strings, not {values.dtype}.")
    least, most = int(values.min()), int(values.max())
    if most - least < _MOST_TAGS:  # which spares a sort
        return values.astype(np.int64) - least, range(least, most + 1)
    codes, numbers = factorize(values)
    return codes, numbers.tolist()
