"""Where triggers and layout stand in a document whose offsets count in a foreign way."""

import re
from collections.abc import Iterable

from normalizer.formats.standoff.brat.lines import TEXT_BOUND, stated_parts, text_bound
from normalizer.formats.standoff.brat.other_lines import OtherLine
from normalizer.formats.standoff.countings import CODE_POINTS, Range, Ruler
from normalizer.formats.standoff.offsets import StatedDocument, StatedSpan, proven_counting
from normalizer.model.source import Source

_NOWHERE = (0, 0)  # no fault is reported from here, so a span needs no place


def in_code_points(
    lines: Iterable[OtherLine], source: Source, annotation_files: range, shift: int
) -> dict[OtherLine, list[Range]]:
    """The ranges of those of a document's lines whose offsets are proven to count otherwise."""
    text_file = annotation_files.start - 1
    text = source.data[source.starts[text_file] : source.ends[text_file]].decode()
    all_lines = (line for file in annotation_files for _, _, line in source.text_lines(file))
    with_offsets = filter(None, map(TEXT_BOUND.fullmatch, all_lines))
    document = StatedDocument.of(text, [_stated(fields, shift) for fields in with_offsets])
    common = proven_counting(document, [CODE_POINTS])
    if common is CODE_POINTS:
        return {}

    rulers = {}
    ranges = {}
    for line in lines:
        span = _stated(text_bound(line.text), shift)
        # Where the lines disagree, each has only its own mention to go by.
        counting = common or proven_counting(StatedDocument.of(text, [span]), [CODE_POINTS])
        if counting is None:
            continue
        if counting not in rulers:
            rulers[counting] = Ruler(text, counting)
        parts = span.read(rulers[counting])
        if parts and parts != span.parts and document.holds_mention(span, parts):
            ranges[line] = parts
    return ranges


def _stated(fields: re.Match[str], shift: int) -> StatedSpan:
    return StatedSpan(stated_parts(fields["offsets"], shift), fields["mention"] or None, _NOWHERE)
