"""The beginning of a file, from which formats and tasks recognise it."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from normalizer.tasks.task import Clues

_PROLOG = re.compile(
    r"""(?:\s+|<\?[^>]*>|<!--.*?-->
    |<!DOCTYPE\s[^\[>]*?(?:(?:"(?P<double>[^"]*)"|'(?P<single>[^']*)')\s*)?(?:\[.*?\]\s*)?>)*+
    (?:<(?P<root>[^\s<>/!?]+)(?P<attributes>[^<>]*)>)?""",
    re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE_NAME = re.compile(r"\s([^\s=]+)\s*=")
_LINE = re.compile(r"\S[^\r\n]*")
_END_TAG = re.compile(r"</[^\s<>]+>")
_COMMENT = ";;"  # in NIST's formats


class Prolog(NamedTuple):
    """What a text holds up to the end of its first start tag, if it starts as XML does."""

    text: str
    root: str  # as it is spelt, with any prefix; empty if there is none
    doctype: str  # the last part of the DOCTYPE's address
    root_attributes: tuple[str, ...]


class Head:
    """A file's suffix in lower case, and its beginning as text and as bytes.

    The suffix is None for a stream, which has no name to go by.
    """

    def __init__(self, suffix: str | None, text: str, data: bytes = b"") -> None:
        self.suffix = suffix
        self.data = data
        self.text = text
        self.prolog = _prolog_of(text)

    @property
    def ends_in_prolog(self) -> bool:
        """Whether more of the file is needed to see its root element."""
        return not self.prolog.root and self.text.lstrip().startswith(("<?", "<!"))

    def lines(self) -> Iterator[str]:
        """The lines that are not blank, without their indentation."""
        lines = (line[0] for line in _LINE.finditer(self.text))
        return (line for line in lines if not line.startswith(_COMMENT))

    @cached_property
    def first_line(self) -> str:
        """The first of `lines`, or nothing."""
        return next(self.lines(), "")

    @cached_property
    def has_end_tag(self) -> bool:
        """Whether something like `</name>` stands in it."""
        return _END_TAG.search(self.text) is not None

    def clues(self, format_name: str) -> Clues:
        """What it tells of the file's task."""
        local_root = self.prolog.root.rpartition(":")[2]
        return Clues(format_name, self.prolog.doctype, local_root, self.prolog.root_attributes)


def _prolog_of(text: str) -> Prolog:
    found = _PROLOG.match(text)
    assert found is not None  # every part of the pattern is optional
    address = found["double"] or found["single"] or ""
    return Prolog(
        text=found[0],
        root=found["root"] or "",
        doctype=address.replace("\\", "/").rpartition("/")[2],
        root_attributes=tuple(_ATTRIBUTE_NAME.findall(found["attributes"] or "")),
    )
