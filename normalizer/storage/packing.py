"""The kinds of compression and of archive, and how each is told."""

import bz2
import gzip
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

SIGNATURE_BYTES = 512
ZIP_SUFFIX = ".zip"
TAR_SUFFIXES = (".tar", ".tgz", ".tbz2", ".txz")
_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_TAR_SIGNATURES = (b"ustar\0", b"ustar  \0")
_TAR_SIGNATURE_AT = 257
_WITH_GZIP_HEADER = 16 + zlib.MAX_WBITS


class Compression(NamedTuple):
    """A way to compress one file."""

    signature: re.Pattern[bytes]
    open: Callable[[Any], Any]
    compressor: Callable[[], Any]


COMPRESSIONS = {
    ".gz": Compression(
        re.compile(b"\x1f\x8b\x08"),
        gzip.open,
        partial(zlib.compressobj, wbits=_WITH_GZIP_HEADER),  # which has no time in it
    ),
    ".bz2": Compression(
        re.compile(b"BZh[1-9](?:1AY&SY|\x17rE8P\x90)"), bz2.open, bz2.BZ2Compressor
    ),
    ".xz": Compression(re.compile(b"\xfd7zXZ\0"), lzma.open, lzma.LZMACompressor),
}


def split_compression(name: str) -> tuple[str, str]:
    """A name without the suffix of a compression, and that suffix or nothing."""
    stem, suffix = os.path.splitext(name)
    return (stem, suffix) if suffix.lower() in COMPRESSIONS else (name, "")


def packed_as_named(name: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Some content, compressed if the name of its file says so."""
    _, suffix = split_compression(name)
    if not suffix:
        yield from chunks
        return
    compressor = COMPRESSIONS[suffix.lower()].compressor()
    yield from map(compressor.compress, chunks)
    yield compressor.flush()


def compression_of(beginning: bytes) -> Compression | None:
    """The compression that a file's first bytes show."""
    return next((own for own in COMPRESSIONS.values() if own.signature.match(beginning)), None)


def names_archive(name: str) -> bool:
    """Whether a name is that of a zip or tar archive."""
    plain_name, _ = split_compression(name)
    return plain_name.lower().endswith((ZIP_SUFFIX, *TAR_SUFFIXES))


def is_zip(beginning: bytes) -> bool:
    """Whether a file's first bytes are those of a zip archive."""
    return beginning.startswith(_ZIP_SIGNATURES)


def is_tar(beginning: bytes) -> bool:
    """Whether a file's first bytes are those of a tar archive."""
    return beginning.startswith(_TAR_SIGNATURES, _TAR_SIGNATURE_AT)
