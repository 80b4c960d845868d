"""Documents as other libraries give them: spaCy's `Doc`, and dictionaries with a text."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import Any

from normalizer.model.document import Document, Record, Span
from normalizer.model.errors import AnnonormError
from normalizer.model.span_objects import (
    MENTION,
    BadSpans,
    entities_of,
    fields_of,
    offsets_in,
    read_spans,
    shown,
)
from normalizer.model.words import fit_words

_SPAN_KEYS = ("spans", "entities", "ents", "label", "labels", "annotations", "ner")
_HARMLESS_KEYS = ("tokens", "sents", "cats", "meta", "metadata")  # which hold no entities
_UNACCEPTED = ("reject", "ignore")  # Prodigy's answers


def is_document(given: object) -> bool:
    """Whether something stands for one document, and not for several or for its spans."""
    return isinstance(given, Document | Mapping) or hasattr(given, "ents") or _is_pair(given)


def documents_of(given: Any, name: str) -> list[Document]:
    """One document or several, of any kind. `name` is what messages call them."""
    items = list(given) if isinstance(given, Iterable) and not is_document(given) else [given]
    if set(map(type, items)) <= {Document}:
        return items
    documents = []
    for number, item in enumerate(items, 1):
        try:
            documents.append(document_of(item))
        except BadSpans as fault:
            raise AnnonormError(f"{name.capitalize()}: document {number} has {fault}.") from None
    return documents


def document_of(given: Any) -> Document:
    """One document of any kind. Raises `BadSpans` where its entities are in doubt."""
    if isinstance(given, Document):
        return given
    if isinstance(given, Mapping):
        return _from_record(given)
    if _is_pair(given):
        text, annotations = given
        return _from_record({**annotations, "text": text})
    if not hasattr(given, "ents"):
        raise TypeError(
            "Expected a path, a binary stream, or documents: each a Document, a spaCy Doc or a "
            f"dictionary with a text, and not {shown(given)}."
        )
    if hasattr(given, "start_char"):
        raise BadSpans("the form of a span. Give its Doc or, for a sentence, its as_doc()")
    text = given.text  # which spaCy joins anew each time
    return Document(None, text, read_spans(entities_of(given), text))


def _is_pair(given: object) -> bool:
    """Whether it is a text and its annotations, as spaCy's training data has them."""
    if not isinstance(given, tuple | list) or len(given) != 2:
        return False
    return isinstance(given[0], str) and isinstance(given[1], Mapping)


def _from_record(record: Record) -> Document:
    text = record.get("text")
    lists = _span_lists(record)
    if not lists and offsets_in(record):
        raise BadSpans("the form of a span. Give a list of them with its text, as 'spans'")
    if not isinstance(text, str):
        way_out = ". For tokens with tags, use score_tags" if "tokens" in record else ""
        raise BadSpans(f"no string under 'text'{way_out}")
    if record.get("answer") in _UNACCEPTED:
        raise BadSpans(f"the answer '{record['answer']}'. Give only what was accepted")
    if not lists:
        _refuse_other_lists(record)
    id = record.get("id")
    meta = record.get("meta")
    metadata = {key: str(own) for key, own in meta.items()} if isinstance(meta, Mapping) else {}
    spans = _only_spans(lists, text, record.get("tokens"))
    return Document(None if id is None else str(id), text, spans, metadata)


def _span_lists(record: Record) -> dict[str, list[Any]]:
    """By their keys. A single value under `label` is the whole text's class."""
    lists: dict[str, Any] = {}
    for key in _SPAN_KEYS:
        value = record.get(key)
        if isinstance(value, Mapping):  # spaCy's groups
            lists |= {f"{key}.{name}": group for name, group in value.items()}
        else:
            lists[key] = value
    return {key: list(value) for key, value in lists.items() if _is_collection(value)}


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _refuse_other_lists(record: Record) -> None:
    """A record without spans must not pass for one in which nothing was found."""
    for key, value in record.items():
        is_filled = _is_collection(value) and isinstance(value, Sized) and len(value) > 0
        if is_filled and key not in _HARMLESS_KEYS:
            raise BadSpans(f"no 'spans', but '{key}', which is not read. Rename or remove it")


def _only_spans(lists: Mapping[str, list[Any]], text: str, tokens: object) -> list[Span]:
    filled = {key: read_spans(items, text) for key, items in lists.items() if items}
    if not filled:
        return []
    (key, spans), *others = filled.items()
    for other_key, other_spans in others:
        if sorted(other_spans) != sorted(spans):
            raise BadSpans(f"different spans under '{key}' and '{other_key}'. Keep one of them")
    if _may_count(tokens, spans, text) and not _store_mentions(lists[key]):
        raise BadSpans("offsets that seem to count its tokens. They must count characters")
    return spans


def _may_count(tokens: Any, spans: Sequence[Span], text: str) -> bool:
    """Whether spans fit a list of bare tokens, and not the words of the text."""
    if not _is_collection(tokens) or not all(isinstance(token, str) for token in tokens):
        return False
    ranges = [(span.start, span.end) for span in spans]
    return all(end <= len(tokens) for _, end in ranges) and not fit_words(text, ranges)


def _store_mentions(items: Iterable[Any]) -> bool:
    return all(MENTION in fields_of(item) for item in items)
