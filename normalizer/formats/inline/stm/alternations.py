"""The alternatives `{ um / uh / @ }` and the optional words `(uh)` in a segment of STM."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, product
from math import prod
from typing import NamedTuple

from normalizer.formats.speech import main_variant
from normalizer.model import limits
from normalizer.model.alternations import Alternation, Variant
from normalizer.model.findings import Fault

_SIGN = re.compile(
    rb"""
      \[ [^\s\[\]]* \]  # a noise mark, which may hold any of the others
    | \{ [^\s{}/]+ \}  # other conventions write a noise or a name so
    | (?P<open> (?<!\S) \{ \s* )
    | (?P<slash> \s* / \s* )
    | (?P<close> \s* \} )
    | (?P<null> (?<![^\s{/]) @ (?![^\s}/]) )
    | (?<![^\s{/]) \( (?P<optional> [^\s(){}\[\]/]+ ) \) (?![^\s}/\]])
    """,
    re.VERBOSE,
)
_NOTHING = Variant()

Extent = tuple[int, int]


class AlternationError(Exception):
    """An alternation that cannot be read."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.message)
        self.fault = fault


class Segment(NamedTuple):
    """The alternations of a segment, with their ranges in the source."""

    alternations: list[Alternation]
    hidden: list[Extent]  # their signs and their other readings, in order


class _Piece(NamedTuple):
    """A stretch of the source with each way to read it, the main one first."""

    variants: list[Variant]
    hidden: list[Extent]


def read_alternations(
    data: bytes, start: int, end: int, read_words: Callable[[int, int], Variant]
) -> Segment:
    """Those in a range of the source. `read_words` reads a range without any.

    Raises AlternationError.
    """
    parser = _Parser(_SIGN.finditer(data, start, end), read_words)
    segment = Segment([], [])
    for sign in parser.signs:
        if sign["open"] or sign["optional"]:
            piece = parser.choice(sign, depth=0)
            main, *others = piece.variants
            last = piece.hidden[-1][1]
            is_optional_word = sign["optional"] is not None
            if others:
                alternation = Alternation(sign.start(), last, main, others, is_optional_word)
                segment.alternations.append(alternation)
            segment.hidden.extend(piece.hidden)
    return segment


class _Parser(NamedTuple):
    signs: Iterator[re.Match[bytes]]
    read_words: Callable[[int, int], Variant]

    def choice(self, opening: re.Match[bytes], depth: int) -> _Piece:
        """The optional word at a sign, or the alternation that it opens."""
        if opening["optional"]:
            start, end = opening.span("optional")
            parentheses = [(opening.start(), start), (end, opening.end())]
            return _Piece([self.read_words(start, end), _NOTHING], parentheses)
        if depth == limits.NESTING_DEPTH:
            raise _too_many(opening)

        branches: list[_Piece] = []
        separators = [opening]
        while not separators[-1]["close"]:
            branch, separator = self._branch(opening, separators[-1].end(), depth)
            branches.append(branch)
            separators.append(separator)
        main = main_variant([branch.variants[0] for branch in branches])
        before = (opening.start(), separators[main].end())
        after = (separators[main + 1].start(), separators[-1].end())
        variants = chain(branches[main].variants, *(branch.variants for branch in branches))
        return _Piece(list(dict.fromkeys(variants)), [before, *branches[main].hidden, after])

    def _branch(
        self, opening: re.Match[bytes], position: int, depth: int
    ) -> tuple[_Piece, re.Match[bytes]]:
        """One alternative, and the sign that ends it."""
        parts: list[list[Variant]] = []
        hidden: list[Extent] = []
        for sign in self.signs:
            if sign.lastgroup is None:
                continue
            parts.append([self.read_words(position, sign.start())])
            if sign["slash"] or sign["close"]:
                if prod(map(len, parts)) > limits.READINGS_OF_AN_ALTERNATIVE:
                    raise _too_many(opening)
                return _Piece([_joined(own) for own in product(*parts)], hidden), sign
            inner = _Piece([_NOTHING], [sign.span()])
            if not sign["null"]:
                inner = self.choice(sign, depth + 1)
            parts.append(inner.variants)
            hidden += inner.hidden
            position = hidden[-1][1]
        message = "'{' is never closed."
        raise AlternationError(Fault("unclosed-element", *opening.span(), message, "Add ' }'."))


def _joined(parts: Sequence[Variant]) -> Variant:
    words = " ".join(part.words for part in parts if part.words)
    return Variant(words, tuple(label for part in parts for label in part.labels))


def _too_many(opening: re.Match[bytes]) -> AlternationError:
    message = "This alternation has too many readings."
    return AlternationError(Fault("limit-exceeded", *opening.span(), message))
