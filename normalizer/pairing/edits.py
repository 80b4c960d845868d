"""The edits between two texts, in a time that grows only with their length.

Finding the fewest edits takes a time that grows with the length times the edits. So long texts are
aligned in overlapping windows, along a route that shows roughly which parts answer each other.
"""

from collections.abc import Iterator
from itertools import takewhile

from rapidfuzz.distance import Editop, Editops, Levenshtein

from normalizer.pairing.route import Point, Route, Text

_WINDOW = 2**15  # items of the text that has fewer there
# A window's end is only near the best path, so its last quarter is aligned again with the next.
_SETTLED = _WINDOW * 3 // 4


def find_edits(clean: Text, noisy: Text, expected: int) -> Editops:
    """Edits that turn one text into the other: the fewest, if either text fits in a window.

    rapidfuzz is far quicker if it is told about how many are `expected`.
    """
    if min(len(clean), len(noisy)) <= _WINDOW:
        return Levenshtein.editops(clean, noisy, score_hint=expected)
    edits = _edits_by_window(clean, noisy, expected * _WINDOW // len(clean))
    return Editops(list(edits), len(clean), len(noisy))  # type: ignore[arg-type]


def _edits_by_window(clean: Text, noisy: Text, expected: int) -> Iterator[tuple[str, int, int]]:
    """Each edit's kind, and its place in either text."""
    route = Route(clean, noisy)
    start = Point(0, 0)
    while True:
        end = route.past(Point(start.clean + _WINDOW, start.noisy + _WINDOW))
        window = Levenshtein.editops(
            clean[start.clean : end.clean], noisy[start.noisy : end.noisy], score_hint=expected
        )
        is_last = end == route.end
        edits = list(window if is_last else takewhile(_is_settled, window))
        for edit in edits:
            yield edit.tag, start.clean + edit.src_pos, start.noisy + edit.dest_pos
        if is_last:
            return
        settled = _settled_point(edits)
        start = Point(start.clean + settled.clean, start.noisy + settled.noisy)


def _is_settled(edit: Editop) -> bool:
    return min(edit.src_pos, edit.dest_pos) < _SETTLED


def _settled_point(edits: list[Editop]) -> Point:
    """Where the settled part of a window ends. Past its last edit, the texts are equal."""
    if not edits:
        return Point(_SETTLED, _SETTLED)
    last = edits[-1]
    clean_at = last.src_pos + (last.tag != "insert")
    noisy_at = last.dest_pos + (last.tag != "delete")
    equal = _SETTLED - min(clean_at, noisy_at)
    return Point(clean_at + equal, noisy_at + equal)
