"""A column file's layout, judged from its first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple

from normalizer.formats.columns.tagging import is_tag
from normalizer.model.errors import AnnonormError

SAMPLE_BYTES, _SAMPLE_ROWS = 2**13, 16
DOCUMENT_START = "-DOCSTART-"
_TOKEN_HEADINGS = ("token", "tokens", "word", "words", "form")
_TAG_HEADINGS = ("ne-coarse-lit", "ner", "ner_tags", "ne", "tag", "label")
_LINE = re.compile(r"[^\s][^\r\n]*")
_CHUNK_TAGS = ("B-NP", "I-NP", "B-VP", "I-VP")
_BLANKS = re.compile(r"[ \t]+")


class Layout(NamedTuple):
    """Columns count from 0. A file of bare tokens has the tag column -1."""

    width: int
    token: int
    tag: int
    header: Sequence[str] = ()

    @property
    def tag_name(self) -> str:
        return self.header[self.tag] if self.header else str(self.tag + 1)


def cells_of(line: str) -> list[str]:
    line = line.strip(" \t")
    return (
        _BLANKS.split(line) if "\t" not in line else [cell.strip(" ") for cell in line.split("\t")]
    )


def sniff(head: str, column: str | int | None, path: str) -> Layout:
    lines = _LINE.finditer(head)
    plain = (line[0] for line in lines if not line[0].startswith(("#", DOCUMENT_START)))
    rows = list(map(cells_of, islice(plain, _SAMPLE_ROWS)))
    rows = rows or [cells for cells in map(cells_of, _LINE.findall(head)) if is_tag(cells[-1])]
    header: list[str] = []
    if rows and _is_header(rows[0]):
        header = rows.pop(0)
    collapsed = [[cell for cell in row if cell] for row in rows]
    if not header and len({len(row) for row in collapsed}) < len({len(row) for row in rows}):
        rows = collapsed  # cells aligned with several tabs
    widths = Counter(len(row) for row in rows)
    width = len(header) or max(widths, key=lambda size: (widths[size], size > 1), default=2)
    rows = [row for row in rows if len(row) == width]
    headings = [heading.casefold() for heading in header]

    def holds_tags(index: int) -> bool:
        return 2 * sum(is_tag(row[index]) for row in rows) > len(rows)

    is_numbered = width > 2 and _counts_rows([row[0] for row in rows])
    tags_lead = width == 2 and holds_tags(0) and not holds_tags(1)
    named_tokens = (i for i, name in enumerate(headings) if name in _TOKEN_HEADINGS)
    token = next(named_tokens, int(is_numbered or tags_lead))
    others = [index for index in range(width) if index != token]
    if column is None:
        named = (headings.index(name) for name in _TAG_HEADINGS if name in headings)
        # The last column is conlleval's choice. Numbered files list nested entities after the rest.
        tagged = filter(holds_tags, others if is_numbered else others[::-1])
        entities = (
            i for i in tagged if width < 4 or not any(row[i] in _CHUNK_TAGS for row in rows)
        )
        return Layout(width, token, next(chain(named, entities, reversed(others)), -1), header)

    choices = {name: index for index, name in enumerate(headings)}
    choices |= {str(index + 1): index for index in others}
    choices |= {str(index - width): index for index in others}
    if str(column).casefold() not in choices:
        known = ", ".join(header) or f"1 to {width}, of which {token + 1} holds the tokens"
        raise AnnonormError(f"{path} has no tag column '{column}'. Its columns: {known}.")
    return Layout(width, token, choices[str(column).casefold()], header)


def _counts_rows(cells: Sequence[str]) -> bool:
    """Whether a column numbers each sentence's tokens, from 0 or from 1."""
    if len(cells) < 2 or not all(
        cell.isascii() and cell.isdigit() and len(cell) < 6 for cell in cells
    ):
        return False
    numbers = [int(cell) for cell in cells]
    return all(now in (0, 1, before + 1) for before, now in pairwise([0, *numbers]))


def _is_header(cells: Sequence[str]) -> bool:
    names_tokens = any(cell.casefold() in _TOKEN_HEADINGS for cell in cells[:2])
    return len(cells) > 1 and names_tokens and not any(map(is_tag, cells))
