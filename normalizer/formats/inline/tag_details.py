"""The attributes of entities' start tags, as the details of their spans."""

from collections.abc import Collection
from functools import cached_property
from html import unescape

from normalizer.formats.inline.lexer import ATTRIBUTE
from normalizer.formats.inline.markers import InlineOrigin
from normalizer.model import utf8
from normalizer.model.details import Attribute, DeferredDetails, Details


class TagDetails(DeferredDetails):
    """The details of each span of an origin. They are parsed when the first is asked for.

    Namespace declarations are left out, and so are `label_attributes`, which are in lower case.
    """

    def __init__(self, origin: InlineOrigin, label_attributes: Collection[str]) -> None:
        self._origin = origin
        self._label_attributes = label_attributes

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
        codes, tags = utf8.intern(origin.source.data, starts, ends)
        distinct_details = [self._details_of(tag) for tag in tags]
        return [distinct_details[code] for code in codes.tolist()]

    def _details_of(self, tag: str) -> Details:
        by_key = {}
        for name, double_quoted, single_quoted, bare in ATTRIBUTE.findall(tag):
            key = name.lower()
            if key not in self._label_attributes and not key.startswith("xmlns"):
                value = unescape(double_quoted or single_quoted or bare)
                by_key[key] = Attribute("attribute", name, value)
        return Details(attributes=tuple(by_key.values()))
