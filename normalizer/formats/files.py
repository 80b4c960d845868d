"""Reading files into a source, whatever their encoding."""

import codecs
import os
import re
from collections.abc import Sequence
from functools import partial

from normalizer.model import limits, thresholds
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Fault
from normalizer.model.source import File, Source

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"<\0?\0": "utf-16-le",  # XML's own sign, where there is no mark
    b"\0<\0?": "utf-16-be",
}
_DECLARE = "Declare the encoding that the file is saved in."
_MARK = re.compile(b"|".join(map(re.escape, _BYTE_ORDER_MARKS)))
_DECLARED = re.compile(rb"""\s*<\?xml\s[^>]*?encoding\s*=\s*["']([A-Za-z][\w.-]*)""")


def check_encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError) as error:
        raise AnnonormError(f"There is no text encoding '{name}'.") from error
    return codecs.lookup(name).name.removesuffix("-sig")


def encoding_of(data: bytes, default: str) -> str:
    """The encoding that a file states by a byte order mark or an XML declaration, if any."""
    if mark := _MARK.match(data):
        return _BYTE_ORDER_MARKS[mark[0]]
    declared = _DECLARED.match(data)
    if declared and declared[0].decode(declared[1].decode(), "replace") != declared[0].decode(
        "latin-1"
    ):
        raise UnicodeError("The declaration itself is in another encoding.")
    return declared[1].decode().lower() if declared else default


def read_files(
    paths: Sequence[tuple[str, str]], encoding: str = "utf-8"
) -> tuple[Source, list[Fault]]:
    """The files at some (path, name) pairs, with a fault for each that cannot be read whole."""
    files, contents, faults = [], [], []
    start = 0
    for path, name in paths:
        content, codec, fault = _read(path, encoding)
        if fault:
            faults.append(fault._replace(start=start + fault.start, end=start + fault.end))
        files.append(File(path, name, codec))
        contents.append(content)
        start += len(content) + 1
    source = Source.of(files, contents)
    source.reload = partial(_data_of, paths, encoding)
    return source, faults


def _data_of(paths: Sequence[tuple[str, str]], encoding: str) -> bytes:
    return read_files(paths, encoding)[0].data


def _read(path: str, encoding: str) -> tuple[bytes, str, Fault | None]:
    try:
        with open(path, "rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_size > limits.FILE_BYTES:
                message = f"The file is larger than {limits.FILE_BYTES:,} bytes."
                return b"", encoding, Fault("limit-exceeded", 0, 0, message)
            data = file.read()
    except OSError as error:
        return b"", encoding, Fault("unreadable-file", 0, 0, f"{error.strerror}.")
    try:
        return _decoded(data, encoding_of(data, encoding))
    except (LookupError, UnicodeError):
        message = "The declared encoding is unknown, or is not the one that the file is saved in."
        return b"", encoding, Fault("undecodable", 0, 0, message, _DECLARE)


def _decoded(data: bytes, codec: str) -> tuple[bytes, str, Fault | None]:
    try:
        if codec == "utf-8" and _is_utf8(data):
            return data, codec, None
        return data.decode(codec).encode(), codec, None
    except UnicodeDecodeError as error:
        at = len(data[: error.start].decode(codec, "replace").encode(errors="replace"))
        message = f"Byte 0x{data[error.start]:02X} is not valid {codec.upper()} here."
        hint = _DECLARE if _DECLARED.match(data) else ""
        content = data.decode(codec, "replace").encode(errors="replace")
        return content, codec, Fault("undecodable", at, at + 3, message, hint)


def _is_utf8(data: bytes) -> bool:
    """Decoding in blocks spares a large file a text of up to four times its size."""
    blocks = (
        data[start : start + thresholds.BLOCK_BYTES]
        for start in range(0, len(data), thresholds.BLOCK_BYTES)
    )
    try:
        return data.isascii() or all(codecs.iterdecode(blocks, "utf-8"))
    except UnicodeDecodeError:
        return False
