"""The way back into JSON lines: only the values that hold the annotation are rewritten."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np

from normalizer.formats.columns.tagging import Entities, Tagging
from normalizer.formats.standoff.countings import Range
from normalizer.formats.standoff.jsonl import jsonedit
from normalizer.formats.standoff.jsonl.details import DetailsReader
from normalizer.formats.standoff.jsonl.jsonedit import Change, Member
from normalizer.formats.standoff.jsonl.records import (
    annotation_key,
    has_tags,
    narrowed,
    parse,
    span_keys,
    token_ranges,
)
from normalizer.formats.standoff.origin import Revision, StandoffOrigin
from normalizer.model.arrays import Bools, Ints, ints, piece_of
from normalizer.model.errors import AnnonormError
from normalizer.model.spans import DROPPED, encode_labels
from normalizer.model.splice import Edit

# Where the files have no span to imitate, new ones are Prodigy's under its key, or else lists.
_DEFAULT_KEY = "label"
_PRODIGY_KEY = "spans"
_PRODIGY_SPAN = dict.fromkeys(["start", "end", "label", "token_start", "token_end"])
_start_of = itemgetter(0)
_end_of = itemgetter(1)

_Entity = tuple[int, int, str]  # its first and last row in the column of tags, and its label


class _Record:
    """One line, and the changes to it that write annotation."""

    def __init__(self, line: str, chosen_key: str | None) -> None:
        self.line = line
        self.value = parse(line)
        as_read = narrowed(self.value, chosen_key)
        self.has_tags = has_tags(as_read)
        self.tokens = token_ranges(as_read)
        self.key = annotation_key(as_read, self.has_tags)
        if self.key is not None and chosen_key is not None:
            self.key = chosen_key

    def members(self) -> dict[str | int, Member]:
        """The record's values, by key."""
        return jsonedit.members(self.line, self.line.index("{"))

    def items(self) -> list[Member]:
        """The record's spans or tags."""
        if self.key is None:
            return []
        annotation = self.members()[self.key]
        return list(jsonedit.members(self.line, annotation.start).values())

    def tokens_of(self, span: Revision) -> tuple[int, int]:
        """The number of a span's first token, and of its last."""
        first = bisect_right(self.tokens, span.start, key=_start_of) - 1
        last = bisect_left(self.tokens, span.end, key=_end_of)
        return first, last

    def revised_spans(self, revisions: list[Revision], first_span: int) -> list[Change]:
        """The changes that revise some spans. `first_span` is the record's first, as listed."""
        items = self.items()
        dropped = {span.listed - first_span for span in revisions if not span.label}
        changes = jsonedit.remove(items, dropped)
        for span in revisions:
            if not span.label:
                continue
            item = items[span.listed - first_span]
            values = self._values(span, item.value)
            for key, member in jsonedit.members(self.line, item.start).items():
                if key in values:
                    changes += jsonedit.assign(self.line, member, values[key])
        return changes

    def replaced_spans(self, spans: list[Revision], usual_key: str, model: Any) -> list[Change]:
        """The changes that put spans like `model` in place of all spans and relations."""
        key = self.key or usual_key
        if model is None:
            model = _PRODIGY_SPAN if key == _PRODIGY_KEY else []
        items = [self._item(span, model) for span in spans]
        members = self.members()
        changes = []
        if key in members:
            changes += jsonedit.assign(self.line, members[key], items)
        elif items:
            changes += jsonedit.append(self.line, key, items)
        if isinstance(self.value.get("relations"), list):
            changes += jsonedit.assign(self.line, members["relations"], [])
        return changes

    def _item(self, span: Revision, model: Any) -> Any:
        """A span in the layout of another."""
        if isinstance(model, list):
            return [span.start, span.end, span.label]
        values = self._values(span, model)
        return {key: values[key] for key in model if key in values}

    def _values(self, span: Revision, model: Any) -> dict[str | int, object]:
        """All that a span in the layout of another may store, by key."""
        keys = span_keys(model)
        values: dict[str | int, object] = {
            keys.start: span.start,
            keys.end: span.end,
            keys.label: span.label,
            "text": span.mention,
        }
        if self.tokens:
            values["token_start"], values["token_end"] = self.tokens_of(span)
        return values


@dataclass(eq=False, kw_only=True)
class JsonlOrigin(StandoffOrigin):
    """Each document is a line, which is parsed again when it is needed."""

    lines: list[Range]  # of each document
    lines_with_relations: list[Range]
    details: DetailsReader
    first_spans: list[int]  # the number of each document's first span, as listed
    tagging: Tagging  # of the records that have tags, laid end to end
    rows: Ints  # where each document starts in that column
    tag_names: Sequence[str]
    chosen_key: str | None  # of the annotation, if the user chose it

    def _record(self, document: int) -> _Record:
        start, end = self.lines[document]
        return _Record(self.source.data[start:end].decode(), self.chosen_key)

    def annotations_beyond_spans(self) -> Counter[str]:
        """The count of relations that name no span."""
        records = map(self.details.record_at, self.lines_with_relations)
        return +Counter(relation=sum(record.loose_relations for record in records))

    def locate(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """For each range of the text, the empty range at the start of its record's line."""
        documents = piece_of(self.bounds[:-1], starts).tolist()
        line_starts = ints(_start_of(self.lines[document]) for document in documents)
        return line_starts, line_starts

    def words(self, document: int) -> list[tuple[int, int]]:
        """A document's tokens in code points, if its record has any."""
        start, end = self.lines[document]
        if self.source.data.find(b'"tokens"', start, end) < 0:
            return []
        return self._record(document).tokens

    def can_cut(self, text: bytes, positions: Ints, *, at_end: bool) -> Bools:
        """Whether a token starts or ends at each position; without tokens, any position will do."""
        edge_of = _end_of if at_end else _start_of
        inner_positions = np.maximum(positions - 1, 0) if at_end else positions
        documents = piece_of(self.bounds[:-1], inner_positions).tolist()
        possible = np.ones(len(positions), bool)
        current_document = None
        edges: set[int] = set()
        for index, position in enumerate(positions.tolist()):
            document = documents[index]
            if document != current_document:
                current_document = document
                edges = set(map(edge_of, self.words(document)))
            if edges:
                before = text[self.bounds[document] : position].decode()
                possible[index] = len(before) in edges
        return possible

    def revise(self, revisions: list[Revision], starts: Ints, ends: Ints) -> Iterable[Edit]:
        """Rewrite each record's spans or tags that have changed."""
        by_document = defaultdict(list)
        for revision in revisions:
            by_document[revision.document].append(revision)
        entities = self._entities_as_read()
        changed_entities = []
        for document, own in by_document.items():
            record = self._record(document)
            first_span = self.first_spans[document]
            if not record.has_tags:
                yield self._edit(document, record, record.revised_spans(own, first_span))
                continue
            first_entity = int(np.searchsorted(self.tagging.first, self.rows[document]))
            for span in own:
                entity = first_entity + span.listed - first_span
                entities[entity] = self._entity(record, span)
                changed_entities.append(entity)
        tags = self.tagging.retag(_in_columns(entities), ints(changed_entities))
        yield from self._tag_edits(tags)

    def declare(self, spans: list[list[Revision]]) -> Iterable[Edit]:
        """Replace each record's spans or tags. New spans take the layout of the first old one."""
        usual_key, model = self._first_span()
        entities = []
        for document, own in enumerate(spans):
            record = self._record(document)
            if record.has_tags:
                entities += [self._entity(record, span) for span in own]
            else:
                yield self._edit(document, record, record.replaced_spans(own, usual_key, model))
        yield from self._tag_edits(self.tagging.replace(_in_columns(entities)))

    def _first_span(self) -> tuple[str, Any]:
        """The key that the files' first span is under, and that span; None if they have none."""
        for document in range(len(self.lines)):
            record = self._record(document)
            if record.key and record.value[record.key] and not record.has_tags:
                return record.key, record.value[record.key][0]
        return self.chosen_key or _DEFAULT_KEY, None

    def _edit(self, document: int, record: _Record, changes: list[Change]) -> Edit:
        start, end = self.lines[document]
        return start, end, jsonedit.apply(record.line, changes).encode()

    def _entities_as_read(self) -> list[_Entity]:
        tagging = self.tagging
        labels = [tagging.labels[code] for code in tagging.label.tolist()]
        return list(zip(tagging.first.tolist(), tagging.last.tolist(), labels, strict=True))

    def _entity(self, record: _Record, span: Revision) -> _Entity:
        first_row = int(self.rows[span.document])
        first_token, last_token = record.tokens_of(span)
        return first_row + first_token, first_row + last_token, span.label

    def _tag_edits(self, tags: dict[int, str]) -> Iterable[Edit]:
        """The edits that write some tags, given by row."""
        documents = piece_of(self.rows[:-1], ints(tags)).tolist()
        by_document = defaultdict(list)
        for row, document in zip(tags, documents, strict=True):
            by_document[document].append(row)
        for document, rows in by_document.items():
            record = self._record(document)
            items = dict(enumerate(record.items(), start=int(self.rows[document])))
            changes = []
            for row in rows:
                if row in items:
                    tag = self._spelt_like(tags[row], items[row].value)
                    changes += jsonedit.assign(record.line, items[row], tag)
            yield self._edit(document, record, changes)

    def _spelt_like(self, tag: str, old: object) -> str | int:
        """A tag, or its number if it replaces a number."""
        if type(old) is not int:
            return tag
        if tag not in self.tag_names:
            raise AnnonormError(f"The tag {tag} has no number: add it to --tag-names.")
        return self.tag_names.index(tag)


def _in_columns(entities: list[_Entity]) -> Entities:
    """An entity with an empty label is dropped."""
    label, labels = encode_labels(name for _, _, name in entities)
    if "" in labels:
        label[label == labels.index("")] = DROPPED
    return Entities(
        first=ints(first for first, _, _ in entities),
        last=ints(last for _, last, _ in entities),
        label=label,
        labels=labels,
    )
