"""Reading column files: their rows become a text, and their tags spans."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from normalizer.formats.columns.conll_origin import ColumnOrigin
from normalizer.formats.columns.layers import Layer
from normalizer.formats.columns.layout import Layout, find_layouts
from normalizer.formats.columns.links import Links, candidate_columns
from normalizer.formats.columns.refusals import find_refusals
from normalizer.formats.columns.table import Table, read_table
from normalizer.formats.columns.text import join_tokens
from normalizer.model.arrays import Ints, ints, offsets, piece_of
from normalizer.model.corpus import Corpus, Tokens
from normalizer.model.findings import Fault
from normalizer.model.source import Source
from normalizer.model.spans import Spans, encode_labels


def read_corpus(source: Source, column: str | int | None) -> Corpus:
    """The documents in some column files. `column` is the user's choice of tags, if any."""
    layouts = find_layouts(source, column)
    table = read_table(source, layouts)
    document_lines = ints(document.line for document in table.documents)
    document_rows = table.rows.before(document_lines)
    text, tokens = join_tokens(table)

    layers = [Layer(table, number) for number in range(len(table.rows.cells))]
    spans = _spans_of(layers, tokens, document_rows)
    entity_counts = [len(layer.tagging.first) for layer in layers]
    span_layers = np.repeat(np.arange(len(layers), dtype=np.int16), entity_counts)
    order = None
    if len(layers) > 1:
        order = spans.reading_order()
        spans = spans[order]
        span_layers = span_layers[order]
    links = None
    if any(map(candidate_columns, layouts)):
        codes = np.arange(len(spans))
        links = Links(table, layers, codes if order is None else order)
        spans = replace(spans, detail=codes, details=links)

    # In the tokens' own type, as NumPy would otherwise widen them all.
    row_starts = np.append(tokens.start, tokens.start.dtype.type(len(text)))
    wide_layouts = [layout for layout in layouts if layout.width > 2]
    return Corpus(
        text=text,
        bounds=np.append(row_starts[document_rows].astype(np.int64), len(text)),
        ids=[document.id for document in table.documents],
        anchors=source.lines.start[document_lines].astype(np.int64),
        spans=spans,
        origin=ColumnOrigin(
            source=source,
            table=table,
            tokens=tokens,
            layers=layers,
            span_layers=span_layers,
            links=links,
            untaggable=ints(file for file, layout in enumerate(layouts) if not layout.tags),
            holds_nested_spans=len(layers) > 1,
            merges_neighbours=any(layer.tagging.merges_neighbours for layer in layers),
            extras=("other columns",) if wide_layouts else (),
        ),
        breaks=row_starts[table.sentences[:-1]].astype(np.int64),
        unit="sentence",
        tokens=tokens,
        faults=_faults_of(table, layers),
        notes=sorted({_note_on(layout) for layout in wide_layouts if layout.tags}),
        file_choices=_file_choices(layouts, layers),
    )


def _file_choices(layouts: Sequence[Layout], layers: Sequence[Layer]) -> Hashable:
    """What a file's first rows do not settle by themselves."""
    columns = tuple((layout.dialect, *layout.tags) for layout in layouts)
    return columns, tuple(scheme for layer in layers for scheme in layer.tagging.schemes)


def _spans_of(layers: Sequence[Layer], tokens: Tokens, document_rows: Ints) -> Spans:
    """The entities of all layers, one layer after the other."""
    taggings = [layer.tagging for layer in layers]
    first = np.concatenate([tagging.first for tagging in taggings])
    last = np.concatenate([tagging.last for tagging in taggings])
    codes, labels = encode_labels(label for tagging in taggings for label in tagging.labels)
    first_codes = offsets(ints(len(tagging.labels) for tagging in taggings))
    label = [codes[base:][each.label] for each, base in zip(taggings, first_codes, strict=False)]
    return Spans(
        start=tokens.start[first].astype(np.int64),
        end=tokens.end[last].astype(np.int64),
        label=np.concatenate(label),
        document=piece_of(document_rows, first),
        labels=labels,
    )


def _faults_of(table: Table, layers: Sequence[Layer]) -> list[Fault]:
    """The faults of the rows and tags. A file that is refused has only its refusal."""
    faults = table.rows.faults + [fault for layer in layers for fault in layer.faults()]
    refusals = find_refusals(table, layers)
    if not refusals:
        return faults
    refused = set(table.source.files_with(refusals).tolist())
    return refusals + table.source.faults_outside(refused, faults)


def _note_on(layout: Layout) -> str:
    names = ",".join(map(layout.name_of, layout.tags))
    return f"Tags were read from column {names}; --column picks another."
