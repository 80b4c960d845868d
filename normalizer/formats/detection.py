"""Telling a file's format, and clues to its task, from its beginning."""

import os
import re
from itertools import chain, islice

from normalizer.formats.files import encoding_of
from normalizer.tasks.task import Clues, built_in_tasks

PLAIN = "plain"  # text that shows no format: it is read as its neighbours are, or as tagged text
_HEAD_BYTES = 8192
_BY_SUFFIX = {".stm": "stm", ".ctm": "ctm", ".trs": "trs", ".jsonl": "jsonl", ".ndjson": "jsonl"}
_COLUMN_SUFFIXES = (".conll", ".bio", ".iob", ".iob2", ".bioes", ".bilou", ".tsv")

_PROLOG = re.compile(
    r"""(?:\s+|<\?[^>]*>|<!--.*?-->
    |<!DOCTYPE\s[^\[>]*?(?:(?:"(?P<a>[^"]*)"|'(?P<b>[^']*)')\s*)?(?:\[.*?\]\s*)?>)*+
    (?:<(?P<root>[^\s<>/!?]+)(?P<attributes>[^<>]*)>)?""",
    re.DOTALL | re.VERBOSE,
)
_DECLARATION = re.compile(r"<\?xml|<!DOCTYPE|\sxmlns[:=]", re.IGNORECASE)
_ATTRIBUTE_NAME = re.compile(r"\s([^\s=]+)\s*=")
_EPILOG = re.compile(r"(?:\s+|<\?[^>]*>|<!--.*?-->)*+", re.DOTALL)
_LINE = re.compile(r"\S[^\r\n]*")
_TAG_CELL = re.compile(r"[ \t](?:O|[BIESLUM]-\S+|[BI])(?:[ \t]|$)")
_TIME = r"[ \t]+\d+(?:\.\d*)?"
_BY_LINE = {
    "jsonl": re.compile(r'\{\s*"'),
    "pubtator": re.compile(r"[^\s|]+\|t\|"),
    "stm": re.compile(rf"\S+[ \t]+\w{{1,2}}[ \t]+\S+{_TIME}{_TIME}[ \t]+<[^>]*>"),
    "ctm": re.compile(rf"\S+[ \t]+\w{{1,2}}[ \t]+\d+\.\d+{_TIME}[ \t]+\S+(?:{_TIME})?\s*$"),
}


def detect(path: str, encoding: str) -> Clues:
    try:
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        try:
            data = os.read(descriptor, _HEAD_BYTES)
        finally:
            os.close(descriptor)
        head = data.decode(encoding_of(data, encoding), "ignore").lstrip("\ufeff")
    except (OSError, LookupError, UnicodeError):
        head = ""  # reading the file will say what is wrong with it
    suffix = os.path.splitext(path)[1].lower()
    prolog = _PROLOG.match(head)
    assert prolog is not None
    root = (prolog["root"] or "").rpartition(":")[2]
    doctype = (prolog["a"] or prolog["b"] or "").replace("\\", "/").rpartition("/")[2]
    attributes = tuple(_ATTRIBUTE_NAME.findall(prolog["attributes"] or ""))
    if suffix in _BY_SUFFIX:
        format = _BY_SUFFIX[suffix]
    elif _DECLARATION.search(prolog[0]) or (suffix == ".xml" and _has_root(head, prolog)):
        format = "trs" if root == "Trans" else "xml"
    else:
        format = _text_format(head, suffix)
    return Clues(format, doctype, root, attributes)


def _has_root(head: str, prolog: re.Match[str]) -> bool:
    """Whether the first element holds the whole file, and is more than a lone entity."""
    root = prolog["root"]
    if not root:
        return False
    depth = 1
    for tag in re.compile(rf"<(/?){re.escape(root)}(?:\s[^<>]*)?>").finditer(head, prolog.end()):
        depth += -1 if tag[1] else 1
        if depth == 0:
            if not _EPILOG.fullmatch(head, tag.end()):
                return False
            break
    return not any(task.declares(root) or root == "ENAMEX" for task in built_in_tasks())


def _text_format(head: str, suffix: str) -> str:
    found = (line[0] for line in _LINE.finditer(head) if not line[0].startswith(";;"))
    lines = list(islice(found, 1))
    for format, pattern in _BY_LINE.items():
        if lines and pattern.match(lines[0]):
            return format
    rows = list(islice((line for line in chain(lines, found) if line[0] != "#"), 16))
    tagged_rows = sum(bool(_TAG_CELL.search(row)) for row in rows)
    widths = [len(row.split()) for row in rows]
    alike = max(map(widths.count, widths), default=0)
    has_tags = re.search(r"</[^\s<>]+>", head) is not None
    is_table = tagged_rows * 3 >= len(rows) > 0 and alike * 2 >= len(rows)
    if (
        is_table
        and (tagged_rows * 5 >= len(rows) * 4 or alike == len(rows))
        and not (has_tags and len(rows) < 5)
    ):
        return "conll"
    if has_tags:
        return "tagged"
    return "conll" if suffix in _COLUMN_SUFFIXES else PLAIN
