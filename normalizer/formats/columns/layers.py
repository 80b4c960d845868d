"""The tags in one column of some files, or under one key: a layer of entities."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from normalizer.formats.columns import features
from normalizer.formats.columns.dialect import Range
from normalizer.formats.columns.layout import TagField
from normalizer.formats.columns.table import Table
from normalizer.formats.columns.tagging import Tagging
from normalizer.formats.columns.tags import OUTSIDE_TAGS, is_foreign_notation, is_tag
from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, changes, ints, piece_of
from normalizer.model.findings import Fault
from normalizer.model.spans import encode_labels

NewCells = dict[Range, str]  # the text that is to replace each range of the source
_CONLLU_OUTSIDE = "*"


class Layer:
    """The entities in the first tag field of each file, or in the second, and so on."""

    def __init__(self, table: Table, number: int) -> None:
        self._table = table
        self._cells = table.rows.cells[number]
        self.fields = [
            layout.tags[number] if number < len(layout.tags) else None for layout in table.layouts
        ]
        # Most cells hold O, and those are never decoded.
        is_tagged = ~self._holds_o()
        file_has_tags = np.array([field is not None for field in self.fields], bool)
        self._rows = np.flatnonzero(is_tagged)
        if not file_has_tags.all():
            self._rows = self._rows[file_has_tags[piece_of(table.file_rows, self._rows)]]
        self._codes, self._tags = self._read_tags()
        self.tagging = Tagging(
            self._rows, self._codes, self._tags, breaks=table.sentences, files=table.file_rows
        )

    def _holds_o(self) -> Bools:
        is_o: Bools = self._cells.end - self._cells.start == 1
        is_o &= utf8.byte_at(self._table.source.data, self._cells.start) == ord("O")
        return is_o

    def _read_tags(self) -> tuple[Ints, list[str]]:
        """A code for the tag of each row that may have one, and the tags that the codes index."""
        table = self._table
        codes, cells = utf8.intern(table.source.data, *self._cells.only(self._rows))
        keys = [field.key or "" if field else "" for field in self.fields]
        is_conllu = np.array([layout.sample.is_conllu for layout in table.layouts], bool)
        if not any(keys) and not is_conllu.any():
            return codes, cells

        # Each distinct cell is read in the way of each file, and each row takes its own file's.
        files = piece_of(table.file_rows, self._rows)
        key_codes, distinct_keys = encode_labels(keys)
        readings = [_tag_in(cell, key) for key in distinct_keys for cell in cells]
        tag_codes, tags = encode_labels(["O", *readings])
        codes = tag_codes[1:][key_codes[files] * len(cells) + codes]
        if _CONLLU_OUTSIDE in tags:
            codes[is_conllu[files] & (codes == tags.index(_CONLLU_OUTSIDE))] = 0
        return codes, list(tags)

    def faults(self) -> Iterator[Fault]:
        """What is wrong with the tags."""
        for code, row, message in self.tagging.faults():
            yield Fault(code, *self._cells.range_of(row), message)

    def foreign_cells(self) -> Iterator[Range]:
        """Each file's first cell in a notation that is not read."""
        is_foreign = np.array([_is_no_label(tag) for tag in self._tags], bool)
        if is_foreign.any():
            rows = self._rows[is_foreign[self._codes]]
            first_rows = rows[changes(piece_of(self._table.file_rows, rows))]
            yield from map(self._cells.range_of, first_rows.tolist())

    def write(self, tags: dict[int, str], new_cells: NewCells) -> None:
        """Add the cells that give some rows new tags. Two layers may share a cell."""
        rows = ints(tags)
        starts, ends = self._cells.only(rows)
        files = piece_of(self._table.file_rows, rows).tolist()
        cells = zip(starts.tolist(), ends.tolist(), strict=True)
        for cell, tag, file in zip(cells, tags.values(), files, strict=True):
            field = self.fields[file]
            if field is None:
                continue
            spelt = self._outside_tags[file] if tag == "O" else tag
            if field.key:
                start, end = cell
                old = new_cells.get(cell) or self._table.source.data[start:end].decode()
                new_cells[cell] = features.with_value(old, field.key, spelt)
            else:
                new_cells[cell] = spelt or "O"

    @cached_property
    def _outside_tags(self) -> list[str | None]:
        """How each file marks a token outside entities: None if by leaving out the key."""
        holds_o = self._holds_o()
        return [
            "O" if field is None or holds_o[rows].any() else self._other_outside_tag(field, rows)
            for field, rows in zip(self.fields, self._rows_by_file(), strict=True)
        ]

    def _rows_by_file(self) -> Iterator[slice]:
        return map(self._table.rows_of, range(len(self.fields)))

    def _other_outside_tag(self, field: TagField, rows: slice) -> str | None:
        _, cells = utf8.intern(self._table.source.data, *self._cells.only(rows))
        key = field.key
        values = {features.value_of(cell, key) if key else cell for cell in cells}
        used = [tag for tag in (*OUTSIDE_TAGS, _CONLLU_OUTSIDE, None) if tag in values]
        return used[0] if used else "O"


def _is_no_label(cell: str) -> bool:
    """Whether a cell that would pass for a label is rather a notation, or an item with a key."""
    return is_foreign_notation(cell) or ("=" in cell and not is_tag(cell))


def _tag_in(cell: str, key: str) -> str:
    if not key:
        return cell
    value = features.value_of(cell, key)
    return "O" if value is None else value
