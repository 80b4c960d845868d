"""Where a file of XML or tagged text can be cut: at its documents' start tags."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from lxml import etree

from normalizer.formats.borders import Borders, lines_starting, matches, start_tags
from normalizer.formats.inline.doctype import doctype_of
from normalizer.formats.inline.lexer import CLOSE, OPEN, Tags, lex
from normalizer.formats.inline.schema_files import SchemaFiles
from normalizer.model.arrays import Ints
from normalizer.model.errors import AnnonormError
from normalizer.model.parts import Frame
from normalizer.model.source import BOM, Source

_DECLARATION = re.compile(rb"<\?xml\s")
_REPEATED = ("mult", "plus")


def xml_borders(
    beginning: Source, is_document: Callable[[str], bool], schema: SchemaFiles | None
) -> Borders | None:
    """The documents among the root's children or, if the root is none, XML documents end to end."""
    tags = lex(beginning).tags
    if not len(tags):
        return None
    first = _first_start_tag(tags, is_document)
    if first is None or first == 0:
        return Borders(_declarations) if _starts_declared(beginning) else None
    depth = int(tags.kind[:first].sum())
    _, root_end = tags.extent(0)
    opening = beginning.data[:root_end]
    if depth != 1 or not _is_valid_piecewise(opening, tags.name_of(0), schema):
        return None
    frame = Frame(opening, f"</{tags.name_of(0)}>".encode())
    return Borders(partial(start_tags, name=tags.name_of(first).encode()), frame)


def tagged_borders(beginning: Source, is_document: Callable[[str], bool]) -> Borders | None:
    """The start tags that are spelt as the first document's is."""
    tags = lex(beginning).tags
    first = _first_start_tag(tags, is_document)
    if first is None:
        return None
    return Borders(partial(_uncommented_start_tags, name=tags.name_of(first).encode()))


def _first_start_tag(tags: Tags, is_wanted: Callable[[str], bool]) -> int | None:
    rows = np.flatnonzero(tags.named(is_wanted) & (tags.kind != CLOSE))
    return int(rows[0]) if len(rows) and tags.kind[0] == OPEN else None


def _starts_declared(beginning: Source) -> bool:
    return _DECLARATION.match(beginning.data.removeprefix(BOM)) is not None


def _declarations(data: bytes) -> Ints:
    return matches(data, _DECLARATION, lines_starting(data, b"<?xml"))


def _uncommented_start_tags(data: bytes, name: bytes) -> Ints | None:
    """Tagged text has no syntax that a cut inside a comment would break."""
    return None if b"<!--" in data else start_tags(data, name)


def _is_valid_piecewise(opening: bytes, root: str, schema: SchemaFiles | None) -> bool:
    """Whether a file is valid just if all its pieces are."""
    doctype = doctype_of(opening.decode(errors="replace").encode().removeprefix(BOM))
    if doctype is None or doctype.declares_elements or b"<!ATTLIST" in doctype.subset:
        return False
    if schema is None:
        return True
    try:
        dtd = schema.load(schema.sole_dtd) if schema.sole_dtd else None
    except AnnonormError:  # the job will say what is wrong with it
        return False
    if not isinstance(dtd, etree.DTD):
        return False
    elements: list[Any] = dtd.elements()
    has_ids = any(own.type == "id" for element in elements for own in element.iterattributes())
    return not has_ids and all(_takes_any_order(own) for own in elements if own.name == root)


def _takes_any_order(element: Any) -> bool:
    """Whether an element's children may come in any number and order."""
    if element.type in ("any", "mixed"):
        return True
    content = element.content
    return content is not None and content.occur in _REPEATED and _is_choice(content)


def _is_choice(particle: Any) -> bool:
    if particle.type == "or":
        return _is_choice(particle.left) and _is_choice(particle.right)
    return bool(particle.type == "element")
