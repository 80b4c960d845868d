"""The line by which brat declares an entity or an event's trigger."""

import re
from collections.abc import Iterable

TEXT_BOUND = re.compile(
    r"(?P<id>T\S*)[ \t]+(?P<label>\S+)[ \t]+"
    r"(?P<offsets>\d{1,15} \d{1,15}(?:;\d{1,15} \d{1,15})*)(?:[ \t](?P<mention>.*))?",
    re.DOTALL,
)
_LINE = re.compile(r"[^\r\n]+")


def outer_offsets(offsets: str) -> tuple[int, int]:
    """The first and the last number in a line's offsets."""
    numbers = offsets.split()
    return int(numbers[0]), int(numbers[-1])


def offsets_and_mention(start: int, mention: str) -> tuple[str, str]:
    """A span's offsets and mention as brat writes them: with a fragment on each line."""
    parts = list(_LINE.finditer(mention))
    if not parts:
        return f"{start} {start + len(mention)}", ""
    offsets = ";".join(f"{start + part.start()} {start + part.end()}" for part in parts)
    return offsets, " ".join(part[0] for part in parts)


def entity_lines(spans: Iterable[tuple[int, str, str]]) -> str:
    """The annotation file for some (start, label, mention)."""
    lines = []
    for number, (start, label, mention) in enumerate(spans, 1):
        offsets, stored_mention = offsets_and_mention(start, mention)
        lines.append(f"T{number}\t{label} {offsets}\t{stored_mention}\n")
    return "".join(lines)
