"""The files of a schema, held in memory. Nothing else that validates has access to any file."""

import contextlib
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

from lxml import etree

from normalizer.formats.inline import libxml
from normalizer.model.errors import AnnonormError
from normalizer.storage.listing import Listing, Location, list_resources
from normalizer.storage.resources import Resource, existing_file

Validator = etree.DTD | etree.XMLSchema | etree.RelaxNG

_VALIDATORS: dict[str, Callable[..., Validator]] = {
    ".dtd": etree.DTD,
    ".xsd": etree.XMLSchema,
    ".rng": etree.RelaxNG,
}
NAMESPACES = {
    "xsd": "http://www.w3.org/2001/XMLSchema",
    "rng": "http://relaxng.org/ns/structure/1.0",
}
_INCLUDED_ADDRESSES = etree.XPath("//xsd:*/@schemaLocation | //rng:*/@href", namespaces=NAMESPACES)
_SIGN_OF_DTD_MODULE = re.compile(rb"<!ENTITY\s+(?:%|&#\w+;)\s+\S+\s+(?:SYSTEM|PUBLIC|%)")


@dataclass(frozen=True)
class SchemaFiles:
    """One schema, or several from which each document picks, and the modules that they include."""

    path: str  # as messages show it
    folder: str  # the absolute path to which names are relative; it is never opened
    contents: Mapping[str, bytes]  # by name
    schemas: tuple[str, ...]  # the names that may be loaded; the others are modules
    is_choice: bool  # a folder or an archive, in which each document picks a schema by name

    @property
    def sole_dtd(self) -> str | None:
        """The name of the DTD that is for every document, if there is one."""
        if self.is_choice or not self.is_dtd(self.schemas[0]):
            return None
        return self.schemas[0]

    def is_dtd(self, name: str) -> bool:
        """Whether a name is that of a DTD among the `schemas`."""
        return name in self.schemas and _suffix(name) == ".dtd"

    def dtd_for(self, wanted: str) -> str | None:
        """The name of the DTD for a document that names one so, if there is one."""
        return wanted if self.is_dtd(wanted) else self.sole_dtd

    def address_of(self, name: str) -> str:
        """The URL under which the resolver serves a file."""
        return Path(self.folder, name).as_uri()

    def resolver(self) -> "Resolver":
        """Serves these files to libxml2, and no others."""
        return Resolver(self.folder, self.contents.get)

    def load(self, name: str) -> Validator:
        """One of the `schemas`, ready to validate."""
        path = os.path.join(self.path, name) if self.is_choice else self.path
        if _suffix(name) not in _VALIDATORS:
            raise AnnonormError(f"{path}: a schema's name must end in .dtd, .xsd or .rng.")
        resolver = self.resolver()
        compile_schema = partial(_VALIDATORS[_suffix(name)], file=self.address_of(name))
        try:
            return libxml.with_resolver(resolver, compile_schema)
        except etree.LxmlError as error:
            reason = f"{resolver.missing[0]} is not at hand." if resolver.missing else str(error)
            raise AnnonormError(f"{path} cannot be read as a schema: {reason}") from error


class Resolver(etree.Resolver):
    """Answers libxml2's requests with what `read` gives for a name relative to the folder."""

    def __init__(self, folder: str, read: Callable[[str], bytes | None]) -> None:
        self._folder = folder
        self._read = read
        self.missing: list[str] = []

    def resolve(self, url: str | None, id: str | None, context: Any) -> Any:
        """A file's bytes. Any other address is refused, and noted as missing."""
        name = _name_at(url or "", self._folder)
        content = None if name is None else self._read(name)
        if content is None:
            self.missing.append(name or str(url))
            libxml.refuse(url)
        return self.resolve_string(content, context, base_url=url)


def open_schema(location: Location) -> SchemaFiles:
    """Read a schema, or a folder or an archive of schemas, with every module that they include.

    A schema on disk may include any file there. One from an archive has only the archive's files.
    """
    is_directory = isinstance(location, str | os.PathLike) and os.path.isdir(location)
    listing = list_resources(location, _is_schema if is_directory else bool)
    if is_directory:
        return _with_modules_from_disk(_choice(listing, _schemas_in_directory(listing)))
    if listing.is_folder:
        return _choice(listing, {file.name: _content(file) for file in listing.files})
    (file,) = listing.files
    content = _content(file)
    name = file.name + _suffix_shown_by(content) if listing.is_nameless else file.name
    files = SchemaFiles(
        path=listing.path,
        folder=os.path.dirname(os.path.abspath(listing.path)),
        contents={name: content},
        schemas=(name,),
        is_choice=False,
    )
    is_on_disk = not listing.is_nameless and os.path.isfile(listing.path)
    return _with_modules_from_disk(files) if is_on_disk else files


def _choice(listing: Listing, contents: Mapping[str, bytes]) -> SchemaFiles:
    return SchemaFiles(
        path=listing.path,
        folder=os.path.abspath(listing.path),
        contents=contents,
        schemas=tuple(name for name in contents if _can_be_picked(name)),
        is_choice=True,
    )


def _schemas_in_directory(listing: Listing) -> dict[str, bytes]:
    """Links are followed here, as the folder is the user's own and no submission."""
    files = {file.name: file for file in listing.files}
    for name in listing.links:
        if linked := existing_file(os.path.join(listing.path, name)):
            files[name] = linked
    return {name: _content(file) for name, file in files.items() if _can_be_picked(name)}


def _with_modules_from_disk(files: SchemaFiles) -> SchemaFiles:
    """Follow each schema's includes once, and keep every file that they lead to."""
    contents = dict(files.contents)

    def read(name: str) -> bytes | None:
        if name not in contents and (file := existing_file(os.path.join(files.folder, name))):
            contents[name] = _content(file)
        return contents.get(name)

    resolver = Resolver(files.folder, read)
    visited: set[str] = set()
    for name in files.schemas:
        address = files.address_of(name)
        if _suffix(name) != ".dtd":
            libxml.with_resolver(resolver, partial(_visit_xml_schema, address, resolver, visited))
        elif may_include(contents[name]):
            with contextlib.suppress(etree.LxmlError):  # told when a document needs it
                libxml.with_resolver(resolver, partial(etree.DTD, address))
    return replace(files, contents=contents)


def may_include(dtd: bytes) -> bool:
    """Whether a DTD may have modules. A null byte shows UTF-16, which would hide their sign."""
    return b"\0" in dtd or _SIGN_OF_DTD_MODULE.search(dtd) is not None


def _visit_xml_schema(address: str, resolver: Resolver, visited: set[str]) -> None:
    """Parse an XSD or a RELAX NG and what it includes. Compiling them would take far longer."""
    parser = etree.XMLParser(resolve_entities=True)
    parser.resolvers.add(resolver)
    waiting = [address]
    while waiting:
        address = waiting.pop()
        if address in visited:
            continue
        visited.add(address)
        with contextlib.suppress(etree.LxmlError, OSError, ValueError):  # told when it is needed
            included: Any = _INCLUDED_ADDRESSES(etree.parse(address, parser))
            waiting += [urljoin(own.getparent().base, own.strip()) for own in included]


def _name_at(address: str, folder: str) -> str | None:
    """The path from a folder to a local address. Any other address has none."""
    parts = urlsplit(address)
    if parts.scheme not in ("", "file") or parts.netloc not in ("", "localhost") or not parts.path:
        return None
    path = unquote(parts.path, errors="surrogateescape")
    return os.path.relpath(os.path.join(folder, path), folder)


def _suffix_shown_by(content: bytes) -> str:
    """The kind of a schema that came through a pipe. A DTD alone is no XML document."""
    try:
        root = libxml.parse(content, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        return ".dtd"
    is_relax_ng = root is not None and etree.QName(root).namespace == NAMESPACES["rng"]
    return ".rng" if is_relax_ng else ".xsd"


def _content(file: Resource) -> bytes:
    try:
        return file.read()
    except OSError as error:
        raise AnnonormError(f"{file.path} cannot be read as a schema: {error.strerror}.") from error


def _can_be_picked(name: str) -> bool:
    return "/" not in name and _is_schema(name)


def _is_schema(name: str) -> bool:
    return _suffix(name) in _VALIDATORS


def _suffix(name: str) -> str:
    return os.path.splitext(name)[1].lower()
