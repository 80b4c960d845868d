"""Reading resources into a source, whatever their encoding."""

import codecs
import encodings
import re
from collections.abc import Sequence
from encodings.aliases import aliases
from functools import partial
from typing import NamedTuple

from normalizer.model import limits, thresholds
from normalizer.model.errors import AnnonormError, closest
from normalizer.model.findings import Fault
from normalizer.model.piece_source import PieceSource, Stretch
from normalizer.model.source import File, Source
from normalizer.storage.pieces import Piece
from normalizer.storage.resources import Resource

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"<\0?\0": "utf-16-le",  # XML's own sign, where there is no mark
    b"\0<\0?": "utf-16-be",
}
_MARK = re.compile(b"|".join(map(re.escape, _BYTE_ORDER_MARKS)))
_DECLARATION = re.compile(rb"""\s*<\?xml\s[^>]*?encoding\s*=\s*["'](?P<name>[A-Za-z][\w.-]*)""")
_CODE_PAGE_PREFIX = re.compile(r"^(?:x-)?(?:windows|win|ms|ibm|cp)[-_]?0*(?=\d+$)", re.IGNORECASE)
_DECLARE = "Declare the encoding that the file is saved in."
_REPLACEMENT_BYTES = len("\ufffd".encode())


class Decoded(NamedTuple):
    """Some files as UTF-8, with a fault for each that cannot be read whole."""

    source: Source
    faults: list[Fault]


class _Content(NamedTuple):
    data: bytes  # in UTF-8
    encoding: str
    fault: Fault | None = None


def python_name(encoding: str) -> str:
    """The name under which Python has an encoding: it knows windows-874 only as cp874."""
    try:
        codecs.lookup(encoding)
    except LookupError:
        return _CODE_PAGE_PREFIX.sub("cp", encoding)
    return encoding


def declared_encoding(data: bytes, start: int) -> str:
    """The encoding of the XML document at some offset by its declaration, in one spelling."""
    declaration = _DECLARATION.match(data, start)
    name = python_name(declaration["name"].decode()) if declaration else "utf-8"
    try:
        return codecs.lookup(name).name
    except LookupError:
        return name


def encoding_of(data: bytes, default: str) -> str:
    """The encoding that a file states by a byte order mark or an XML declaration, if any."""
    if mark := _MARK.match(data):
        return _BYTE_ORDER_MARKS[mark[0]]
    declaration = _DECLARATION.match(data)
    if not declaration:
        return default
    name = python_name(declaration["name"].decode())
    if declaration[0].decode(name, "replace") != declaration[0].decode("latin-1"):
        raise UnicodeError("The declaration itself is in another encoding.")
    return name.lower()


def read_source(resources: Sequence[Resource], names: Sequence[str], encoding: str) -> Decoded:
    """Read resources, each of which belongs to the document or documents with one of `names`."""
    files = []
    contents = []
    faults = []
    start = 0
    for resource, name in zip(resources, names, strict=True):
        data, own_encoding, fault = _content_of(resource, encoding)
        if fault:
            faults.append(fault._replace(start=start + fault.start, end=start + fault.end))
        files.append(File(resource.path, name, own_encoding, resource.compression, resource.part))
        contents.append(data)
        start += len(data) + 1
    source = Source.of(files, contents)
    if isinstance(piece := resources[0].stored, Piece):
        opening = _leniently(piece.frame.opening, files[0].encoding)
        source = PieceSource(source, len(opening), partial(_stretches, piece, files[0].encoding))
    source.reload = partial(_reread_all, resources, encoding)
    source.read_stored = partial(_reread_one, resources)
    return Decoded(source, faults)


def _stretches(piece: Piece, encoding: str) -> list[Stretch]:
    """In UTF-8. A margin that is UTF-8 already may cut a character, which a snippet leaves out."""
    if encoding == "utf-8":
        return piece.stretches()
    decoded = partial(_leniently, encoding=encoding)
    return [
        own._replace(
            before=decoded(own.before), content=decoded(own.content), after=decoded(own.after)
        )
        for own in piece.stretches()
    ]


def _reread_all(resources: Sequence[Resource], encoding: str) -> bytes:
    return b"\n".join([_content_of(resource, encoding).data for resource in resources])


def _reread_one(resources: Sequence[Resource], file: int) -> bytes:
    try:
        return resources[file].read()
    except OSError as error:
        raise AnnonormError(f"Cannot copy {resources[file].path}: {error.strerror}.") from error


def _content_of(resource: Resource, encoding: str) -> _Content:
    if resource.part:  # a later piece may lack what states the encoding
        encoding = resource.part.whole.encoding
    if resource.size > limits.FILE_BYTES:
        message = f"The file is larger than {limits.FILE_BYTES:,} bytes."
        return _Content(b"", encoding, Fault("limit-exceeded", 0, 0, message))
    try:
        data = resource.read()
    except OSError as error:
        return _Content(b"", encoding, Fault("unreadable-file", 0, 0, f"{error.strerror}."))
    try:
        content = _as_utf8(data, encoding_of(data, encoding))
    except LookupError:
        return _Content(b"", encoding, _unknown_encoding(data))
    except UnicodeError:
        message = "The declared encoding is not the one that the file is saved in."
        return _Content(b"", encoding, Fault("undecodable", 0, 0, message, _DECLARE))
    if b"\0" in content.data:
        return content._replace(fault=_null_character(content.data, data))
    return content


def _unknown_encoding(data: bytes) -> Fault:
    declaration = _DECLARATION.match(data)
    name = declaration["name"].decode() if declaration else ""
    spelt_as_alias = encodings.normalize_encoding(name.lower().removeprefix("x-"))
    like = closest(spelt_as_alias, [*aliases, *aliases.values()])
    hint = "Save the file as UTF-8, and declare that."
    if like:
        hint += f" Or declare '{like}', if that is the same encoding."
    return Fault("undecodable", 0, 0, f"The declared encoding '{name}' is unknown.", hint)


def _null_character(text: bytes, stored: bytes) -> Fault:
    """UTF-16 has a null byte in each Latin letter: the second if it is little-endian."""
    order = "le" if stored.find(b"\0") % 2 else "be"
    hint = f"If it is UTF-16 without a byte order mark, give --encoding utf-16-{order}."
    at = text.index(b"\0")
    return Fault("undecodable", at, at + 1, "The file holds a NUL, which is not text.", hint)


def _as_utf8(data: bytes, encoding: str) -> _Content:
    if encoding == "utf-8" and _is_utf8(data):
        return _Content(data, encoding)
    try:
        return _Content(data.decode(encoding).encode(), encoding)
    except UnicodeDecodeError as error:
        at = len(_leniently(data[: error.start], encoding))
        message = f"Byte 0x{data[error.start]:02X} is not valid {encoding.upper()} here."
        hint = _DECLARE if _DECLARATION.match(data) else ""
        if _is_utf8(data):
            hint = f"The bytes are valid UTF-8. {hint or 'Leave out --encoding.'}"
        fault = Fault("undecodable", at, at + _REPLACEMENT_BYTES, message, hint)
        return _Content(_leniently(data, encoding), encoding, fault)


def _leniently(data: bytes, encoding: str) -> bytes:
    """As UTF-8, with stand-ins for what cannot be decoded: good enough to show a place."""
    return data.decode(encoding, "replace").encode(errors="replace")


def _is_utf8(data: bytes) -> bool:
    """Decoding in blocks spares a large file a text of up to four times its size."""
    if data.isascii():
        return True
    size = thresholds.BLOCK_BYTES
    blocks = (data[start : start + size] for start in range(0, len(data), size))
    try:
        for _ in codecs.iterdecode(blocks, "utf-8"):
            pass
    except UnicodeDecodeError:
        return False
    return True
