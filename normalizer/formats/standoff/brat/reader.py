"""Reading brat's texts and annotation files."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from normalizer.formats.standoff.brat.details import (
    KINDS,
    REFERRING_LINE,
    EntityStub,
    ReferringLine,
    build_details,
    targets_of,
    trigger_of,
)
from normalizer.formats.standoff.brat.lines import TEXT_BOUND, outer_offsets, stated_parts
from normalizer.formats.standoff.brat.origin import BratOrigin
from normalizer.formats.standoff.brat.other_lines import LAYOUT, TRIGGER, OtherLine
from normalizer.formats.standoff.collector import Collector
from normalizer.formats.standoff.countings import Range
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.source import File, Source

_LAYOUT_LABELS = ("Title", "Paragraph")  # in the `.a1` files of Bacteria Biotopes
_NEXT_ENTITY = re.compile(rb"\r?\nT\d+\t")
_ID = re.compile(r"[TER][A-Za-z]*\d")  # how the id of a span, an event or a relation starts


def read_brat(source: Source, offsets: str | None) -> Corpus:
    """A document for each text file, with the entities of the files that follow it."""
    collector = Collector(offsets, build_details)
    other_lines = {}
    counting_bom = set()
    text_files = [number for number, file in enumerate(source.files) if _has_suffix(file, ".txt")]
    annotation_files = [
        range(text_file + 1, next_text_file)
        for text_file, next_text_file in pairwise([*text_files, len(source.files)])
    ]
    extents = list(source.extents())
    for document, text_file in enumerate(text_files):
        start, end = extents[text_file]
        text = source.data[start:end].decode()
        collector.start_document(None, text, start)
        collector.add_piece(0, start)

        annotation = _Annotation(text, collector)
        annotation.read(source, annotation_files[document])
        # brat itself counts a byte order mark as a character.
        has_bom = start > source.bounds[text_file]
        if has_bom and annotation.mentions_found(shift=1) > annotation.mentions_found(shift=0):
            counting_bom.add(document)
        annotation.add_entities(shift=1 if document in counting_bom else 0)
        if annotation.other_lines:
            other_lines[document] = annotation.other_lines
    kinds = (line.kind for lines in other_lines.values() for line in lines)
    return collector.corpus(
        source,
        BratOrigin,
        beyond_spans=Counter(filter(None, kinds)),
        other_lines=other_lines,
        annotation_files=annotation_files,
        counting_bom=frozenset(counting_bom),
    )


def _has_suffix(file: File, suffix: str) -> bool:
    return file.plain_path.lower().endswith(suffix)


class _Annotation:
    """One document's annotation. Faults go to the collector, and so at last do the entities."""

    def __init__(self, text: str, collector: Collector) -> None:
        self.other_lines: list[OtherLine] = []
        self._text = text
        self._collector = collector
        self._ids: set[str] = set()
        self._triggers: set[str] = set()
        self._layout: set[str] = set()
        # Plain tuples, as there is one for each line.
        self._entities: list[tuple[re.Match[str], Range]] = []
        self._referring: list[tuple[str, Range, list[str]]] = []  # the last: the ids it names

    def read(self, source: Source, files: range) -> None:
        """Read the document's annotation files, and check their ids."""
        for file in files:
            self._read_file(source, file)
        self._check_targets()
        if self._triggers or self._layout:
            self._set_aside_non_entities()

    def _read_file(self, source: Source, file: int) -> None:
        may_hold_layout = _has_suffix(source.files[file], ".a1")
        read_up_to = 0
        for start, end, line in source.text_lines(file):
            if start < read_up_to:
                continue
            id = line.split(None, 1)[0]
            if id in self._ids and id != "*":
                self._add_broken_link((start, end), f"{id} is used twice.")
            self._ids.add(id)

            entity = TEXT_BOUND.fullmatch(line)
            if entity is None:
                self._read_referring_line(line, (start, end))
                continue
            has_ended = _NEXT_ENTITY.match(source.data, end)  # which is quicker to tell
            whole = None if has_ended else self._over_several_lines(entity)
            if whole and source.data.startswith(whole.encode(), start):
                end = read_up_to = start + len(whole.encode())
                entity = TEXT_BOUND.fullmatch(whole) or entity
            self._entities.append((entity, (start, end)))
            if may_hold_layout and entity["label"] in _LAYOUT_LABELS:
                self._layout.add(id)

    def _over_several_lines(self, entity: re.Match[str]) -> str | None:
        """The line as those tools write it that copy a mention's line ends, if it has any."""
        start, end = outer_offsets(entity["offsets"])
        spanned = self._text[start:end]
        if "\n" in spanned and entity["mention"]:
            return entity.string[: entity.start("mention")] + spanned
        return None

    def _read_referring_line(self, line: str, place: Range) -> None:
        fields = REFERRING_LINE.match(line)
        if fields is None:
            self._collector.add_malformed(*place, "This is no brat annotation.")
            return
        self._referring.append((line, place, targets_of(fields)))
        if trigger := trigger_of(fields):
            self._triggers.add(trigger)

    def _check_targets(self) -> None:
        for _, place, targets in self._referring:
            for target in targets:
                if target not in self._ids and _ID.match(target):
                    self._add_broken_link(place, f"Nothing has the id {target}.")

    def _add_broken_link(self, place: Range, message: str) -> None:
        self._collector.faults.append(Fault("broken-link", *place, message))

    def _set_aside_non_entities(self) -> None:
        """Events' triggers, and the layout unless a line says something of it."""
        named = {target for _, _, targets in self._referring for target in targets}
        kinds = dict.fromkeys(self._layout - named, LAYOUT) | dict.fromkeys(self._triggers, TRIGGER)
        entities = []
        for entity, place in self._entities:
            if kind := kinds.get(entity["id"]):
                self.other_lines.append(OtherLine(*place, entity.string, kind))
            else:
                entities.append((entity, place))
        self._entities = entities

    def mentions_found(self, shift: int) -> int:
        """How many stored mentions stand in the text, `shift` characters before their offsets."""
        found = 0
        for entity, _ in self._entities:
            start, _ = outer_offsets(entity["offsets"])
            mention = entity["mention"] or ""
            if self._text.startswith(mention.strip(), start - shift):
                found += 1
        return found

    def add_entities(self, shift: int) -> None:
        """Give the collector the entities, with their offsets less `shift`."""
        collector = self._collector
        lines_by_id = self._lines_by_entity()
        for entity, place in self._entities:
            id, label, offsets, mention = entity.groups()
            lines = lines_by_id.get(id)
            if lines is not None:
                collector.linked.append(collector.span_count)
                lines_by_id[id] = ()  # if the id is used twice, the lines go to the first
            stub = EntityStub(id, lines) if lines else id
            if ";" in offsets:
                parts = stated_parts(offsets, shift)
                collector.add_span_in_parts(parts, label, mention or None, place, stub)
            else:
                first, last = offsets.split()
                start = int(first) - shift
                collector.add_span(start, int(last) - shift, label, mention or None, place, stub)

    def _lines_by_entity(self) -> dict[str, Sequence[ReferringLine]]:
        """The lines that name each entity. Those that name none count as beyond the spans."""
        if not self._referring:
            return {}
        entity_ids = {entity["id"] for entity, _ in self._entities}
        lines_by_id: dict[str, list[ReferringLine]] = defaultdict(list)
        for line, (start, end), targets in self._referring:
            named = entity_ids.intersection(targets)
            for id in named:
                lines_by_id[id].append((start, line))
            kind = None if named else KINDS[line[0]]
            self.other_lines.append(OtherLine(start, end, line, kind))
        return dict(lines_by_id)
