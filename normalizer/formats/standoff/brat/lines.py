"""The line by which brat declares an entity or an event's trigger."""

import re
from collections.abc import Iterable, Sequence

from normalizer.formats.standoff.countings import CODE_POINTS, Counting, Range

TEXT_BOUND = re.compile(
    r"(?P<id>T\S*)[ \t]+(?P<label>\S+)[ \t]+"
    r"(?P<offsets>\d{1,15} \d{1,15}(?:;\d{1,15} \d{1,15})*)(?:[ \t](?P<mention>.*))?",
    re.DOTALL,
)
_LINE = re.compile(r"[^\r\n]+")


def text_bound(line: str) -> re.Match[str]:
    """The fields of a line that is known to have offsets."""
    fields = TEXT_BOUND.match(line)
    assert fields is not None
    return fields


def outer_offsets(offsets: str) -> tuple[int, int]:
    """The first and the last number in a line's offsets."""
    numbers = offsets.split()
    return int(numbers[0]), int(numbers[-1])


def stated_parts(offsets: str, shift: int) -> list[Range]:
    """Each range in a line's offsets, less `shift`."""
    edges = [int(number) - shift for number in offsets.replace(";", " ").split()]
    return list(zip(edges[0::2], edges[1::2], strict=True))


def offsets_and_mention(
    pieces: Sequence[tuple[int, str]], counting: Counting = CODE_POINTS
) -> tuple[str, str]:
    """A span's offsets and mention, given the start and the text of each of its fragments.

    A mention cannot hold a line end, so brat has a fragment on each line.
    """
    if len(pieces) == 1:  # as most are, which is worth a shorter way
        ((start, text),) = pieces
        if counting is CODE_POINTS and "\n" not in text and "\r" not in text:
            return f"{start} {start + len(text)}", text
    ranges = []
    texts = []
    for start, text in pieces:
        for part in _LINE.finditer(text):
            part_start = start + counting.length(text[: part.start()])
            ranges.append(f"{part_start} {part_start + counting.length(part[0])}")
            texts.append(part[0])
    if not ranges:
        start, text = pieces[0]
        return f"{start} {start + counting.length(text)}", ""
    return ";".join(ranges), " ".join(texts)


def entity_lines(spans: Iterable[tuple[int, str, str]]) -> str:
    """The annotation file for some (start, label, mention)."""
    lines = []
    for number, (start, label, mention) in enumerate(spans, 1):
        offsets, stored_mention = offsets_and_mention([(start, mention)])
        lines.append(f"T{number}\t{label} {offsets}\t{stored_mention}\n")
    return "".join(lines)
