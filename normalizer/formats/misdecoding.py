"""Noticing UTF-8 that was read as Latin-1 or Windows-1252, as in `CittÃ `. Nothing is mended."""

import re

from normalizer.model.findings import Fault
from normalizer.model.source import Source

# The characters that Windows-1252 has where Latin-1 has controls, each with that control.
_WINDOWS_TO_LATIN = {
    character: chr(byte)
    for byte in range(0x80, 0xA0)
    if (character := bytes([byte]).decode("cp1252", "ignore"))
}
_TRANSLATION = str.maketrans(_WINDOWS_TO_LATIN)
_CONTINUATION = f"[\x80-\xbf{''.join(_WINDOWS_TO_LATIN)}]"
_PAIR = re.compile(f"[Â-ô]{_CONTINUATION}")
# Other capitals may end a word before a quotation mark, as in NESTLÉ’s.
_TELLING = re.compile(f"[ÂÃÄÅÎÏÐÑ×ØÙ]{_CONTINUATION}|[à-ô]{_CONTINUATION}{{2}}")
_LEAD = b"\xc3"  # the first byte of each of Â to ô
_PAIR_BYTES = 5


def misdecoding_faults(source: Source) -> list[Fault]:
    """A fault at the first garbled character of each file that is misdecoded throughout."""
    data = source.data
    if _LEAD not in data:
        return []
    faults = []
    for file, (start, end) in zip(source.files, source.extents(), strict=True):
        if not is_misdecoded(data, start, end):
            continue
        if file.encoding.startswith("utf"):
            message = "The text is UTF-8 that was read as Latin-1 or Windows-1252, and saved so."
            hint = "Make the file again, and have each tool read its input as UTF-8."
        else:
            message = f"The file is read as {file.encoding.upper()}, but its bytes are UTF-8."
            hint = "Declare UTF-8 in the file, or leave out --encoding."
        at = data.index(_LEAD, start)
        faults.append(Fault("misdecoded-text", at, at + len("Ã".encode()), message, hint))
    return faults


def is_misdecoded(data: bytes, start: int, end: int) -> bool:
    """Whether all the characters outside ASCII in a range of UTF-8 are bytes of UTF-8 in turn."""
    first = data.find(_LEAD, start, end)
    if first < 0 or not _PAIR.match(data[first : first + _PAIR_BYTES].decode(errors="ignore")):
        return False
    text = data[start:end].decode()
    try:
        text.translate(_TRANSLATION).encode("latin-1").decode()
    except UnicodeError:
        return False
    return _TELLING.search(text) is not None
