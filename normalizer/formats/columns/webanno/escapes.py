"""WebAnno's backslash escapes, which differ between text and the values of features."""

import re

_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_IN_TEXT = re.compile(r"\\([tnrfb\\\0-\x07\x0e-\x1f])")
_IN_VALUE = re.compile(r"\\([tn\\\[\]|_;*]|->)")
_IN_JAVA = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")


def unescape_text(text: str) -> str:
    """The text of a sentence, since version 3.2."""
    return _IN_TEXT.sub(_meaning, text) if "\\" in text else text


def unescape_value(value: str) -> str:
    """The value of a feature."""
    return _IN_VALUE.sub(_meaning, value) if "\\" in value else value


def unescape_java(text: str) -> str:
    """The text of a sentence before version 3.2, in which any character may be escaped."""
    units = _IN_JAVA.sub(_meaning, text).encode("utf-16-le", "surrogatepass")
    return units.decode("utf-16-le", "replace")


def _meaning(escape: re.Match[str]) -> str:
    name = escape[1]
    if name.startswith("u") and len(name) > 1:
        return chr(int(name[1:], 16))
    return _CONTROLS.get(name, name)
