"""PubTator's annotation lines, and the details in their last columns."""

import re
from functools import lru_cache

from normalizer.model.details import Attribute, Details

ANNOTATION = re.compile(
    r"(?P<article>[^\t]++)\t(?P<start>\d{1,15}+)\t(?P<end>\d{1,15}+)\t(?P<mention>[^\t]*+)"
    r"\t *+(?P<label>[^\t]*(?<! )|) *+(?:\t(?P<columns>.*))?"
)
_IDENTIFIER = "identifier"
_PARTS = "parts"  # of a composite mention, which follow its identifiers
_ONE_COLUMN = re.compile(r"[^\t\r\n]+")
_ONE_LINE = re.compile(r"[^\r\n]+")


@lru_cache(maxsize=2**14)
def build_details(columns: str) -> Details:
    """The details in the columns after a label. Many spans share them."""
    identifier, _, parts = columns.partition("\t")
    attributes = []
    if identifier.strip():
        attributes.append(Attribute("identifier", _IDENTIFIER, identifier.strip()))
    if parts:
        attributes.append(Attribute("attribute", _PARTS, parts))
    return Details(attributes=tuple(attributes))


def columns_for(details: Details) -> str:
    """What follows a label, for those of a span's details that a line can hold."""
    identifier = ""
    parts = ""
    for attribute in details.attributes:
        value = str(attribute.value)
        is_identifier = _IDENTIFIER in (attribute.kind, attribute.name)
        if is_identifier and not identifier and _ONE_COLUMN.fullmatch(value):
            identifier = value
        elif attribute.name == _PARTS and _ONE_LINE.fullmatch(value):
            parts = value
    return f"\t{identifier}\t{parts}".rstrip("\t")
