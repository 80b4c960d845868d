"""What a record holds besides the list that is read, and that seems to be annotation too."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from normalizer.formats.columns.tags import is_tag
from normalizer.formats.standoff.jsonl.entries import text_of
from normalizer.formats.standoff.jsonl.layouts import value_at
from normalizer.formats.standoff.jsonl.plans import (
    Column,
    Fields,
    Plan,
    Refusal,
    has_list,
    plan_for,
)
from normalizer.model.words import without_spaces

_ANNOTATION_KEY = re.compile(
    r"(?<![a-z])(?:entit(?:y|ies)|ents?|spans?|labels?|annotations?|tags?|ner|bio|iob2?"
    r"|mentions?|extractions?|predictions?)(?![a-z])",
    re.IGNORECASE,
)
_OFFSET_KEY = re.compile(r"(?i:(?<![a-z])(?:start|begin|offsets?|pos|position|span))(?![a-z])")
_GRAMMAR_KEY = re.compile(r"(?<![a-z])(?:[ux]?pos|chunk|dep)(?![a-z])", re.IGNORECASE)
_ENCODED = re.compile(r"""\s*(?:```\w*\s*)?(?:\[\s*[\[{(]|\{\s*["']|\[\s*["'](?:O|[BI]-))""")
_END_TAG = re.compile(r"</\w+>")
_ENTITY_END_TAG = re.compile(r"(?i)</(?:per|person|loc|location|org|organi[sz]ation|misc|enamex)>")
_DEEPEST = 5
_SPANS = '"spans": [{"start": 0, "end": 3, "label": "PER"}]'


class _Kind(NamedTuple):
    """What a value seems to be, and the way to get it read."""

    description: str
    hint: str = f"Write each record's entities as {_SPANS}."


_OFFSETS = _Kind("spans in an unknown layout")
_TABLE = _Kind("a nested table of labels and offsets")
_MENTIONS = _Kind("mentions without offsets", f"Give each mention its place, as in {_SPANS}.")
_TAGS = _Kind("tags without their tokens", "List the tokens, as strings, under 'tokens'.")
_TAGGED_TOKENS = _Kind(
    "tokens that hold their own tags", "List the tokens under 'tokens', their tags under 'tags'."
)
_PIECES = _Kind(
    "a pipeline's tags of word pieces", 'Run the pipeline with aggregation_strategy="simple".'
)
_STRING = _Kind("annotation inside a string")
_CLASSES = _Kind("classes of the whole text, or other annotation that is no spans")


class Stray(NamedTuple):
    """Annotation that is not read."""

    key: str
    size: int
    kind: _Kind | None  # None if --column would read it
    is_grammar: bool = False  # such as parts of speech, which a test text may have

    def refusal(self) -> Refusal:
        """For a record, or a file, that has no other annotation."""
        if self.kind is None:
            message = f"The annotation seems to be under '{self.key}'."
            hint = f"Read it with --column {self.key}, or remove it if it holds no entities."
            return Refusal(message, hint, "unknown-format")
        message = f"'{self.key}' seems to hold {self.kind.description}."
        hint = f"{self.kind.hint} For a test text, remove that key."
        return Refusal(message, hint, "unknown-format")


def strays_of(fields: Fields, plan: Plan, text: str) -> Iterator[Stray]:
    """Whatever looks like annotation under the keys that a plan does not read."""
    read_key = plan.entries[0] if plan.entries else None
    for key, value in fields.items():
        if not value or key == read_key or (key,) == plan.text:
            continue
        if type(value) is list or type(value) is dict:
            if not _is_read_apart(key, value, plan) and (stray := _stray(fields, key, plan, text)):
                yield stray
        elif read_key is None and (kind := _kind_of_scalar(fields, key)):
            yield Stray(key, 1, kind)


def require_untagged(text: str) -> None:
    """Raises Refusal if the text of a record that lists no annotation holds some itself."""
    if "</" in text and _ENTITY_END_TAG.search(text):
        raise Refusal(
            "The text seems to have its entities in tags.",
            'Save it as tagged text. If the tags are only text, add "spans": [].',
            "unknown-format",
        )


def _is_read_apart(key: str, value: Any, plan: Plan) -> bool:
    if key == "relations":
        return isinstance(value, list)
    return key in ("meta", "tokens") and bool(plan.entries)


def _kind_of_scalar(fields: Fields, key: str) -> _Kind | None:
    value = fields[key]
    is_other_string = isinstance(value, str) and key not in ("text", "html")
    if is_other_string and (_ENCODED.match(value) or _END_TAG.search(value)):
        return _STRING
    if _OFFSET_KEY.match(key) and type(value) is int and "label" in fields:
        return _OFFSETS
    is_prodigys = "answer" in fields  # its `label` says what the annotator was asked about
    if _ANNOTATION_KEY.fullmatch(key) and not is_prodigys:
        return _CLASSES
    return None


def _stray(fields: Fields, key: str, plan: Plan, text: str) -> Stray | None:
    value = fields[key]
    is_named = _ANNOTATION_KEY.search(key) is not None
    if _is_tag_column(fields, value, plan, is_named=is_named):
        return Stray(key, 1, None, is_grammar=_GRAMMAR_KEY.search(key) is not None)
    if key == "tokens":
        return Stray(key, 1, _TAGGED_TOKENS) if _holds_own_tags(value) else None
    kind = _kind_of(value, text)
    if key == "meta" and kind is not _TABLE:
        return None
    if kind is None and is_named and not _is_hollow(value) and key != "tags":
        kind = _CLASSES
    if kind is None:
        return None
    inner = [f"{key}.{name}" for name in value] if isinstance(value, dict) else []
    readable = [name for name in (key, *inner) if _can_read(fields, name)]
    return Stray(readable[0], len(value), None) if readable else Stray(key, len(value), kind)


def _is_tag_column(fields: Fields, value: Any, plan: Plan, *, is_named: bool) -> bool:
    tokens = fields.get("tokens") if plan.layout.counts_characters else fields[str(*plan.text)]
    if not isinstance(value, list) or not isinstance(tokens, list) or value is tokens:
        return False
    if len(value) != len(tokens) or not isinstance(tokens[0], str):
        return False
    return isinstance(value[0], str | int) and (is_named or _are_tags(value))


def _are_tags(items: list[Any]) -> bool:
    return all(isinstance(item, str) and is_tag(item) for item in items)


def _holds_own_tags(tokens: Any) -> bool:
    """Whether some token has an entity's tag. spaCy's `tag` is a part of speech."""
    for token in tokens:
        values = token.values() if isinstance(token, dict) else token
        if isinstance(token, dict | list) and any(map(_is_prefixed_tag, values)):
            return True
        if isinstance(token, dict):
            keys = (key for key in token if key != "tag" and token[key])
            if any(map(_ANNOTATION_KEY.search, keys)):
                return True
    return False


def _is_prefixed_tag(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(("B-", "I-")) and value[2:].isupper()


def _is_hollow(value: Any) -> bool:
    """Whether it is only a table of empty lists, as a run that found nothing may write."""
    return isinstance(value, dict) and not any(value.values())


def _can_read(fields: Fields, name: str) -> bool:
    try:
        plan = plan_for(fields, Column(name, 1))
        if plan is None or not has_list(plan) or plan.layout.has_tags:
            return False
        text_of(fields, plan)
    except Refusal:
        return False
    return bool(value_at(fields, plan.entries))


def _kind_of(value: Any, text: str, depth: int = 0) -> _Kind | None:
    """What a value seems to be by its content. A list is judged by its first item."""
    if depth > _DEEPEST or not value:
        return None
    if isinstance(value, dict):
        if _has_offsets(value):
            return _PIECES if {"entity", "word"} <= value.keys() else _OFFSETS
        kinds = (_kind_of(member, text, depth + 1) for member in value.values())
        kind = next(filter(None, kinds), None)
        return _TABLE if kind is _OFFSETS and depth == 0 else kind
    if not isinstance(value, list):
        return None
    first = value[0]
    if isinstance(first, str):
        return _kind_of_strings(value, text)
    if type(first) is int:
        is_range = depth > 1 and type(value_at(value, (1,))) is int and 0 <= first < value[1]
        has_label = isinstance(value_at(value, (2,)), str)
        return _OFFSETS if has_label or is_range else None
    kind = _kind_of(first, text, depth + 1)
    if kind is None and isinstance(first, dict) and _names_mention(first, text):
        return _MENTIONS
    return kind


def _has_offsets(table: dict[str, Any]) -> bool:
    """Whether it has a number, or a list, under a key like `start`, and something to label it."""
    values = [value for key, value in table.items() if _OFFSET_KEY.search(key)]
    if not any(isinstance(value, int | list) for value in values):
        return False
    return any(isinstance(value, str | list) for value in table.values())


def _kind_of_strings(items: list[Any], text: str) -> _Kind | None:
    if _are_tags(items):
        return _TAGS
    if not _is_in(items[0], text):
        return None
    if any(type(item) is int for item in items):
        return _OFFSETS
    only_divides_text = without_spaces("".join(map(str, items))) == without_spaces(text)
    return None if only_divides_text else _MENTIONS


def _names_mention(table: dict[str, Any], text: str) -> bool:
    strings = [value for value in table.values() if isinstance(value, str)]
    return any(_is_in(string, text) for string in strings)


def _is_in(string: str, text: str) -> bool:
    return len(string) > 1 and string in text


def unexplained(fields: Fields, column: Column, text: str) -> Refusal:
    """For a record whose chosen annotation is in no layout."""
    kind = _kind_of(value_at(fields, column.path_in(fields)), text)
    return Stray(column.name, 1, kind or _CLASSES).refusal()


def without_text(fields: Fields) -> Refusal:
    """For a record in which no layout finds a text."""
    if "text" in fields:
        return Refusal("A value in 'text' must be of type string.")
    if _has_offsets(fields):
        message = "This seems to be a span without its text."
        return Refusal(message, f'Write each record as {{"text": …, {_SPANS}}}.', "unknown-format")
    keys = ", ".join(list(fields)[:8]) or "none"
    return Refusal(
        f"The record has no 'text', and no 'tokens' that are strings. Its keys: {keys}.",
        f'Write each record as {{"text": …, {_SPANS}}}.',
        "unknown-format",
    )
