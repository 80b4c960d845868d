"""Tables that are no rows of tagged tokens, or that mark entities in a way that is not read."""

from collections.abc import Iterator, Sequence

from normalizer.formats.columns.dialect import Range
from normalizer.formats.columns.layers import Layer
from normalizer.formats.columns.other_columns import UnreadAnnotation
from normalizer.formats.columns.table import Table
from normalizer.model.findings import Fault

_AS_TAGS = "Export the entities as BIO tags in a column of their own, or as JSON lines."
_AS_SPANS = "Write each text with its spans as a line of JSON, or as brat files."


def find_refusals(table: Table, layers: Sequence[Layer]) -> list[Fault]:
    """One fatal fault for each file that would otherwise be misread, or read as empty."""
    faults = list(_foreign_tables(table))
    for layer in layers:
        faults += [_on_cell(cell, _AS_TAGS) for cell in layer.foreign_cells()]
    untagged = [[] if layout.tags else layout.other_columns for layout in table.layouts]
    for cell in UnreadAnnotation(table, untagged).first_cells().values():
        hint = f"{_AS_TAGS} If this column does hold labels, name it with --column."
        faults.append(_on_cell(cell, hint))

    first_faults: dict[int, Fault] = {}
    for fault, file in zip(faults, table.source.files_with(faults).tolist(), strict=True):
        first_faults.setdefault(file, fault)
    return list(first_faults.values())


def _foreign_tables(table: Table) -> Iterator[Fault]:
    for layout, start in zip(table.layouts, table.source.starts.tolist(), strict=True):
        sample = layout.sample
        if sample.is_conll_2012:
            message = "This seems to be CoNLL-2012, whose columns of brackets are not read."
            yield Fault("unknown-format", start, start, message, _AS_TAGS)
        elif sample.lists_offsets:
            message = "This seems to be a table of offsets, which has no text of its own."
            yield Fault("unknown-format", start, start, message, _AS_SPANS)
        elif sample.holds_sentences(layout.token):
            message = "This seems to be a table with a text in each row, and not a token."
            yield Fault("unknown-format", start, start, message, _AS_SPANS)
        elif sample.is_conllu and "form" not in sample.headings:
            message = "This CoNLL-U Plus file has no FORM column, and so no text."
            hint = "Add the words of its treebank as a column."
            yield Fault("unknown-format", start, start, message, hint)


def _on_cell(cell: Range, hint: str) -> Fault:
    start, end = cell
    message = "This cell seems to hold annotation, in a notation other than one tag a token."
    return Fault("unknown-format", start, end, message, hint)
