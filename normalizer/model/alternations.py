"""Places in a transcript where several readings are equally right."""

from collections.abc import Sequence
from typing import NamedTuple


class Variant(NamedTuple):
    """One reading of an alternation, with the labels of the entities that it marks itself."""

    words: str = ""
    labels: tuple[str, ...] = ()


class Alternation(NamedTuple):
    """A range of the text, which holds the main reading, and the readings that may replace it."""

    start: int
    end: int
    main: Variant
    others: Sequence[Variant]
    is_optional_word: bool = False  # it counts among the words even where it is left out
