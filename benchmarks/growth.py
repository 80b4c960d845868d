"""Awkward inputs at two sizes, to see that time and memory grow in step with them."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Timing, measure

_PARAGRAPH = "<p>As is known from <nplcit>Ito, Cell 9 (1976</nplcit>), it works.</p>"


def _patent(body: str) -> str:
    return f'<?xml version="1.0"?><patent>{body}</patent>'


# A name, the command, the larger size, and the files of a given size.
_CASES = [
    (
        "chain of overlaps",
        "score",
        500_000,
        lambda size: [
            _patent("<p>xx" + "<patcit>xxxxx</patcit>" * size + "</p>"),
            _patent("<p>" + "<patcit>xxxxx</patcit>" * size + "xx</p>"),
        ],
    ),
    ("DTD errors", "validate", 100_000, lambda size: [_patent('<p x="1">x</p>\n' * size)]),
    ("one line of 50 MB", "validate", 700_000, lambda size: [_patent(_PARAGRAPH * size)]),
    ("one line of 50 MB", "impact", 700_000, lambda size: [_patent(_PARAGRAPH * size)] * 2),
]


def growth(scratch: Path, runs: int) -> Iterator[tuple[str, str, Timing, Timing]]:
    """Each case's name and command, and its timing at a tenth of its size and at its size."""
    for name, command, size, contents in _CASES:
        timings = []
        for own_size in (size // 10, size):
            texts = contents(own_size)
            paths = [scratch / f"{side}.xml" for side in range(len(texts))]
            for path, text in zip(paths, texts, strict=True):
                path.write_text(text, "utf-8")
            timings.append(measure([sys.executable, "-m", "normalizer", command, *paths], runs))
        yield name, command, *timings
