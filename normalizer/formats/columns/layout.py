"""What each column of a file is for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import takewhile
from typing import NamedTuple

from normalizer.formats.columns import features, headings
from normalizer.formats.columns.dialect import QUOTED_TABS, Dialect
from normalizer.formats.columns.sample import Sample, sample_of
from normalizer.formats.columns.tags import EMPTY_CELLS, OUTSIDE_TAGS, is_labelled_tag, is_tag
from normalizer.model.errors import AnnonormError
from normalizer.model.source import Source

NO_COLUMN = -1
_SAMPLE_BYTES = 2**13
_FEATURE = re.compile(r"(?:^|\|)[A-Za-z][\w:.-]*=.|NoSpaceAfter")
_ENDS_IN_OUTSIDE_TAG = re.compile(rb'[\t ,;"]O"?[\t ]*\r?$', re.MULTILINE)
_PLAIN_ROW = rb"\S++[\t ](?:O|[BIESLU]-\S++)(?:\r?\n[\r\n]*+|\Z)"
# The first token rules out a comment and a separator.
_PLAIN_START = re.compile(rb"(?=[^\s#,;]++\s)(?:(?:%b){16}|(?:%b)++\Z)" % (_PLAIN_ROW, _PLAIN_ROW))
_QUOTED_CELL = re.compile(rb'(?<![^\t\n])"(?:[^"\t\n]|"")*+"(?![^\t\r\n])')


class TagField(NamedTuple):
    """Where a row has a tag: in a column or, with a key, among the items of that column."""

    column: int
    key: str | None = None


@dataclass(frozen=True)
class Layout:
    """How many columns a file has, and what they hold. They count from 0."""

    sample: Sample
    dialect: Dialect
    token: int
    tags: Sequence[TagField]  # those that are read: none in a file of bare tokens
    sentence: int  # the column whose value changes with each sentence, or NO_COLUMN
    document: int
    features: int  # the column of `key=value` items

    @property
    def width(self) -> int:
        """The number of columns."""
        return self.sample.width

    @cached_property
    def other_columns(self) -> list[int]:
        """The columns that may hold annotation which is not read."""
        read = [field.column for field in self.tags if field.key is None]
        taken = [self.token, self.sentence, self.document, *read]
        return [column for column in _free_columns(self.sample) if column not in taken]

    def name_of(self, field: TagField) -> str:
        """A column or a key as `--column` would name it."""
        header = self.sample.header
        heading = header[field.column] if header else ""
        return field.key or heading or str(field.column + 1)


def find_layouts(source: Source, choice: str | int | None) -> list[Layout]:
    """Each file's layout. `choice` is the user's `--column`."""
    layouts = []
    for file, (start, end) in zip(source.files, source.extents(), strict=True):
        content = _Content(source.data, start, end)
        if file.part:
            content = content._replace(beginning=file.part.whole.beginning)
        if choice is None and content.is_plain():
            layouts.append(_plain_layout())
        else:
            layouts.append(_layout_of(content, choice, file.path))
    return layouts


class _Content(NamedTuple):
    """A file's part of a source. Most files are judged by their head, and need no copy."""

    data: bytes
    start: int
    end: int
    beginning: bytes = b""  # of the whole file, if this is a piece of it

    def head(self) -> str:
        """The beginning, in whole lines unless the first is very long."""
        data, start, end = self._first_rows()
        limit = start + _SAMPLE_BYTES
        if end > limit:
            last_line_end = data.rfind(b"\n", start, limit)
            end = last_line_end if last_line_end > 0 else limit
        return data[start:end].decode(errors="ignore")

    def _first_rows(self) -> tuple[bytes, int, int]:
        if self.beginning:
            return self.beginning, 0, len(self.beginning)
        return self.data, self.start, self.end

    def is_plain(self) -> bool:
        """Whether the first rows are just a token and a tag, and no quote is doubled."""
        starts_plainly = _PLAIN_START.match(*self._first_rows()) is not None
        return starts_plainly and not (self.holds(b'"') and self.holds(b'"""'))

    def whole(self) -> bytes:
        return self.data[self.start : self.end]

    def holds(self, needle: bytes) -> bool:
        return self.data.find(needle, self.start, self.end) >= 0


def _layout_of(content: _Content, choice: str | int | None, path: str) -> Layout:
    untagged = _layout_without_tags(sample_of(content.head()), content)
    if choice is None:
        return replace(untagged, tags=_likeliest_tags(untagged, content))
    return replace(untagged, tags=_chosen_tags(untagged, content, str(choice), path))


@cache
def _plain_layout() -> Layout:
    """That of a token and a tag. Sharing it reads 3,000 small files in 0.05 s, not 0.5."""
    example = b"token\tO"
    return _layout_of(_Content(example, 0, len(example)), None, "")


def _layout_without_tags(sample: Sample, content: _Content) -> Layout:
    token = _token_column(sample)
    sentences = [0] if sample.numbers_sentences else sample.headed(headings.SENTENCE)
    return Layout(
        sample=sample,
        dialect=QUOTED_TABS if _quotes_where_needed(sample, content) else sample.dialect,
        token=token,
        tags=(),
        sentence=_first(sentences),
        document=_first(sample.headed(headings.DOCUMENT)),
        features=_features_column(sample, token),
    )


def _first(columns: Sequence[int]) -> int:
    return columns[0] if columns else NO_COLUMN


def _quotes_where_needed(sample: Sample, content: _Content) -> bool:
    """Whether a table with tabs has every quote doubled, in a quoted cell, as spreadsheets do.

    They write no comments, and in a file with those a quote is a token's own.
    """
    if sample.dialect.is_quoted or sample.is_conllu or not content.holds(b'"'):
        return False
    if not content.holds(b'"""') or not content.holds(b"\t") or content.holds(b"\n# "):
        return False
    return b'"' not in _QUOTED_CELL.sub(b"", content.whole())


def _free_columns(sample: Sample) -> list[int]:
    """The columns that are not known to count rows, or to hold grammar or offsets."""
    known = sample.headed(
        headings.NUMBERING,
        headings.SENTENCE,
        headings.DOCUMENT,
        headings.GRAMMAR,
        headings.START,
        headings.END,
    )
    if sample.is_numbered or sample.numbers_sentences:
        known.append(0)
    return [column for column in range(sample.width) if column not in known]


def _token_column(sample: Sample) -> int:
    if headed := sample.headed(headings.TOKEN, headings.TEXT):
        return headed[0]
    free = _free_columns(sample) or [0]
    if len(free) == 2:
        first, second = free
        has_tag_heading = first in sample.headed(headings.ENTITY, headings.TAG)
        if has_tag_heading or (sample.holds_tags(first) and not sample.holds_tags(second)):
            return second
    # OntoNotes and its like put a document's name and some numbers before the token.
    words = takewhile(lambda column: not sample.holds_tags(column), free[:-1])
    return next((column for column in words if not sample.holds_places(column)), free[0])


def _features_column(sample: Sample, token: int) -> int:
    if headed := sample.headed(headings.FEATURES):
        return headed[0]
    for column in reversed(_free_columns(sample)):
        cells = [cell for cell in sample.cells(column) if cell not in EMPTY_CELLS]
        if column != token and cells and all(map(_FEATURE.search, cells)):
            return column
    return NO_COLUMN


def _likeliest_tags(layout: Layout, content: _Content) -> list[TagField]:
    """The one place that most plainly holds the tags of entities, if there is any."""
    if columns := _columns_showing_tags(layout):
        return [TagField(columns[0])]
    if layout.features != NO_COLUMN and (key := features.key_of_tags(content.whole())):
        return [TagField(layout.features, key)]
    others = [column for column in layout.other_columns if column != layout.features]
    if others and _may_hold_labels(layout.sample, others[-1], content):
        return [TagField(others[-1])]
    return []


def _columns_showing_tags(layout: Layout) -> list[int]:
    """The columns whose heading or first cells show the tags of entities, the likeliest first."""
    sample = layout.sample
    if named := sample.headed(headings.MAIN_ENTITY, headings.ENTITY):
        return named
    others = [column for column in range(sample.width) if column != layout.token]
    # The last column is conlleval's choice. Numbered files list nested entities after the rest.
    preferred = others if sample.is_numbered else others[::-1]
    vaguely_named = sample.headed(headings.TAG)
    with_tags = [
        column
        for column in vaguely_named + preferred
        if sample.holds_tags(column) and not sample.holds_chunks(column)
    ]
    with_few_tags = [column for column in preferred if _holds_only_tags(sample, column)]
    return with_tags or with_few_tags or vaguely_named


def _holds_only_tags(sample: Sample, column: int) -> bool:
    """Whether a column has tags on some tokens, and nothing on the others."""
    cells = [cell for cell in sample.cells(column) if cell not in EMPTY_CELLS]
    return bool(cells) and all(map(is_labelled_tag, cells)) and not sample.holds_chunks(column)


def _may_hold_labels(sample: Sample, column: int, content: _Content) -> bool:
    """Whether a column leaves some tokens outside, which parts of speech never do."""
    cells = sample.cells(column)
    outside = sum(cell in OUTSIDE_TAGS or cell in EMPTY_CELLS for cell in cells)
    if outside >= len(cells) / 2 or any(map(is_tag, cells)):
        return True
    is_last = column == sample.width - 1
    return is_last and _ENDS_IN_OUTSIDE_TAG.search(content.whole()) is not None


def _chosen_tags(layout: Layout, content: _Content, choice: str, path: str) -> list[TagField]:
    """The columns and keys that the user names, with commas between them."""
    names = [choice] if choice in layout.sample.header else choice.split(",")
    fields = [_field_named(layout, content, name.strip(), path) for name in names]
    return list(dict.fromkeys(fields))


def _field_named(layout: Layout, content: _Content, name: str, path: str) -> TagField:
    """The column with a heading, or with a number from 1 or from -1; or else a key."""
    header = layout.sample.header
    columns = {heading.casefold(): column for column, heading in enumerate(header)}
    for column in range(layout.width):
        if column != layout.token:
            columns[str(column + 1)] = column
            columns[str(column - layout.width)] = column
    chosen = columns.get(name.casefold())
    if chosen == layout.features:
        return TagField(layout.features, features.key_of_tags(content.whole()))
    if chosen is not None:
        return TagField(chosen)
    if name and layout.features != NO_COLUMN and features.first_values(content.whole(), name):
        return TagField(layout.features, name)
    numbers = f"1 to {layout.width}, of which {layout.token + 1} holds the tokens"
    known = ", ".join(header) or numbers
    raise AnnonormError(f"{path} has no tag column '{name}'. Its columns: {known}.")
