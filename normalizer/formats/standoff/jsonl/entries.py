"""Reading a record's list of entries: which are entities, and where those lie in the text."""

import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from operator import itemgetter
from typing import Any, NamedTuple

from normalizer.formats.standoff.countings import Range
from normalizer.formats.standoff.jsonl.layouts import Layout, Unit, value_at
from normalizer.formats.standoff.jsonl.plans import Fields, Plan, Refusal, items_of
from normalizer.model.words import fit_words

UNACCEPTED_ANSWERS = ("reject", "ignore")
# Why an entry is no entity. Each is also the name under which `convert` counts it.
UNACCEPTED = "span that was not accepted"
UNPLACED = "mention without offsets"
RELATION = "relation"
OF_ANOTHER_ANNOTATOR = "span of another annotator"
NO_SPAN = "result that is no labelled span"

_LIST_ENTRY_SIZE = 3
_UNKNOWN_TOKENS = ("[UNK]", "<unk>")
_start_of = itemgetter("start")


class Entry(NamedTuple):
    """An entity, with its offsets in characters. One item may give several, by its labels."""

    number: int  # of its item in the list
    start: int
    end: int
    label: str
    mention: str | None


class Listing(NamedTuple):
    """A record's entities, and why each other item is none, by its number."""

    entries: list[Entry]
    others: dict[int, str]
    is_plain: bool  # no entry has an id, a stored mention or any other key


_NO_LISTING = Listing([], {}, is_plain=True)
# Entry's own constructor takes twice as long, which shows in the time to read a file.
_new_entry = partial(tuple.__new__, Entry)


def text_of(fields: Fields, plan: Plan) -> str:
    """A record's text. Bare tokens get a space between them."""
    text: str | list[str] = value_at(fields, plan.text)
    if isinstance(text, str):
        return text
    try:
        return " ".join(text)
    except TypeError:
        raise Refusal("Tokens must all be strings.") from None


def token_ranges(fields: Fields, plan: Plan) -> list[Range]:
    """Where the record's tokens lie in its text, if it says."""
    if plan.layout.counts_characters:
        ranges = [(value_at(own, ("start",)), value_at(own, ("end",))) for own in _tokens(fields)]
        return [(start, end) for start, end in ranges if type(start) is type(end) is int]
    tokens = value_at(fields, plan.text)
    starts = accumulate((len(token) + 1 for token in tokens), initial=0)
    return [(start, start + len(token)) for start, token in zip(starts, tokens, strict=False)]


def _tokens(fields: Fields) -> Sequence[Any]:
    """The tokens that stand beside a text, if they have offsets."""
    tokens = fields.get("tokens")
    if isinstance(tokens, list) and tokens and isinstance(tokens[0], dict) and "end" in tokens[0]:
        return tokens
    return ()


def has_bare_tokens(fields: Fields) -> bool:
    """Whether a record lists its tokens as strings."""
    tokens = fields.get("tokens")
    return isinstance(tokens, list) and bool(tokens) and isinstance(tokens[0], str)


def seem_to_count_tokens(entries: Sequence[Entry], text: str, token_count: int) -> bool:
    """Whether all entries are ranges of some tokens, and not all are whole words of the text."""
    ranges = [(entry.start, entry.end) for entry in entries]
    are_tokens = all(0 <= start <= end <= token_count for start, end in ranges)
    # Where each character is a token, both readings are the same.
    return are_tokens and token_count < len(text) and not fit_words(text, ranges)


def entries_cutting_tokens(fields: Fields, entries: Sequence[Entry]) -> list[Entry]:
    """The entries that have an edge inside one of the tokens that stand beside a text."""
    tokens = _tokens(fields)
    cutting = []
    try:
        for entry in entries if tokens else ():
            _, start, end, _, _ = entry
            first = tokens[bisect_right(tokens, start, key=_start_of) - 1]
            last = first
            if end > first["end"]:
                last = tokens[bisect_right(tokens, end, key=_start_of) - 1]
            if first["start"] < start < first["end"] or last["start"] < end < last["end"]:
                cutting.append(entry)
    except (LookupError, TypeError):
        raise Refusal("Each token must have a 'start' and an 'end' of type integer.") from None
    return cutting


def listing_of(fields: Fields, plan: Plan, text: str) -> Listing:
    """The entities that a record lists. Raises Refusal for an item that is malformed."""
    layout = plan.layout
    items = items_of(fields, plan)
    if not items:
        return _NO_LISTING
    is_plain = _are_plain(items, plan)
    others = {} if is_plain else _others(items, plan)
    if fields.get("answer") in UNACCEPTED_ANSWERS:
        others = dict.fromkeys(range(len(items)), UNACCEPTED)
    read_entry = layout.read_entry
    entries = []
    mention = None
    for number, item in enumerate(items):
        if number in others:
            continue
        try:
            start, end, label = read_entry(item)
        except (LookupError, TypeError):
            raise _incomplete(plan) from None
        if type(start) is not int or type(end) is not int:
            raise Refusal(f"An offset in '{plan.entries[0]}' must be of type integer.")
        if not is_plain:
            mention = _mention(item, text, (start, end), plan)
        if type(label) is str:
            entries.append(_new_entry((number, start, end, label, mention)))
        else:
            entries += [Entry(number, start, end, own, mention) for own in _labels(label, plan)]
    if entries and not layout.counts_characters:
        tokens = token_ranges(fields, plan)
        entries = [_in_characters(entry, tokens, text, layout.unit) for entry in entries]
    return Listing(entries, others, is_plain)


def _are_plain(items: list[Any], plan: Plan) -> bool:
    """Whether some items have nothing but their offsets and one label, as most do."""
    layout = plan.layout
    try:
        if layout.has_list_entries:
            return sum(map(len, items)) == _LIST_ENTRY_SIZE * len(items)
        is_flat = not (layout.has_label_lists or layout.has_other_entries)
        return is_flat and all(map(layout.plain_keys.issuperset, items))
    except TypeError:
        return False


def _others(items: list[Any], plan: Plan) -> dict[int, str]:
    layout = plan.layout
    others: dict[int, str] = {}
    if layout.has_list_entries:
        return others
    for number, item in enumerate(items):
        if type(item) is not dict:
            raise _incomplete(plan)
        if "answer" in item and item["answer"] in UNACCEPTED_ANSWERS:
            others[number] = UNACCEPTED
        elif plan.annotator and str(item.get(layout.annotator)) != plan.annotator:
            others[number] = OF_ANOTHER_ANNOTATOR
        elif layout.has_other_entries and (reason := _why_no_span(item, layout)):
            others[number] = reason
    return others


def _why_no_span(item: dict[str, Any], layout: Layout) -> str | None:
    if "from_id" in item:
        return RELATION
    if not value_at(item, layout.label):
        return NO_SPAN
    if value_at(item, layout.start) is None:
        return UNPLACED
    return None


def _incomplete(plan: Plan) -> Refusal:
    layout = plan.layout
    subject = f"Each span in '{plan.entries[0]}' must"
    if layout.has_list_entries:
        return Refusal(f"{subject} list a start, an end and a label.")
    return Refusal(
        f"{subject} have '{layout.start[-1]}', '{layout.end[-1]}', '{layout.label[-1]}'."
    )


def _mention_for_label(plan: Plan) -> Refusal:
    return Refusal(
        f"A span in '{plan.entries[0]}' seems to have its mention where its label should be.",
        "Write each span as [start, end, label].",
        "unknown-format",
    )


def _labels(label: Any, plan: Plan) -> list[str]:
    layout = plan.layout
    if layout.has_numbered_labels and type(label) is int:
        return [str(label)]
    if layout.has_label_lists and isinstance(label, list) and set(map(type, label)) == {str}:
        return label
    raise Refusal(f"A label in '{plan.entries[0]}' must be of type string.")


def _mention(item: Any, text: str, offsets: Range, plan: Plan) -> str | None:
    """An entry's stored mention, without the respelling that is usual in its layout."""
    layout = plan.layout
    held = text[slice(*offsets)]
    if layout.mention is None:
        if len(item) > _LIST_ENTRY_SIZE and value_at(item, layout.label) == held:
            raise _mention_for_label(plan)
        return None
    stored = value_at(item, layout.mention)
    if stored is None:
        return None
    if type(stored) is not str:
        raise Refusal("A span's stored text must be of type string.")
    if stored == held:
        return held
    if layout.has_loose_mentions:
        has_gaps = any(token in stored for token in _UNKNOWN_TOKENS)
        return held if has_gaps or _letters(stored) == _letters(held) else stored
    if layout.has_label_lists and stored not in text:
        return stored.replace("\\n", "\n")  # Label Studio spells a line end out
    return stored


def _letters(text: str) -> str:
    """Without case, accents, spaces and the marks of word pieces."""
    decomposed = unicodedata.normalize("NFKD", text.replace("Ġ", "")).casefold()
    return "".join(filter(str.isalnum, decomposed))


def _in_characters(entry: Entry, tokens: Sequence[Range], text: str, unit: Unit) -> Entry:
    is_inclusive = unit is Unit.TOKENS_INCLUSIVE
    last = entry.end if is_inclusive else entry.end - 1
    hint = f"Count tokens from 0, with an {'inclusive' if is_inclusive else 'exclusive'} end."
    if not 0 <= entry.start <= last < len(tokens):
        raise Refusal("A span's offsets are no range of the tokens.", hint, "wrong-offsets")
    start, _ = tokens[entry.start]
    _, end = tokens[last]
    held = text[start:end]
    if entry.mention is not None and _letters(entry.mention) != _letters(held):
        raise Refusal("A span's tokens are not its stored text.", hint, "wrong-offsets")
    # As a mention, the text itself proves that these offsets count code points.
    return Entry(entry.number, start, end, entry.label, held)
