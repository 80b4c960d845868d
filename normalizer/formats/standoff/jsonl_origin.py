"""The way back into JSON lines: only the values that hold the annotation are rewritten."""

import json
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from normalizer.formats.columns.tagging import Entities, Tagging
from normalizer.formats.standoff import jsonedit
from normalizer.formats.standoff.collector import Revision, StandoffOrigin
from normalizer.formats.standoff.records import (
    has_tags,
    key_of,
    narrowed,
    parse,
    span_fields,
    token_ranges,
)
from normalizer.model.arrays import Bools, Ints, ints, piece_of
from normalizer.model.errors import AnnonormError
from normalizer.model.spans import DROPPED, encode_labels
from normalizer.model.splice import Edit

_EMPTY_LAYOUTS = {"spans": dict.fromkeys(["start", "end", "label", "token_start", "token_end"])}


class _Record:
    """One line, and where its annotation stands in it."""

    def __init__(self, line: str, key: str | None) -> None:
        self.line, self.value = line, parse(line)
        read = narrowed(self.value, key)
        self.has_tags, self.tokens = has_tags(read), token_ranges(read)
        self.key = key_of(read, self.has_tags) and (key or key_of(read, self.has_tags))

    def members(self) -> dict[str | int, jsonedit.Member]:
        return jsonedit.members(self.line, self.line.index("{"))

    def items(self) -> list[jsonedit.Member]:
        if self.key is None:
            return []
        return list(jsonedit.members(self.line, self.members()[self.key].start).values())

    def tokens_of(self, span: Revision) -> tuple[int, int]:
        first = bisect_right(self.tokens, span.start, key=lambda token: token[0]) - 1
        return first, bisect_left(self.tokens, span.end, key=lambda token: token[1])

    def values(self, span: Revision, like: Any) -> dict[Any, Any]:
        """All that a span of this layout may store, by key."""
        values = dict(zip(span_fields(like), span[:3], strict=True)) | {"text": span.mention}
        if self.tokens:
            values["token_start"], values["token_end"] = self.tokens_of(span)
        return values


@dataclass(eq=False, kw_only=True)
class JsonlOrigin(StandoffOrigin):
    lines: list[tuple[int, int]]  # of each document
    first_spans: list[int]  # the number of each document's first span, as listed
    tagging: Tagging  # of the records that have tags, laid end to end
    rows: Ints  # where each document starts in that column
    tag_names: Sequence[str]
    key: str | None  # of the annotation, if the user chose it

    def _record(self, document: int) -> _Record:
        return _Record(self.source.data[slice(*self.lines[document])].decode(), self.key)

    def locate(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        lines = ints(self.lines[i][0] for i in piece_of(self.bounds[:-1], starts).tolist())
        return lines, lines

    def words(self, document: int) -> list[tuple[int, int]]:
        start, end = self.lines[document]
        return (
            self._record(document).tokens
            if self.source.data.find(b'"tokens"', start, end) >= 0
            else []
        )

    def can_cut(self, text: bytes, positions: Ints, *, at_end: bool) -> Bools:
        possible = np.ones(len(positions), bool)
        known, edges = -1, set()
        documents = piece_of(self.bounds[:-1], np.maximum(positions - at_end, 0)).tolist()
        for index, (position, document) in enumerate(
            zip(positions.tolist(), documents, strict=True)
        ):
            if document != known:
                known, edges = document, {token[at_end] for token in self.words(document)}
            if edges:
                possible[index] = len(text[self.bounds[document] : position].decode()) in edges
        return possible

    def revise(self, revisions: list[Revision]) -> Iterable[Edit]:
        by_document = defaultdict(list)
        for revision in revisions:
            by_document[revision.document].append(revision)
        tagging, changed = self.tagging, []
        entities = list(
            zip(
                tagging.first.tolist(),
                tagging.last.tolist(),
                (tagging.labels[i] for i in tagging.label),
                strict=True,
            )
        )
        for document, own in by_document.items():
            record, first = self._record(document), self.first_spans[document]
            if not record.has_tags:
                yield self._edit(document, record, _span_changes(record, own, first))
                continue
            base = int(np.searchsorted(tagging.first, self.rows[document])) - first
            for span in own:
                changed.append(base + span.listed)
                entities[changed[-1]] = self._entity(record, span)
        yield from self._tag_edits(tagging.retag(_columns(entities), ints(changed)))

    def declare(self, spans: list[list[Revision]]) -> Iterable[Edit]:
        entities = []
        records = (self._record(document) for document in range(len(spans)))
        # New spans take the layout of the first old one.
        layouts = (
            (r.key, r.value[r.key][0])
            for r in records
            if r.key and r.value[r.key] and not r.has_tags
        )
        key, like = next(layouts, (self.key or "label", None))
        for document, own in enumerate(spans):
            record = self._record(document)
            if record.has_tags:
                entities += [self._entity(record, span) for span in own]
                continue
            layout = _EMPTY_LAYOUTS.get(record.key or key, []) if like is None else like
            items = [_item(record.values(span, layout), layout) for span in own]
            members, changes = record.members(), []
            if (record.key or key) in members:
                changes = jsonedit.assign(record.line, members[record.key or key], items)
            elif items:
                end = record.line.rindex("}")
                changes = [(end, end, f", {json.dumps({key: items})[1:-1]}")]
            if isinstance(record.value.get("relations"), list):
                changes += jsonedit.assign(record.line, members["relations"], [])
            yield self._edit(document, record, changes)
        yield from self._tag_edits(self.tagging.replace(_columns(entities)))

    def _edit(self, document: int, record: _Record, changes: list[jsonedit.Change]) -> Edit:
        return *self.lines[document], jsonedit.apply(record.line, changes).encode()

    def _entity(self, record: _Record, span: Revision) -> tuple[int, int, str]:
        first, last = self.rows[span.document] + np.array(record.tokens_of(span))
        return first, last, span.label

    def _tag_edits(self, tags: dict[int, str]) -> Iterable[Edit]:
        by_document = defaultdict(list)
        for row, document in zip(tags, piece_of(self.rows[:-1], ints(tags)).tolist(), strict=True):
            by_document[document].append(row)
        for document, rows in by_document.items():
            record, changes = self._record(document), []
            items = dict(enumerate(record.items(), int(self.rows[document])))
            for row in filter(items.__contains__, rows):
                is_number = type(items[row].value) is int
                if is_number and tags[row] not in self.tag_names:
                    raise AnnonormError(
                        f"The tag {tags[row]} has no number: add it to --tag-names."
                    )
                tag = self.tag_names.index(tags[row]) if is_number else tags[row]
                changes += jsonedit.assign(record.line, items[row], tag)
            yield self._edit(document, record, changes)


def _columns(entities: list[tuple[int, int, str]]) -> Entities:
    label, labels = encode_labels(entity[2] for entity in entities)
    if "" in labels:
        label[label == labels.index("")] = DROPPED
    return Entities(ints(e[0] for e in entities), ints(e[1] for e in entities), label, labels)


def _item(values: dict[Any, Any], like: Any) -> Any:
    if isinstance(like, list):
        return [values[0], values[1], values[2]]
    return {key: values[key] for key in like if key in values}


def _span_changes(record: _Record, revisions: list[Revision], first: int) -> list[jsonedit.Change]:
    items = record.items()
    changes = jsonedit.remove(items, {span.listed - first for span in revisions if not span.label})
    for span in revisions:
        item = items[span.listed - first]
        values = record.values(span, item.value) if span.label else {}
        for key, member in jsonedit.members(record.line, item.start).items():
            if key in values:
                changes += jsonedit.assign(record.line, member, values[key])
    return changes
