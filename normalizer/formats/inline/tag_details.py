"""The attributes of entities' start tags, as the details of their spans."""

import re
from collections.abc import Collection, Mapping
from functools import cache, cached_property

from normalizer.formats.inline.lexer import ATTRIBUTE, Tags
from normalizer.formats.inline.markers import InlineOrigin
from normalizer.formats.inline.subsets import Subsets
from normalizer.formats.inline.vocabulary import Vocabulary
from normalizer.model.arrays import Ints
from normalizer.model.details import Attribute, DeferredDetails, Details

# The attributes in which corpora commonly give an entity's type.
_TYPE_ATTRIBUTE = re.compile(r"\s(type|class|cat|categ|category|label|tag|sem)\s*=", re.IGNORECASE)


class TagDetails(DeferredDetails):
    """The details of each span of an origin. They are parsed when the first is asked for.

    Namespace declarations are left out, and so is the attribute that gives an element its label.
    """

    def __init__(self, origin: InlineOrigin, vocabulary: Vocabulary, subsets: Subsets) -> None:
        self._origin = origin
        self._vocabulary = vocabulary
        self._subsets = subsets

    def __len__(self) -> int:
        return len(self._origin.opening)

    def build(self, code: int) -> Details:
        """One span's details."""
        return self._parsed[code]

    def __reduce__(self) -> tuple[type[list[Details]], tuple[list[Details]]]:
        """Spans that go to another process take their details along, and not the whole source."""
        return list, (self._parsed,)

    @cached_property
    def _parsed(self) -> list[Details]:
        origin = self._origin
        starts = origin.cuts.starts[origin.opening]
        ends = origin.cuts.ends[origin.opening]
        given = self._subsets.attributes_of(origin.source.data, starts, ends)
        label_attributes = cache(self._vocabulary.label_attributes)
        distinct_details = []
        for tag, values in zip(given.tags, given.values, strict=True):
            element, *_ = tag.strip("</> ").split()
            distinct_details.append(_details_of(tag, values, label_attributes(element)))
        return [distinct_details[code] for code in given.code.tolist()]


def _details_of(tag: str, values: Mapping[str, str], label_attributes: Collection[str]) -> Details:
    """The attributes that a tag spells out. `values` has theirs by their names in lower case."""
    by_key = {}
    for name, *_ in ATTRIBUTE.findall(tag):
        key = name.lower()
        if key in values and key not in label_attributes and not key.startswith("xmlns"):
            by_key[key] = Attribute("attribute", name, values[key])
    return Details(attributes=tuple(by_key.values()))


def notes_on_types(data: bytes, tags: Tags, start_tags: Ints, vocabulary: Vocabulary) -> list[str]:
    """A note on each element that is labelled by its name, while an attribute may be its type."""

    def is_of_unknown_meaning(name: str) -> bool:
        return not vocabulary.rules_for(name) and not vocabulary.is_common(name)

    if not vocabulary.task.presumes:
        return []
    start_tags = start_tags[tags.named(is_of_unknown_meaning)[start_tags]]
    _, spellings = tags.spellings(data, start_tags[~tags.are_bare(start_tags)])
    typed = {
        (tag[1:].split()[0], attribute[1])
        for tag in spellings
        if (attribute := _TYPE_ATTRIBUTE.search(tag))
    }
    return [
        f"Each <{element}> has the label {vocabulary.plain(element)}, whatever its {attribute}=. "
        "To take that for the label: markup.entity in a --task file."
        for element, attribute in sorted(typed)
    ]
