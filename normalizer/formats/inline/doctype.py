"""Parsing a document together with its DTD, which comes from memory whatever address it names."""

import os
import re
from typing import Any, NamedTuple

from lxml import etree

from normalizer.formats.inline import libxml
from normalizer.formats.inline.schema_files import Resolver, SchemaFiles, may_include

_PROLOG = re.compile(
    rb"""
    (?: \s+ | <\?.*?\?> | <!--.*?-->
      | <!DOCTYPE \s+ (?P<name>[^\s>\[]+)
        (?: [^\[>"'] | (?P<address> "[^"]*" | '[^']*' ) )*+
        (?: \[ (?P<subset> (?: <!--.*?--> | <\?.*?\?> | [^\]"'] | "[^"]*" | '[^']*' )*+ ) \] \s* )?
        >
    )*+
    (?= < (?P<root>[^\s<>/!?]+) )
    """,
    re.DOTALL | re.VERBOSE,
)
_STANDALONE = re.compile(rb"""<\?xml\s[^>]*?standalone\s*=\s*["']yes""")
_DECLARATION = re.compile(
    rb"""<!--.*?--> | <\?.*?\?> | <!(?P<kind>[A-Z]+) (?: [^>"'] | "[^"]*" | '[^']*' )*+ >""",
    re.DOTALL | re.VERBOSE,
)


class Doctype(NamedTuple):
    """What a document's prolog says of its DTD."""

    name: bytes  # the root's, if there is no DOCTYPE
    address: str  # of the external DTD, or empty
    subset: bytes  # the internal one
    is_standalone: bool
    root_start: int

    @property
    def file_name(self) -> str:
        """The name by which the DTD is picked from a folder."""
        return last_part(self.address)

    @property
    def is_plain(self) -> bool:
        """Whether the external DTD alone decides what is valid."""
        return not self.subset and not self.is_standalone

    @property
    def declares_elements(self) -> bool:
        """Whether the internal subset can be a DTD by itself."""
        return any(found["kind"] == b"ELEMENT" for found in _DECLARATION.finditer(self.subset))

    def naming(self, schema: SchemaFiles, dtd: str) -> "Doctype":
        """With one of a schema's DTDs as the external one."""
        address = schema.address_of(dtd)
        if self.address:
            return self._replace(address=address)
        # The document was not written for this DTD, so a grammar of its own gives way.
        subset = self.subset
        if self.declares_elements:
            subset = _DECLARATION.sub(_unless_grammar, subset)
        return self._replace(address=address, subset=subset, is_standalone=False)

    def prolog(self) -> bytes:
        """A prolog that says all this."""
        declaration = b'<?xml version="1.0" standalone="yes"?>' if self.is_standalone else b""
        external = b'SYSTEM "%b"' % self.address.encode() if self.address else b""
        return b"%b<!DOCTYPE %b %b [%b]>" % (declaration, self.name, external, self.subset)


class Parse(NamedTuple):
    """What libxml2 makes of a document and its DTD."""

    root: etree._Element | None
    errors: list[etree._LogEntry]
    missing: list[str]  # the files that the internal subset asks for in vain


def doctype_of(content: bytes) -> Doctype | None:
    """None if the prolog is malformed, or no root follows it."""
    prolog = _PROLOG.match(content)
    if not prolog:
        return None
    quoted_address = (prolog["address"] or b"").decode()
    return Doctype(
        name=prolog["name"] or prolog["root"],
        address=quoted_address[1:-1],
        subset=(prolog["subset"] or b"").strip(),
        is_standalone=_STANDALONE.match(content) is not None,
        root_start=prolog.end(),
    )


def with_dtd_at_hand(content: bytes, schema: SchemaFiles | None) -> Doctype | None:
    """A document's DOCTYPE, leading to the schema's DTD, if the document relies on one."""
    if schema is None:
        return None
    doctype = doctype_of(content)
    if doctype is None or not doctype.address or doctype.is_standalone:
        return None
    dtd = schema.dtd_for(doctype.file_name)
    return doctype.naming(schema, dtd) if dtd else None


def parse_with_dtd(
    doctype: Doctype, body: bytes, schema: SchemaFiles | None, *, validates: bool
) -> Parse:
    """Parse a root element under a DOCTYPE. Only the schema's own files can be included."""
    contents = schema.contents if schema else {}
    resolver = _Lenient(schema.folder if schema else os.sep, contents.get)
    parser = etree.XMLParser(
        encoding="utf-8",
        load_dtd=True,
        dtd_validation=validates,
        resolve_entities=False,
        huge_tree=True,
        recover=True,
    )
    parser.resolvers.add(resolver)
    try:
        root = libxml.parse_alone(doctype.prolog() + body, parser)
    except etree.XMLSyntaxError:
        root = None
    missing = resolver.missing if may_include(doctype.subset) else []
    return Parse(root, list(parser.error_log.filter_from_errors()), missing)


def last_part(address: str) -> str:
    """Only the last part of an address is used: a file cannot lead to any other folder."""
    return re.split(r"[/\\]", address)[-1]


class _Lenient(Resolver):
    """Takes a file that is not at hand for a blank one, so that the parse goes on."""

    def resolve(self, url: str | None, id: str | None, context: Any) -> Any:
        try:
            return super().resolve(url, id, context)
        except (FileNotFoundError, ValueError):
            return self.resolve_string(" ", context)


def _unless_grammar(declaration: re.Match[bytes]) -> bytes:
    return b"" if declaration["kind"] in (b"ELEMENT", b"ATTLIST") else declaration[0]
