"""Spans as other libraries give them, told by their keys or attributes: none is imported."""

import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

from normalizer.model.document import Span
from normalizer.model.pieces import OUTSIDE, PREFIXES, Piece, joined
from normalizer.model.words import without_spaces

# The names that a span may have for each part. `start` and `end` come last, since they count
# tokens where the others exist too, as in spaCy.
_OFFSETS = (
    ("start_char", "end_char"),
    ("start_offset", "end_offset"),
    ("start_position", "end_position"),
    ("start", "end"),
)
_SPACY_LABEL = "label_"  # beside which `label` is a hash
_GROUP = "entity_group"
_LABELS = (_GROUP, "label", "type", "entity_type", "tag")
_ENTITY = "entity"  # a pipeline's tag or a label; beside another label, often the mention
_WORD = "word"  # a pipeline's, as its tokenizer spells it
MENTION = "text"
_NAMES = (*(name for pair in _OFFSETS for name in pair), *_LABELS, _ENTITY, _WORD, MENTION)

_WORDPIECE = "##"  # stands before the rest of a word
_TOKEN_TAG = re.compile("[BI]-[A-Z_]{2,}")  # unlike B-cell
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_SHOWN = 160  # characters of a bad item

Fields = Mapping[str, Any]


class BadSpans(Exception):
    """What is wrong with some spans, in words that can follow "has" or "returned"."""


def read_spans(
    items: object, text: str | None, vet: Callable[[Span], Span] | None = None
) -> list[Span]:
    """The spans that some tuples, dictionaries or objects stand for, in a text if it is known.

    A pipeline's tagged tokens are joined. `vet` may change each other span, or raise `BadSpans`.
    """
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise BadSpans(f"{shown(items)}, which is not a list of spans")
    spans = []
    pieces = []
    for number, item in enumerate(items, 1):
        try:
            fields = fields_of(item)
            if _is_piece(fields):
                pieces.append(_piece(fields, text))
            elif fields.get(_GROUP) != OUTSIDE:
                span = _span(item, fields, text)
                spans.append(vet(span) if vet else span)
        except BadSpans as fault:
            raise BadSpans(f"{shown(item)} as item {number}, {fault}") from None
    return spans + joined(pieces, text) if text else spans


def entities_of(doc: Any) -> Any:
    """A spaCy document's `ents` or, if those were never set, its only group of `spans`."""
    groups = getattr(doc, "spans", None)
    if len(doc.ents) or not groups or doc.has_annotation("ENT_IOB"):
        return doc.ents
    if len(groups) > 1:
        raise BadSpans(
            f"no ents but several groups of spans ({', '.join(groups)}), of which "
            "Document(None, doc.text, doc.spans[name]) takes one"
        )
    return next(iter(groups.values()))


def fields_of(item: Any) -> Fields:
    """A dictionary as it is, or those of an object's attributes that a span may have."""
    if isinstance(item, Mapping):
        return item
    if isinstance(item, tuple | list) and not hasattr(item, "_fields"):
        return {}
    fields = {name: getattr(item, name) for name in _NAMES if hasattr(item, name)}
    if hasattr(item, _SPACY_LABEL):
        fields["label"] = item.label_
    return fields


def offsets_in(fields: Fields) -> tuple[Any, Any] | None:
    """A span's start and end as they are given, or None if it names neither."""
    for start, end in _OFFSETS:
        if start in fields or end in fields:
            return fields.get(start), fields.get(end)
    return None


def label_fault(label: object) -> str | None:
    """What keeps a value from being a label, in words that can follow what bears it."""
    if not isinstance(label, str | None):
        return f"whose label is {shown(label)} and not a string"
    if not label or label.isspace():
        return "which has no label"
    if _UNPRINTABLE.search(label):
        return f"whose label, {label!r}, holds a character that cannot be printed"
    return None


def shown(value: object) -> str:
    """A value as Python writes it, shortened and on one line."""
    return textwrap.shorten(repr(value)[: 2 * _SHOWN], _SHOWN, placeholder="…")


def _labels_in(fields: Fields) -> dict[str, Any]:
    return {name: fields[name] for name in (_SPACY_LABEL, *_LABELS) if fields.get(name) is not None}


def _is_piece(fields: Fields) -> bool:
    """Whether it is one token from a transformers pipeline that does not aggregate."""
    tag = fields.get(_ENTITY)
    if tag is None or _labels_in(fields):
        return False
    return _WORD in fields or tag == OUTSIDE or str(tag).startswith(PREFIXES)


def _piece(fields: Fields, text: str | None) -> Piece:
    if text is None:
        raise BadSpans(
            "which is one token of an entity. Tokens can be joined only in their text: "
            "give documents, or give the pipeline an aggregation_strategy"
        )
    start, end = offsets_in(fields) or (None, None)
    span = _checked(start, end, fields[_ENTITY], text)
    if span.label in PREFIXES:
        raise BadSpans("whose tag has no label")
    return Piece(span, is_inside_word=str(fields.get(_WORD)).startswith(_WORDPIECE))


def _span(item: Any, fields: Fields, text: str | None) -> Span:
    offsets = offsets_in(fields)
    label = _label(fields)
    is_triple = isinstance(item, Sequence) and not isinstance(item, str) and len(item) == 3
    if is_triple and (offsets is None or label is None):
        return _checked(item[0], item[1], item[2], text)
    if offsets is None:
        if isinstance(item, Mapping):
            raise BadSpans("which has no start and end in characters")
        raise BadSpans("which is not a start, an end and a label")
    span = _checked(*offsets, label, text)
    if _TOKEN_TAG.fullmatch(span.label):
        raise BadSpans(f"whose label is a token's tag. Under the key '{_ENTITY}', tags are joined")
    _check_mention(span, fields, text)
    return span


def _label(fields: Fields) -> Any:
    labels = _labels_in(fields)
    if not labels:
        return fields.get(_ENTITY)
    (name, label), *others = labels.items()
    for other_name, other in others:
        if other != label:
            raise BadSpans(f"whose '{name}' and '{other_name}' disagree on its label")
    return label


def _check_mention(span: Span, fields: Fields, text: str | None) -> None:
    """A stored mention gives away offsets that count tokens, or that belong to another text."""
    mention = fields.get(MENTION)
    if text is None:
        if isinstance(mention, str) and len(without_spaces(mention)) > span.end - span.start:
            raise BadSpans("whose text is longer than its offsets, which must count characters")
        return
    held = text[span.start : span.end]
    if (
        isinstance(mention, str)
        and without_spaces(mention).casefold() != without_spaces(held).casefold()
    ):
        raise BadSpans(f"whose offsets hold {shown(held)}. They must count this text's characters")
    if span.label == held and not _labels_in(fields):
        raise BadSpans(f"which has no label, as its '{_ENTITY}' is its mention")


def _checked(start: Any, end: Any, label: Any, text: str | None) -> Span:
    for name, offset in (("start", start), ("end", end)):
        if offset is None:
            raise BadSpans(f"which has no {name}")
        if not _is_integer(offset):
            raise BadSpans(f"whose {name} is {shown(offset)} and not an integer")
        if text is not None and not 0 <= offset <= len(text):
            raise BadSpans(f"whose {name}, {offset}, is outside a text of {len(text)} characters")
    if end < start:
        raise BadSpans("which ends before it starts")
    if fault := label_fault(label):
        raise BadSpans(fault)
    return Span(int(start), int(end), str(label))


def _is_integer(value: Any) -> bool:
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))
