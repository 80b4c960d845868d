"""Keeping account of all that reading JSON does not turn into spans."""

from collections import Counter
from collections.abc import Mapping, Sequence

from normalizer.formats.columns.tags import OUTSIDE_TAGS, is_tag
from normalizer.formats.standoff.countings import Range
from normalizer.formats.standoff.jsonl.entries import (
    NO_SPAN,
    RELATION,
    UNACCEPTED,
    UNACCEPTED_ANSWERS,
    UNPLACED,
)
from normalizer.formats.standoff.jsonl.layouts import value_at
from normalizer.formats.standoff.jsonl.plans import Column, Fields, Plan, Refusal, has_list
from normalizer.formats.standoff.jsonl.strays import require_untagged, strays_of, unexplained
from normalizer.model.findings import Fault

_WARNINGS = {
    UNACCEPTED: ("This span was not accepted.", ""),
    UNPLACED: (
        "This mention has no offsets, and gives no entity.",
        "It stays in the file. Give it its offsets to have it read.",
    ),
}
_VAGUE_KEYS = ("tags", "labels")  # of entities, or of anything else
_COUNTS_TOKENS = Refusal(
    "The offsets seem to count the record's tokens: as characters, they cut words.",
    "Remove 'text' to have them read as tokens, or insist with --offsets code-points.",
    "doubtful-offsets",
)


class Unread:
    """Counts the annotation that is passed over, and refuses a file that has nothing else.

    `entry_faults` takes the faults whose place is a record's start and the number of an entry.
    """

    def __init__(self, column: Column | None, entry_faults: list[Fault]) -> None:
        self.counts = Counter[str]()
        self.faults: list[Fault] = []
        self.notes: dict[str, None] = {}
        self._column = column
        self._entry_faults = entry_faults
        self._start_file()

    def _start_file(self) -> None:
        self._refusals: dict[str, Fault] = {}  # the first for each message
        self._refused = Counter[str]()
        self._has_annotation = False
        self._if_empty: tuple[Refusal, Range] | None = None
        # The keys that gave entities, each with its first record, and those that were passed over.
        self._read_keys: dict[object, Range] = {}
        self._stray_keys: set[str] = set()
        self._beside_tokens = 0
        self._counting_tokens: list[Range] = []

    def refuse(self, refusal: Refusal, place: Range) -> None:
        """Note that a record is not read. A file gets one fault for each cause."""
        message = refusal.message
        self._refused[message] += 1
        if message not in self._refusals:
            self._refusals[message] = Fault(refusal.code, *place, message, refusal.hint)

    def look_beside(self, fields: Fields, plan: Plan, text: str, place: Range) -> None:
        """Count what a record has under other keys. Raises Refusal if it has nothing else."""
        column = self._column
        if column and not plan.entries and value_at(fields, column.path_in(fields)):
            raise unexplained(fields, column, text)
        if not plan.entries:
            require_untagged(text)
        for stray in strays_of(fields, plan, text):
            self.counts[f"annotation under '{stray.key}'"] += stray.size
            if column or stray.is_grammar:
                continue
            if not plan.entries:
                raise stray.refusal()
            self._if_empty = self._if_empty or (stray.refusal(), place)
            self._stray_keys.add(stray.key)
            self.notes[f"the annotation under '{stray.key}' is not read."] = None

    def add_tags(self, tags: Sequence[str], plan: Plan, place: Range) -> None:
        """Take account of a record with tags, which are annotation even if all are O."""
        if self._has_annotation:
            return
        key = plan.entries[0]
        is_meant = self._column is not None or key not in _VAGUE_KEYS
        self._has_annotation = is_meant or any(tag in OUTSIDE_TAGS or is_tag(tag) for tag in tags)
        self._if_empty = self._if_empty or (_never_outside(key), place)

    def add_beside_tokens(self, place: Range, *, seems_to_count_them: bool) -> None:
        """Take account of a record with a text, bare tokens, and spans that store no mention."""
        self._beside_tokens += 1
        if seems_to_count_them:
            self._counting_tokens.append(place)

    def add_listed(
        self,
        fields: Fields,
        plan: Plan,
        place: Range,
        others: Mapping[int, str],
        *,
        has_entities: bool,
    ) -> None:
        """Take account of a record's list, of which `others` are the items that are no entities."""
        if has_entities:
            self._has_annotation = True
            self._read_keys.setdefault(plan.entries[0], place)
        if plan.layout.within and plan.entries:
            self._count_other_annotators(fields, plan)
        is_unaccepted = fields.get("answer") in UNACCEPTED_ANSWERS
        if is_unaccepted:
            message = f"The answer to this record is '{fields['answer']}'."
            self.faults.append(Fault("unaccepted-record", *place, message))
        for number, reason in others.items():
            record_start, _ = place
            if reason != RELATION:  # the origin counts those that hang on no span
                self.counts[reason] += 1
            if reason in _WARNINGS and not is_unaccepted:
                fault = Fault("unaccepted-record", record_start, number, *_WARNINGS[reason])
                self._entry_faults.append(fault)
            if reason in (NO_SPAN, UNPLACED) and not self._if_empty:
                self._if_empty = _without_spans(plan, reason), place

    def _count_other_annotators(self, fields: Fields, plan: Plan) -> None:
        path = plan.entries[:-2] if has_list(plan) else plan.entries
        read = plan.entries[-2] if has_list(plan) else None
        for index, work in enumerate(value_at(fields, path)):
            if index != read and value_at(work, (str(plan.layout.within),)):
                self.counts["other or cancelled annotation of a text"] += 1

    def end_file(self) -> None:
        """Make the faults of the file that was last read."""
        if self._if_empty and not self._has_annotation:
            self.refuse(*self._if_empty)
        for key in sorted(self._stray_keys.intersection(self._read_keys)):
            self.refuse(_mixed(key), self._read_keys[key])
        if len(self._counting_tokens) > self._beside_tokens / 2:
            self.refuse(_COUNTS_TOKENS, self._counting_tokens[0])
        for message, fault in self._refusals.items():
            if (count := self._refused[message]) > 1:
                fault = fault._replace(message=f"{message} This holds for {count:,} records.")
            self.faults.append(fault)
        self._start_file()


def _without_spans(plan: Plan, reason: str) -> Refusal:
    return Refusal(
        f"'{plan.entries[0]}' holds a {reason}, and the file has no span of a text.",
        "Only spans with a start, an end and a label are read.",
        "unknown-format",
    )


def _never_outside(key: object) -> Refusal:
    return Refusal(
        f"'{key}' never says O, and seems to hold parts of speech or the like.",
        f"Name the key of the entities with --column, even if it is '{key}'.",
        "unknown-format",
    )


def _mixed(key: str) -> Refusal:
    return Refusal(
        f"This record has spans only under '{key}', but others have two lists of spans.",
        f"Say which is meant, as in --column {key}.",
        "unknown-format",
    )
