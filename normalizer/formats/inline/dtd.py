"""DTD validation of large files in linear time.

For each error lxml computes a path, by counting the siblings before the element. So a large file
is first validated as it is parsed, which gives up after 100 errors. If it has any, the children of
each wide element are validated inside temporary groups, and its own content model separately.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lxml import etree

from normalizer.model import thresholds

_GROUP = "annonorm-group"
_WIDE_ELEMENTS = etree.XPath("descendant-or-self::*[*[$children]]")
_PLAIN_PROLOG = re.compile(
    rb"(?:\s+|<\?[^>]*>|<!--.*?-->|<!DOCTYPE\s+(?P<declared>[^\s>\[]+)[^>\[]*>)*+(?=<(?P<root>[\w.:-]+))",
    re.DOTALL,
)
_REPEATS = {"once": "", "opt": "?", "mult": "*", "plus": "+"}

Errors = list[tuple[etree._Element | None, str]]


def is_large_and_valid(content: bytes, dtd_path: str) -> bool:
    """The file's own DOCTYPE is replaced, so that nothing but the given DTD is opened."""
    prolog = _PLAIN_PROLOG.match(content) if len(content) > thresholds.LARGE_XML_BYTES else None
    if not prolog or prolog["declared"] not in (None, prolog["root"]):
        return False
    parser = etree.XMLParser(
        encoding="utf-8", dtd_validation=True, resolve_entities=False, huge_tree=True
    )
    address = Path(dtd_path).resolve().as_uri().encode()
    try:
        parser.feed(b'<!DOCTYPE %b SYSTEM "%b">' % (prolog["root"], address))
        for start in range(prolog.end(), len(content), thresholds.PARSED_BYTES_AT_ONCE):
            parser.feed(content[start : start + thresholds.PARSED_BYTES_AT_ONCE])
        parser.close()
    except etree.XMLSyntaxError:
        return False
    return not parser.feed_error_log.filter_from_errors()


def dtd_errors(
    root: etree._Element, dtd: etree.DTD, validate: Callable[[etree._Element, etree.DTD], Errors]
) -> Errors:
    """The errors that `validate` finds. The tree is left as it was."""
    wide: Any = _WIDE_ELEMENTS(root, children=thresholds.WIDE_ELEMENT_CHILDREN)
    if not wide:
        return validate(root, dtd)
    declarations = {declaration.name: declaration for declaration in dtd.iterelements()}
    errors: Errors = []
    for parent in wide:
        if parent.tag in declarations and not _content_fits(parent, declarations[parent.tag]):
            errors.append((parent, f"Element {parent.tag} content does not follow the DTD"))
        while len(children := list(parent)) > thresholds.CHILDREN_IN_GROUP:
            for first in range(0, len(children), thresholds.CHILDREN_IN_GROUP):
                etree.SubElement(parent, _GROUP).extend(
                    children[first : first + thresholds.CHILDREN_IN_GROUP]
                )
    errors += [error for error in validate(root, dtd) if _GROUP not in error[1]]
    if errors:
        etree.strip_tags(root, _GROUP)
    return errors


def _content_fits(parent: etree._Element, declaration: Any) -> bool:
    if declaration.type in ("any", "empty"):
        return bool(declaration.type == "any")
    if declaration.type == "element" and parent.xpath("boolean(text()[normalize-space()])"):
        return False
    names = "".join([f"{child.tag!s} " for child in parent.iterchildren("*")])
    return re.fullmatch(_pattern(declaration.content), re.sub(r"\{[^}]*\}", "", names)) is not None


def _pattern(particle: Any) -> str:
    """A content model as a regular expression over names, each followed by a space."""
    parts = []
    kind, repeat = particle.type, _REPEATS[particle.occur]
    if kind in ("pcdata", "element"):
        return "(?!)" * (kind == "pcdata") or f"(?:{re.escape(particle.name)} ){repeat}"
    while True:  # libxml2 chains a group's members to the right
        parts.append(_pattern(particle.left))
        particle = particle.right
        if particle.type != kind or particle.occur != "once":
            break
    body = ("|" if kind == "or" else "").join([*parts, _pattern(particle)])
    return f"(?:{body}){repeat}{'+' * bool(repeat)}"  # DTDs are deterministic: no backtracking
