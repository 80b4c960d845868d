"""Telling BioC from other XML and JSON, and its two syntaxes from each other."""

import re
from collections.abc import Collection

from normalizer.formats.head import Head
from normalizer.model.source import Source

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_ELEMENT_NAME = re.compile(r"<([^\s<>/!?]+)[\s/>]")
_XML_SIGN = re.compile(r"<infon\s+key\s*=|<passage[\s>].*<offset\s*>", re.DOTALL)
_HEADER_ELEMENTS = frozenset(("source", "date", "key"))
_OUTER_ELEMENTS = _HEADER_ELEMENTS | {"document", "id", "passage"}

_JSON_START = re.compile(r"(?:\s*\[)*\s*\{")
_JSON_HINT = re.compile(r'"(?:infons|passages|documents|PubTator3|key)"\s*:')
_JSON_TOKEN = re.compile(r'"(?P<string>(?:[^"\\]|\\.)*+)(?:"\s*(?P<colon>:)?|\\?\Z)|[{}]')
_RECORD_KEYS = ("text", "tokens")  # of JSON lines
_JSON_FILE = re.compile(rb"\s*[\[{]")


def shows_bioc(head: Head) -> bool:
    """Whether a file's beginning is that of BioC, even if it ends before the first document."""
    if head.prolog.root:
        return _shows_xml(head)
    return _JSON_START.match(head.text) is not None and _shows_json(head.text)


def _shows_xml(head: Head) -> bool:
    root = head.prolog.root
    if root not in ("collection", "document"):
        return False
    body = _COMMENT.sub("", head.text[len(head.prolog.text) :]).lstrip()
    if head.prolog.doctype.casefold() == "bioc.dtd" or _XML_SIGN.search(body):
        return True
    starts_with_text = body[:1] not in ("", "<")
    if root == "document" or starts_with_text:
        return False
    names = set(_ELEMENT_NAME.findall(body))
    return names <= _HEADER_ELEMENTS or _HEADER_ELEMENTS <= names <= _OUTER_ELEMENTS


def _shows_json(text: str) -> bool:
    if not _JSON_HINT.search(text):
        return False
    own_keys, inner_keys = _keys_of_first_object(text)
    keys = own_keys | inner_keys
    if "PubTator3" in own_keys:
        return True
    if "documents" in own_keys:
        return bool(keys & {"passages", "infons"}) or own_keys >= _HEADER_ELEMENTS
    if "passages" in own_keys:
        return bool(keys & {"infons", "offset"})
    has_header = "infons" in own_keys or own_keys >= _HEADER_ELEMENTS
    return has_header and own_keys.isdisjoint(_RECORD_KEYS)


def _keys_of_first_object(text: str) -> tuple[set[str], set[str]]:
    """Its own keys, and those of the objects within it. The text may end anywhere."""
    own_keys: set[str] = set()
    inner_keys: set[str] = set()
    depth = 0
    for token in _JSON_TOKEN.finditer(text):
        if token["colon"]:
            keys = own_keys if depth == 1 else inner_keys
            keys.add(token["string"])
        elif token[0] == "{":
            depth += 1
        elif token[0] == "}":
            depth -= 1
            if depth == 0:
                break
    return own_keys, inner_keys


def json_files(source: Source) -> set[int]:
    """The files that start as JSON does. Any other is meant to be XML."""
    extents = enumerate(source.extents())
    return {file for file, extent in extents if _JSON_FILE.match(source.data, *extent)}


def with_blank_files(source: Source, files: Collection[int]) -> Source:
    """The source with spaces in place of some files, so that all else keeps its position."""
    if not files:
        return source
    contents = [source.content(file) for file in range(len(source.files))]
    for file in files:
        contents[file] = b" " * len(contents[file])
    return Source.of(source.files, contents)
