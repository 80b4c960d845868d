"""Telling which layout a record has, and which of its lists is to be read."""

import re
from collections.abc import Container, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from normalizer.formats.standoff.jsonl.layouts import (
    ANY_KEY,
    LAYOUTS,
    MENTION_KEYS,
    USUAL_KEYS,
    Layout,
    Path,
    value_at,
    with_mention_under,
)

Fields = dict[str, Any]  # a record's values, by key
_NO_TEXT_KEYS = ("id", "annotator", "created_at", "updated_at")
_NUMBERED = re.compile(r"(.+)\.(-?[1-9]\d{0,8})")


class Refusal(Exception):
    """Why a record is not read."""

    def __init__(self, message: str, hint: str = "", code: str = "malformed-line") -> None:
        self.message = message
        self.hint = hint
        self.code = code


class Column(NamedTuple):
    """The user's choice of annotation: its key or its dotted keys, and an annotator's number."""

    name: str
    number: int | None = None  # from 1, or from -1

    @classmethod
    def parse(cls, spelling: str) -> "Column":
        """From `predicted`, `spans.sc` or `annotations.2`."""
        if numbered := _NUMBERED.fullmatch(spelling):
            return cls(numbered[1], int(numbered[2]))
        return cls(spelling)

    def path_in(self, keys: Container[str]) -> Path:
        """Where it is in a record with some keys, of which one may have a dot in it."""
        return (self.name,) if self.name in keys else tuple(self.name.split("."))


class Plan(NamedTuple):
    """How to read one record."""

    layout: Layout
    text: Path
    entries: Path  # of its list of spans or tags; empty if it has none
    annotator: object = None  # whose entries are read, where the list has several people's


def is_pair(record: Any) -> bool:
    """Whether it is one of spaCy's training pairs: a text, and an object with its annotation."""
    return isinstance(record, list) and list(map(type, record)) == [str, dict]


def fields_of(record: Any) -> Fields:
    """A record as one object."""
    if type(record) is dict:
        return record
    if is_pair(record):
        text, annotation = record
        return {**annotation, "text": text}
    raise Refusal(
        "The record must be of type object, or a pair of a text and an object.",
        'Write each record as {"text": …, "spans": […]}.',
        "unknown-format",
    )


def has_text(fields: Fields) -> bool:
    """Whether some layout finds a text or tokens in a record."""
    return any(_with_text(plan, fields) for plan in _candidates(tuple(fields), None).bare)


def has_known_list(fields: Fields) -> bool:
    """Whether a record has a list, even an empty one, where some layout has its annotation."""
    plans = _candidates(tuple(fields), None).by_key
    return any(isinstance(value_at(fields, plan.entries), list) for plan in plans)


def plan_for(fields: Fields, column: Column | None) -> Plan | None:
    """The first layout that explains a list of the record; failing that, one that has its text."""
    candidates = _candidates(tuple(fields), column)
    for candidate in candidates.by_key:
        items = value_at(fields, candidate.entries)
        if not items or type(items) is not list or not _fits(candidate.layout, items[0]):
            continue
        if plan := _with_text(candidate, fields):
            if plan.layout.within or plan.layout.annotator:
                return _of_one_annotator(plan, items, column)
            return _with_mention(plan, items[0]) if plan.layout.mention == ("text",) else plan
    for candidate in candidates.by_layout:
        if value_at(fields, candidate.entries) == [] and (plan := _with_text(candidate, fields)):
            return plan
    return next(filter(None, (_with_text(plan, fields) for plan in candidates.bare)), None)


class _Candidates(NamedTuple):
    """The plans that a record's keys allow, the likeliest first."""

    by_key: list[Plan]  # for a list with entries, which show their layout
    by_layout: list[Plan]  # for an empty list, of which only the key tells
    bare: list[Plan]  # for a record with no list


@lru_cache(maxsize=256)
def _candidates(keys: tuple[str, ...], chosen: Column | None) -> _Candidates:
    bare = [
        Plan(layout, text, ())
        for layout in LAYOUTS.values()
        if layout.lacks not in keys and layout.needs in (None, *keys)
        for text in layout.texts
        if text[0] in (ANY_KEY, *keys)
    ]
    listed = [plan._replace(entries=path) for plan in bare for path in _lists(plan, keys, chosen)]
    return _Candidates(
        by_key=sorted(listed, key=_rank_of_key),
        by_layout=sorted(listed, key=_rank_in_layout),
        bare=sorted(bare, key=lambda plan: plan.text != ("text",)),
    )


def _lists(plan: Plan, keys: tuple[str, ...], chosen: Column | None) -> Iterator[Path]:
    if chosen is not None:
        yield chosen.path_in(keys)
        return
    for key in plan.layout.keys:
        if key in keys:
            yield (key,)
            if plan.layout.within:
                return  # a model's predictions must not stand in for an annotation not yet made


def _rank_of_key(plan: Plan) -> int:
    if plan.layout.has_tags:
        return -1
    key = plan.entries[0]
    return USUAL_KEYS.index(key) if key in USUAL_KEYS else len(USUAL_KEYS)


def _rank_in_layout(plan: Plan) -> tuple[bool, int]:
    """Empty lists are spans rather than tags, unless no layout of spans has that key."""
    keys = plan.layout.keys
    key = plan.entries[0]
    return plan.layout.has_tags, keys.index(key) if key in keys else len(keys)


def _fits(layout: Layout, first: Any) -> bool:
    """Whether the first item of a list shows a layout."""
    if layout.has_tags:
        return not isinstance(first, list | dict)
    if type(first) is not (list if layout.has_list_entries else dict):
        return False
    if layout.within:
        return isinstance(value_at(first, (layout.within,)), list)
    if layout.has_other_entries:
        return layout.start[0] in first and layout.label[0] in first
    try:
        start, _, _ = layout.read_entry(first)
    except LookupError:
        return False
    return not (layout.has_list_entries and isinstance(start, str))


def _with_text(plan: Plan, fields: Fields) -> Plan | None:
    """The plan, with the text's own key, if the record has its text there."""
    if plan.text[-1] == ANY_KEY:
        outer = plan.text[:-1]
        key = _only_text_key(value_at(fields, outer))
        return None if key is None else plan._replace(text=(*outer, key))
    text = value_at(fields, plan.text)
    if plan.layout.counts_characters:
        return plan if type(text) is str else None
    return plan if type(text) is list and (not text or type(text[0]) is str) else None


def _with_mention(plan: Plan, first: Any) -> Plan:
    """The plan, with the key under which a list's first item has its mention."""
    if type(first) is dict and "text" not in first:
        for key in MENTION_KEYS:
            if key in first and type(first[key]) is str:
                return plan._replace(layout=with_mention_under(key, plan.layout))
    return plan


def _only_text_key(table: Any) -> str | None:
    if not isinstance(table, dict):
        return None
    keys = [key for key in table if isinstance(table[key], str) and key not in _NO_TEXT_KEYS]
    return keys[0] if len(keys) == 1 else None


def _of_one_annotator(plan: Plan, items: list[Any], column: Column | None) -> Plan:
    layout = plan.layout
    number = column and column.number
    if layout.within is None:
        users = {str(value_at(item, (str(layout.annotator),))) for item in items}
        in_order = sorted(users, key=lambda user: (len(user), user))
        user = _chosen_one(in_order, number, plan)
        return plan._replace(annotator=user) if len(users) > 1 else plan

    done = [index for index, item in enumerate(items) if not _is_marked(item, "was_cancelled")]
    if not done:
        return plan
    true = [index for index in done if _is_marked(items[index], "ground_truth")]
    index = _chosen_one(true if true and number is None else done, number, plan)
    path = (*plan.entries, index, layout.within)
    if not isinstance(value_at(items[index], (layout.within,)), list):
        raise Refusal(f"An item of '{plan.entries[0]}' has no list under '{layout.within}'.")
    return plan._replace(entries=path)


def _is_marked(item: Any, key: str) -> bool:
    return value_at(item, (key,)) is True


def _chosen_one(annotators: list[Any], number: int | None, plan: Plan) -> Any:
    key = ".".join(map(str, plan.entries))
    if number is None and len(annotators) > 1:
        raise Refusal(
            f"The record has the work of several annotators under '{key}'.",
            f"Choose each record's first with --column {key}.1, or its last with {key}.-1.",
            "unknown-format",
        )
    number = number or 1
    if abs(number) > len(annotators):
        raise Refusal(
            f"The record has the work of fewer than {abs(number)} annotators under '{key}'.",
            f"Choose each record's last with --column {key}.-1.",
            "unknown-format",
        )
    return annotators[number - 1 if number > 0 else number]


def items_of(fields: Fields, plan: Plan) -> list[Any]:
    """The list of entries or tags that a plan reads."""
    items: list[Any] = value_at(fields, plan.entries) if has_list(plan) else []
    return items


def has_list(plan: Plan) -> bool:
    """Whether the record has a list of entries, which one that no annotator has done lacks."""
    within = plan.layout.within
    return plan.entries[-1:] == (within,) if within else bool(plan.entries)
