"""DTD validation of large files in linear time.

For each error lxml computes a path, by counting the siblings before the element. So a large file
is first validated as it is parsed, which gives up after 100 errors. If it has any, the children of
each wide element are validated inside temporary groups, and its own content model separately.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from lxml import etree

from normalizer.formats.inline import libxml
from normalizer.formats.inline.doctype import doctype_of
from normalizer.formats.inline.schema_files import SchemaFiles
from normalizer.model import thresholds

_GROUP = "annonorm-group"
_WIDE_ELEMENTS = etree.XPath("descendant-or-self::*[*[$children]]")
_NAMESPACE = re.compile(r"\{[^}]*\}")
# Possessive, as a content model is deterministic and needs no backtracking.
_GROUP_REPEATS = {"once": "", "opt": "?+", "mult": "*+", "plus": "++"}
_ELEMENT_REPEATS = {"once": "", "opt": "?", "mult": "*", "plus": "+"}
_NEVER_MATCHES = "(?!)"


class Violation(NamedTuple):
    """What a schema objects to, and at which element if it says so."""

    element: etree._Element | None
    message: str


Validate = Callable[[etree._Element, etree.DTD], list[Violation]]


def is_large_and_valid(content: bytes, files: SchemaFiles) -> bool:
    """Whether a document is large, and a quick check proves that it follows the sole DTD."""
    if files.sole_dtd is None or len(content) <= thresholds.LARGE_XML_BYTES:
        return False
    doctype = doctype_of(content)
    if doctype is None or not doctype.is_plain:
        return False
    parser = etree.XMLParser(
        encoding="utf-8", dtd_validation=True, resolve_entities=False, huge_tree=True
    )
    parser.resolvers.add(files.resolver())
    # The document's own DOCTYPE is replaced, so that nothing but the given DTD is asked for.
    prolog = doctype.naming(files, files.sole_dtd).prolog()
    block_size = thresholds.PARSED_BYTES_AT_ONCE
    try:
        libxml.feed(prolog, parser)
        for start in range(doctype.root_start, len(content), block_size):
            libxml.feed(content[start : start + block_size], parser)
        libxml.finish(parser)
    except (etree.XMLSyntaxError, FileNotFoundError):
        return False
    # This parse does not wait to run alone. If another thread has therefore kept the DTD or a
    # module from loading, nothing is proved.
    log = parser.feed_error_log
    return not log.filter_from_errors() and not log.filter_domains(etree.ErrorDomains.IO)


def dtd_violations(root: etree._Element, dtd: etree.DTD, validate: Validate) -> list[Violation]:
    """The violations that `validate` finds. If there are any, the tree is left as it was."""
    wide_elements: Any = _WIDE_ELEMENTS(root, children=thresholds.WIDE_ELEMENT_CHILDREN)
    if not wide_elements:
        return validate(root, dtd)
    declarations = {declaration.name: declaration for declaration in dtd.iterelements()}
    violations = []
    for parent in wide_elements:
        if parent.tag in declarations and not _content_fits(parent, declarations[parent.tag]):
            message = f"Element {parent.tag} content does not follow the DTD"
            violations.append(Violation(parent, message))
        _group_children(parent)
    violations += [found for found in validate(root, dtd) if _GROUP not in found.message]
    if violations:
        etree.strip_tags(root, _GROUP)
    return violations


def _group_children(parent: etree._Element) -> None:
    """Put the children in groups, and those in groups, until few are left."""
    size = thresholds.CHILDREN_IN_GROUP
    while len(children := list(parent)) > size:
        for first in range(0, len(children), size):
            group = etree.SubElement(parent, _GROUP)
            group.extend(children[first : first + size])


def _content_fits(parent: etree._Element, declaration: Any) -> bool:
    """Whether an element that has children follows its content model."""
    if declaration.type == "any":
        return True
    if declaration.type == "empty":
        return False
    if declaration.type == "element" and parent.xpath("boolean(text()[normalize-space()])"):
        return False
    names = "".join([f"{child.tag!s} " for child in parent.iterchildren("*")])
    local_names = _NAMESPACE.sub("", names)
    return re.fullmatch(_pattern(declaration.content), local_names) is not None


def _pattern(particle: Any) -> str:
    """A content model as a regular expression over names, each followed by a space."""
    if particle.type == "pcdata":
        return _NEVER_MATCHES
    if particle.type == "element":
        return f"(?:{re.escape(particle.name)} ){_ELEMENT_REPEATS[particle.occur]}"
    separator = "|" if particle.type == "or" else ""
    body = separator.join(map(_pattern, _members(particle)))
    return f"(?:{body}){_GROUP_REPEATS[particle.occur]}"


def _members(group: Any) -> list[Any]:
    """The particles of a choice or a sequence, which libxml2 chains to the right."""
    members = [group.left]
    rest = group.right
    while rest.type == group.type and rest.occur == "once":
        members.append(rest.left)
        rest = rest.right
    return [*members, rest]
