"""Awkward inputs at two sizes, to see that time and memory grow in step with them."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import awkward
from benchmarks.timing import Timing, measure

_PARAGRAPH = "<p>As is known from <nplcit>Ito, Cell 9 (1976</nplcit>), it works.</p>"


def _patent(body: str) -> str:
    return f'<?xml version="1.0"?><patent>{body}</patent>'


def _overlaps(size: int) -> list[str]:
    chain = "<patcit>xxxxx</patcit>" * size
    return [_patent(f"<p>xx{chain}</p>"), _patent(f"<p>{chain}xx</p>")]


class _Case(NamedTuple):
    name: str
    command: str
    size: int  # the larger one
    contents: Callable[[int], list[str]]  # of the files, given a size
    suffix: str = ".xml"


_ALIGN = "score --align"
_CASES = [
    _Case("chain of overlaps", "score", 500_000, _overlaps),
    _Case("DTD errors", "validate", 100_000, lambda size: [_patent('<p x="1">x</p>\n' * size)]),
    _Case("one line of 50 MB", "validate", 700_000, lambda size: [_patent(_PARAGRAPH * size)]),
    _Case("one line of 50 MB", "impact", 700_000, lambda size: [_patent(_PARAGRAPH * size)] * 2),
    _Case("long transcript", _ALIGN, 1_500_000, awkward.long_transcript, ".txt"),
    _Case("transcript with a gap", _ALIGN, 1_500_000, awkward.transcript_with_gap, ".txt"),
    _Case("repetitive transcript", _ALIGN, 1_500_000, awkward.repetitive_transcript, ".txt"),
    _Case("Chinese transcript", _ALIGN, 3_000_000, awkward.chinese_transcript, ".txt"),
    _Case("record with tokens", "normalize --check", 500_000, awkward.record_with_tokens, ".jsonl"),
    _Case("stacked spans", "validate", 100_000, awkward.stacked_spans, ".jsonl"),
]


def growth(scratch: Path, runs: int) -> Iterator[tuple[str, str, Timing, Timing]]:
    """Each case's name and command, and its timing at a tenth of its size and at its size."""
    for case in _CASES:
        timings = []
        for size in (case.size // 10, case.size):
            texts = case.contents(size)
            paths = [scratch / f"{side}{case.suffix}" for side in range(len(texts))]
            for path, text in zip(paths, texts, strict=True):
                path.write_text(text, "utf-8")
            command = [sys.executable, "-m", "normalizer", *case.command.split(), *paths]
            timings.append(measure(command, runs))
        yield case.name, case.command, *timings
