"""Where new markers go, so that they nest with the markup that is there."""

from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from normalizer.model.arrays import Bools, Ints


class Markup(NamedTuple):
    """The ranges of a source that hold markup, in order. Some of them mark spans."""

    data: bytes
    starts: Ints
    ends: Ints
    starts_span: Bools
    ends_span: Bools

    def balanced(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """Some ranges of the source, widened around any element that they half hold."""
        starts = starts.copy()
        ends = ends.copy()
        first_inside = np.searchsorted(self.starts, starts)
        first_after = np.searchsorted(self.starts, ends)
        for row in np.flatnonzero(first_after > first_inside).tolist():
            first = first_inside.item(row)
            stop = first_after.item(row)
            depths = list(accumulate(map(self._depth_change, range(first, stop)), initial=0))
            only_closed = -min(depths)
            only_opened = depths[-1] + only_closed
            if only_closed:
                opener = self._reaching(only_closed, range(first - 1, -1, -1))
                starts[row] = starts[row] if opener is None else self.starts[opener]
            if only_opened:
                closer = self._reaching(-only_opened, range(stop, len(self.ends)))
                ends[row] = ends[row] if closer is None else self.ends[closer]
        return starts, ends

    def _reaching(self, wanted: int, indices: Iterable[int]) -> int | None:
        """The first of some pieces of markup at which the changes of depth add up to a number."""
        depth = 0
        for index in indices:
            depth += self._depth_change(index)
            if depth == wanted:
                return index
        return None

    def _depth_change(self, index: int) -> int:
        """1 for what opens a span, an element or a CDATA section, -1 for what closes one, or 0."""
        if self.starts_span[index] or self.ends_span[index]:
            return int(self.starts_span[index]) - int(self.ends_span[index])
        markup = self.data[self.starts[index] : self.ends[index]]
        if markup.startswith(b"</") or markup == b"]]>":
            return -1
        if markup == b"<![CDATA[":
            return 1
        is_tag = markup.startswith(b"<") and not markup.startswith((b"<!", b"<?"))
        return 1 if is_tag and not markup.endswith(b"/>") else 0
