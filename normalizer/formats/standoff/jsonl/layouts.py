"""The table of JSON layouts: where each has its text, its spans, their labels and offsets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cache, cached_property
from operator import itemgetter
from typing import Any

from normalizer.formats.standoff.countings import CODE_POINTS, UTF16, Counting

Path = tuple[str | int, ...]  # the keys and indices that lead into a JSON value
ANY_KEY = "*"  # ends the path of a text whose key the user of a tool chooses
# Where most tools list spans. Of several in one record, the first is read.
USUAL_KEYS = ("spans", "entities", "label", "labels")
# Where an entry without `text` may store its mention. `value` and `entity` often hold other things.
MENTION_KEYS = ("mention", "word", "surface", "entity_text", "span_text")


class Unit(Enum):
    """What a layout's annotation counts."""

    CHARACTERS = auto()
    TOKENS = auto()
    TOKENS_INCLUSIVE = auto()  # the end is the span's last token
    TAGS = auto()  # there are no offsets, but a tag for each token


@dataclass(frozen=True, eq=False, kw_only=True)
class Layout:
    """One way to lay out a record. An entry is one item of its list of spans."""

    # In the record.
    texts: Sequence[Path] = (("text",),)  # where the text, or the list of tokens, may be
    keys: Sequence[str] = USUAL_KEYS  # where the list may be, the layout's own key first
    within: str | None = None  # if that lists annotators' work: where each has its entries
    id: str = "id"
    needs: str | None = None  # a key without which a record is not in this layout
    lacks: str | None = None  # a key with which it is not

    # In an entry.
    start: Path = ("start",)
    end: Path = ("end",)
    label: Path = ("label",)
    mention: Path | None = ("text",)
    annotator: str | None = None
    bookkeeping: Sequence[str] = ()  # keys that hold no annotation
    required: Mapping[str, str] = field(default_factory=dict)  # in a new entry, with defaults

    unit: Unit = Unit.CHARACTERS
    native: Sequence[Counting] = (CODE_POINTS,)  # the countings that are no fault
    has_label_lists: bool = False
    has_numbered_labels: bool = False
    has_loose_mentions: bool = False  # a model respells them: in lower case, or in pieces
    has_other_entries: bool = False  # its list also holds what is no span

    @cached_property
    def has_tags(self) -> bool:
        """Whether it has a tag for each token, and no entries."""
        return self.unit is Unit.TAGS

    @cached_property
    def counts_characters(self) -> bool:
        """Whether it has a text, and not only tokens."""
        return self.unit is Unit.CHARACTERS

    @cached_property
    def has_list_entries(self) -> bool:
        """Whether its entries are lists, and not objects."""
        return isinstance(self.start[0], int)

    @cached_property
    def read_entry(self) -> Callable[[Any], tuple[Any, ...]]:
        """Gives an entry's start, end and label, or raises LookupError or TypeError."""
        paths = (self.start, self.end, self.label)
        if all(len(path) == 1 for path in paths):
            return itemgetter(*(path[0] for path in paths))
        start, end, label = map(_getter, paths)
        return lambda entry: (start(entry), end(entry), label(entry))

    @cached_property
    def plain_keys(self) -> frozenset[str | int]:
        """The keys of an entry that has nothing but its offsets and its label."""
        return frozenset([*self.start, *self.end, *self.label, "token_start", "token_end"])

    @cached_property
    def own_keys(self) -> frozenset[str | int]:
        """The keys, at any depth of an entry, that are no attributes of its span."""
        usual = self.plain_keys | {"id", "answer"}
        return usual.union(self.mention or (), self.bookkeeping, self.required)


@cache
def with_mention_under(key: str, layout: Layout) -> Layout:
    """A layout as some script or model varies it, which may respell the mention too."""
    return replace(layout, mention=(key,), has_loose_mentions=True)


def _getter(path: Path) -> Callable[[Any], Any]:
    if len(path) == 1:
        return itemgetter(*path)
    outer, inner = path
    return lambda entry: entry[outer][inner]


def value_at(value: Any, path: Path) -> Any:
    """What a path leads to, or None."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


_DOCCANO_TEXTS = (("text",), ("data",))
_TOKENS = (("tokens",),)
_TAG_KEYS = ("ner_tags", "ner", "tags", "labels")
# Label Studio counts code points, but counted UTF-16 units until 2021.
_LABEL_STUDIO_COUNTINGS = (CODE_POINTS, UTF16)

LAYOUTS = {
    "Hugging Face": Layout(texts=_TOKENS, keys=_TAG_KEYS, unit=Unit.TAGS),
    "tagged words": Layout(texts=(("words",),), keys=_TAG_KEYS, lacks="text", unit=Unit.TAGS),
    "Prodigy, and spaCy's to_json": Layout(keys=(*USUAL_KEYS, "ents")),
    "doccano, and spaCy's training pairs": Layout(
        texts=_DOCCANO_TEXTS,
        keys=("label", "entities", "labels", "spans"),
        lacks="tokenized_text",
        start=(0,),
        end=(1,),
        label=(2,),
        mention=None,
    ),
    "doccano, with ids": Layout(
        texts=_DOCCANO_TEXTS,
        keys=("annotations", *USUAL_KEYS),
        start=("start_offset",),
        end=("end_offset",),
        annotator="user",
        bookkeeping=("user", "created_at", "updated_at", "document"),
        has_numbered_labels=True,
    ),
    "Label Studio": Layout(
        texts=(("data", "text"), ("data", ANY_KEY)),
        keys=("annotations", "completions", "predictions"),
        within="result",
        start=("value", "start"),
        end=("value", "end"),
        label=("value", "labels"),
        mention=("value", "text"),
        bookkeeping=("origin", "readonly"),
        required={"from_name": "label", "to_name": "text", "type": "labels"},
        native=_LABEL_STUDIO_COUNTINGS,
        has_label_lists=True,
        has_other_entries=True,
    ),
    "Label Studio, minimal": Layout(
        keys=("label", "labels", "ner", "entities"),
        label=("labels",),
        native=_LABEL_STUDIO_COUNTINGS,
        has_label_lists=True,
    ),
    "Label Studio, minimal, with the text under another key": Layout(
        texts=((ANY_KEY,),),
        keys=("label", "labels", "ner", "entities"),
        needs="annotation_id",
        lacks="text",
        label=("labels",),
        native=_LABEL_STUDIO_COUNTINGS,
        has_label_lists=True,
    ),
    "transformers": Layout(
        keys=(*USUAL_KEYS, "ner"),
        label=("entity_group",),
        mention=("word",),
        has_loose_mentions=True,
    ),
    "LangExtract": Layout(
        keys=("extractions",),
        id="document_id",
        start=("char_interval", "start_pos"),
        end=("char_interval", "end_pos"),
        label=("extraction_class",),
        mention=("extraction_text",),
        bookkeeping=("alignment_status", "extraction_index", "group_index", "token_interval"),
        has_loose_mentions=True,
        has_other_entries=True,
    ),
    "GLiNER": Layout(
        texts=(("tokenized_text",),),
        keys=("ner",),
        start=(0,),
        end=(1,),
        label=(2,),
        mention=None,
        unit=Unit.TOKENS_INCLUSIVE,
    ),
    # With both a text and tokens, nothing would say which of them these three count.
    "typed spans": Layout(lacks="tokens", label=("type",)),
    "SpERT": Layout(texts=_TOKENS, lacks="text", label=("type",), unit=Unit.TOKENS),
    "labelled tokens": Layout(texts=_TOKENS, lacks="text", unit=Unit.TOKENS),
}
DEFAULT_LAYOUT = LAYOUTS["doccano, and spaCy's training pairs"]  # for a bare text's first spans
