"""From BioC's records to a corpus."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from normalizer.formats.settings import ReadingSettings
from normalizer.formats.standoff.bioc.details import build_details, relations_of
from normalizer.formats.standoff.bioc.json_reading import read_json
from normalizer.formats.standoff.bioc.layout import (
    Filed,
    Layout,
    Stretch,
    evident_counting,
    filed_units,
    units_with_text,
)
from normalizer.formats.standoff.bioc.origin import UNTYPED, BiocOrigin, LaidOut
from normalizer.formats.standoff.bioc.records import TYPE_KEY, Annotation, Annotations, Unit
from normalizer.formats.standoff.bioc.signs import json_files
from normalizer.formats.standoff.bioc.xml_reading import read_xml
from normalizer.formats.standoff.collector import Collector
from normalizer.formats.standoff.countings import (
    BYTES,
    CODE_POINTS,
    COUNTINGS,
    UTF16,
    Counting,
    Range,
    Ruler,
)
from normalizer.formats.standoff.offsets import same_mention
from normalizer.model.arrays import ints
from normalizer.model.corpus import Corpus
from normalizer.model.details import Link
from normalizer.model.findings import Fault
from normalizer.model.notes import a_few
from normalizer.model.source import Source

_ELLIPSIS = re.compile(r"\[(?:\.\.\.|…)\]|\.\.\.|…|\|")  # between a mention's fragments
_UNLOCATED = "annotation without a location"


def read_bioc(source: Source, settings: ReadingSettings) -> Corpus:
    """The documents of some files. `column`, unless it is a number, is the infon with the label."""
    in_json = json_files(source)
    table = Annotations()
    documents, faults = read_xml(source, in_json, table)
    by_file = defaultdict(list)
    files = source.file_of(ints(document.place[0] for document in documents)).tolist()
    for file, document in zip(files, documents, strict=True):
        by_file[file].append(document)
    for file, extent in enumerate(source.extents()):
        if file in in_json:
            by_file[file], own_faults = read_json(source.data, *extent, table)
            faults += own_faults

    column = str(settings.column or "")
    chosen_key = None if column.lstrip("-").isdigit() else column or None
    reader = _Reader(table, chosen_key, settings.offsets)
    for file in range(len(source.files)):
        reader.read_file(by_file[file], is_json=file in in_json)
    return reader.corpus(source, faults)


class _Surveyed(NamedTuple):
    """A document, and what it shows by itself of how it counts."""

    document: Unit
    filed: list[Filed]
    units: list[Unit]  # those that make its text
    counting: Counting | None
    has_mentions: bool


def _survey(document: Unit) -> _Surveyed:
    filed = list(filed_units(document))
    units = units_with_text(filed)
    has_mentions = any(any(unit.mentioned_locations()) for unit, _ in filed)
    return _Surveyed(document, filed, units, evident_counting(filed, units), has_mentions)


class _Reader:
    def __init__(self, table: Annotations, chosen_key: str | None, offsets: str | None) -> None:
        self._table = table
        self._is_key_chosen = chosen_key is not None
        self._label_key = chosen_key or TYPE_KEY
        self._offsets = offsets
        self._links: dict[int, list[Link]] = {}
        self._labels = table.infons_under(self._label_key)
        self._has_one_location = (np.diff(ints(table.location_bounds)) == 1).tolist()
        details = partial(build_details, table, self._label_key, self._links)
        self._collector = Collector(offsets, details)
        self._documents: list[LaidOut] = []
        self._rows: list[int] = []  # of each span, in the table
        self._beyond_spans = Counter[str]()
        self._text_ends: list[int] = []  # of each piece of text, in the source
        self._text_sizes: list[int] = []
        self._has_inner_infons = False
        self._usual_countings: list[str] = []  # of each file
        # Of the current file.
        self._untyped: list[Annotation] = []
        self._unlocated: list[Annotation] = []
        self._notes: set[str] = set()

    def read_file(self, documents: Sequence[Unit], *, is_json: bool) -> None:
        """Add one file's documents. One that does not show how it counts follows the others."""
        surveys = [_survey(document) for document in documents]
        votes = Counter(survey.counting.name for survey in surveys if survey.counting)
        usual = BYTES if votes[BYTES.name] > votes[CODE_POINTS.name] else CODE_POINTS
        self._usual_countings.append(usual.name)
        first_span = self._collector.span_count
        for survey in surveys:
            if survey.has_mentions:
                counting = survey.counting or usual
                native = CODE_POINTS if counting is UTF16 else counting
            else:
                counting = COUNTINGS[self._offsets] if self._offsets else usual
                native = counting
            self._add_document(survey, counting, native, is_json=is_json)
        self._judge_file(self._collector.span_count - first_span)

    def _add_document(
        self, survey: _Surveyed, counting: Counting, native: Counting, *, is_json: bool
    ) -> None:
        """The document is read by one counting, and written by a native one."""
        collector = self._collector
        document = survey.document
        layout = Layout(survey.units, counting, native)
        to_write = layout if counting is native else Layout(survey.units, native, native)
        self._documents.append(LaidOut(document, to_write, is_json))
        collector.start_document(document.id, layout.text(), document.place[0], (native,))
        if document.infons:
            collector.set_metadata({key: str(value) for key, value in document.infons})
        self._add_pieces(document, layout)

        relations = relations_of([unit for unit, _ in survey.filed])
        self._links.update(relations.links)
        self._beyond_spans["relation"] += relations.loose
        homes = layout.homes()
        first_span = collector.span_count
        for unit, home in survey.filed:
            if unit.infons and unit is not document:
                self._has_inner_infons = True
            if not unit.rows:
                continue
            own = homes.get(home)
            if own and self._are_simply_at_home(unit.rows, own):
                self._add_spans(unit.rows, own.shift)
                continue
            for row, annotation in zip(unit.rows, unit.annotations, strict=True):
                if not annotation.locations:
                    self._unlocated.append(annotation)
                elif parts := self._parts(annotation, layout, own, counting):
                    self._add_span(row, annotation, parts)
        if relations.referred:
            for span, row in enumerate(self._rows[first_span:], first_span):
                if self._table.places[2 * row] in relations.referred:
                    collector.linked.append(span)

    def _are_simply_at_home(self, rows: range, home: Stretch) -> bool:
        """Whether some annotations each have a label, a mention and one location, in their unit."""
        own = slice(rows.start, rows.stop)
        columns = self._has_one_location, self._labels, self._table.mentions
        if not all(all(column[own]) for column in columns):
            return False
        starts = self._table.location_starts[self._locations_of(rows)]
        return home.holds(min(starts)) and home.holds(max(starts))

    def _locations_of(self, rows: range) -> slice:
        bounds = self._table.location_bounds
        return slice(bounds[rows.start], bounds[rows.stop])

    def _add_spans(self, rows: range, shift: int) -> None:
        table = self._table
        own = slice(rows.start, rows.stop)
        locations = self._locations_of(rows)
        starts, ends = table.location_starts[locations], table.location_ends[locations]
        if shift:
            starts, ends = [start + shift for start in starts], [end + shift for end in ends]
        spans = zip(starts, ends, self._labels[own], strict=True)
        places = table.places[2 * rows.start : 2 * rows.stop]
        self._collector.add_spans(spans, table.mentions[own], places, stubs=rows)
        self._rows += rows

    def _add_pieces(self, document: Unit, layout: Layout) -> None:
        if not layout.stretches or layout.stretches[0].gap:
            self._add_piece(0, 0, document.place)
        position = 0
        for stretch in layout.stretches:
            size = len(stretch.unit.text.encode())
            self._add_piece(position + stretch.gap, size, stretch.unit.text_place)
            position += stretch.gap + size

    def _add_piece(self, position: int, size: int, place: Range) -> None:
        start, end = place
        self._collector.add_piece(position, start)
        self._text_ends.append(end)
        self._text_sizes.append(size)

    def _parts(
        self, annotation: Annotation, layout: Layout, home: Stretch | None, counting: Counting
    ) -> list[Range]:
        """An annotation's ranges in its document's text or, if it lies astray, only a fault."""
        parts = []
        for start, end in annotation.locations:
            stretch = layout.stated_at(start, home)
            if stretch is None:
                message = f"The file holds no text at offset {start}."
            elif (
                home
                and stretch is not home
                and not _holds(stretch, start, end, counting, annotation)
            ):
                message = f"Offset {start} lies outside the annotation's own passage or sentence."
            else:
                shift = stretch.shift
                parts.append((start + shift, end + shift))
                continue
            hint = "Count offsets from the start of the document, and keep each passage's text."
            self._collector.faults.append(Fault("wrong-offsets", *annotation.place, message, hint))
            return []
        return parts

    def _add_span(self, row: int, annotation: Annotation, parts: list[Range]) -> None:
        collector = self._collector
        label = self._labels[row]
        place = annotation.place
        if not label:
            self._untyped.append(annotation)
            collector.pinned.append(collector.span_count)
        self._rows.append(row)
        label = label or UNTYPED
        mention = annotation.mention or None
        if len(parts) == 1:
            collector.add_span(*parts[0], label, mention, place, row)
            return
        fragments = _ELLIPSIS.split(annotation.mention)
        if len(fragments) == len(parts):
            mention = " ".join(fragments)
        collector.add_span_in_parts(parts, label, mention, place, row)

    def _judge_file(self, span_count: int) -> None:
        """Say what a file's annotations lack, or refuse it if nothing else is there."""
        faults = self._collector.faults
        key = self._label_key
        if self._untyped and self._is_key_chosen and len(self._untyped) == span_count:
            keys = sorted({own_key for own in self._untyped for own_key, _ in own.infons})
            message = f"No annotation has the infon '{key}'. They have: {a_few(keys) or 'none'}."
            hint = "Name the infon that holds the label with --column."
            faults.append(Fault("unknown-format", *self._untyped[0].place, message, hint))
        elif self._untyped:
            self._notes.add(
                f"an annotation without the infon '{key}' has the label '{UNTYPED}'; "
                "--column names the infon that holds the label."
            )
        mentions = [own for own in self._unlocated if own.mention]
        if mentions and not span_count:
            message = "The annotations are mentions without offsets."
            hint = "Give each annotation a location."
            faults.append(Fault("unknown-format", *mentions[0].place, message, hint))
        elif self._unlocated:
            self._notes.add(f"an {_UNLOCATED} is no entity.")
        self._beyond_spans[_UNLOCATED] += len(self._unlocated)
        self._untyped = []
        self._unlocated = []

    def corpus(self, source: Source, faults: list[Fault]) -> Corpus:
        """All that was read."""
        corpus = self._collector.corpus(
            source,
            BiocOrigin,
            beyond_spans=self._beyond_spans,
            extras=("the infons of passages",) if self._has_inner_infons else (),
            label_key=self._label_key,
            documents=self._documents,
            annotations=self._table,
            rows=self._rows,
            piece_sizes=np.array(self._text_sizes, np.int64),
            piece_source_ends=np.array(self._text_ends, np.int64),
        )
        starts, _ = corpus.origin.pieces
        return replace(
            corpus,
            breaks=starts,
            unit="paragraph",
            faults=[*faults, *corpus.faults],
            notes=[*corpus.notes, *sorted(self._notes)],
            file_choices=(corpus.file_choices, tuple(self._usual_countings)),
        )


def _holds(stretch: Stretch, start: int, end: int, counting: Counting, span: Annotation) -> bool:
    """Whether a location in some unit holds an annotation's mention, or a part of it."""
    unit = stretch.unit
    local = Ruler(unit.text, counting).read(start - unit.offset, end - unit.offset)
    if local is None:
        return False
    held = unit.text[slice(*local)]
    return held in span.mention if len(span.locations) > 1 else same_mention(held, span.mention)
