"""Picking a document's XSD or RELAX NG from a folder, by the namespace of its root."""

import posixpath
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from lxml import etree

from normalizer.formats.inline import libxml
from normalizer.formats.inline.doctype import last_part
from normalizer.formats.inline.schema_files import NAMESPACES, SchemaFiles

_XSI = "{http://www.w3.org/2001/XMLSchema-instance}"
# An import is no part: it brings in another namespace.
_PARTS = etree.XPath(
    "/*/xsd:include/@schemaLocation | /*/xsd:redefine/@schemaLocation | //rng:*/@href",
    namespaces=NAMESPACES,
)
_DECLARATIONS = etree.XPath("/xsd:schema/xsd:element | //rng:element", namespaces=NAMESPACES)
_NAME = etree.XPath("normalize-space(@name | rng:name)", namespaces=NAMESPACES)
_OWN_NAMESPACE = etree.XPath(
    "/*/@targetNamespace | (ancestor-or-self::* | rng:name)/@ns", namespaces=NAMESPACES
)


class _Name(NamedTuple):
    namespace: str
    local: str


class _Outline(NamedTuple):
    """What a schema declares, with its parts."""

    elements: set[_Name]
    parts: set[str]


def hinted_schema(root: etree._Element) -> str:
    """The name of the file that a root's `xsi` attributes give for its own namespace, if any."""
    namespace = _name_of(root).namespace
    if not namespace:
        return last_part(root.get(f"{_XSI}noNamespaceSchemaLocation", "").strip())
    words = root.get(f"{_XSI}schemaLocation", "").split()
    addresses = dict(zip(words[0::2], words[1::2], strict=False))
    return last_part(addresses.get(namespace, ""))


class SchemaChoice:
    """Tells which schemas of a folder are for a root. The files are parsed only if it is asked."""

    def __init__(self, files: SchemaFiles) -> None:
        self._files = files
        self._candidates: dict[_Name, list[str]] = {}

    def candidates(self, root: etree._Element) -> list[str]:
        """Those that declare the root or else have its namespace, and are no part of another."""
        name = _name_of(root)
        if name not in self._candidates:
            self._candidates[name] = self._candidates_for(name)
        return self._candidates[name]

    def _candidates_for(self, root: _Name) -> list[str]:
        outlines = self._outlines
        fitting = [name for name, outline in outlines.items() if root in outline.elements]
        if not fitting and root.namespace:
            fitting = [
                name
                for name, outline in outlines.items()
                if any(element.namespace == root.namespace for element in outline.elements)
            ]
        parts = {part for name in fitting for part in outlines[name].parts if part != name}
        return [name for name in fitting if name not in parts] or fitting

    @cached_property
    def _outlines(self) -> dict[str, _Outline]:
        outlines = {}
        for name in self._files.schemas:
            if not self._files.is_dtd(name):
                outlines[name] = _Outline(set(), set())
                self._add_file(name, "", outlines[name])
        return outlines

    def _add_file(self, name: str, namespace: str, outline: _Outline) -> None:
        """A part that states no namespace has that of the file which includes it."""
        if name in outline.parts or name not in self._files.contents:
            return
        outline.parts.add(name)
        parser = etree.XMLParser(resolve_entities=False)
        try:
            root = libxml.parse(self._files.contents[name], parser)
        except etree.XMLSyntaxError:
            return
        assert root is not None
        outline.elements.update(_declared(root, namespace))
        addresses: Any = _PARTS(root)
        for address in addresses:
            part = posixpath.normpath(posixpath.join(posixpath.dirname(name), address.strip()))
            self._add_file(part, _namespace_at(address.getparent(), namespace), outline)


def _declared(schema: etree._Element, namespace: str) -> Iterator[_Name]:
    declarations: Any = _DECLARATIONS(schema)
    for declaration in declarations:
        prefix, _, local = str(_NAME(declaration)).rpartition(":")
        if prefix:
            yield _Name(declaration.nsmap.get(prefix, ""), local)
        else:
            yield _Name(_namespace_at(declaration, namespace), local)


def _namespace_at(element: etree._Element, inherited: str) -> str:
    stated: Any = _OWN_NAMESPACE(element)
    return str(stated[-1]) if stated else inherited


def _name_of(element: etree._Element) -> _Name:
    namespace, _, local = str(element.tag).rpartition("}")
    return _Name(namespace.removeprefix("{"), local)
