"""Telling a file's format, and clues to its task, from its beginning."""

import os
import re
from itertools import chain, islice

from normalizer.formats.files import encoding_of
from normalizer.tasks.task import Clues, built_in_tasks

PLAIN = "plain"  # text that shows no format: it is read as its neighbours are, or as tagged text
_HEAD_BYTES, _LONGEST_PROLOG = 2**13, 2**22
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
_TAG_CELL = re.compile(r"(?:^|\t)(?:O|[BIESLU]-\S+)\t|[ \t](?:O|[BIESLUM]-\S+)[ \t]*$")
_TIME = r"[ \t]+\d+(?:\.\d*)?"
_BY_LINE = {
    "jsonl": re.compile(r'(?:\[\s*)?\{\s*"|[\[{]\s*$'),
    "pubtator": re.compile(r"[^\s|]+\|t\|"),
    "stm": re.compile(rf"\S+[ \t]+\w{{1,2}}[ \t]+\S+{_TIME}{_TIME}[ \t]+<[^>]*>"),
    "ctm": re.compile(rf"\S+[ \t]+\w{{1,2}}[ \t]+\d+\.\d+{_TIME}[ \t]+\S+(?:{_TIME})?\s*$"),
}


def _head(path: str, encoding: str, size: int) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            data = file.read(size)
        return data.decode(encoding_of(data, encoding), "ignore").lstrip("\ufeff")
    except (OSError, LookupError, UnicodeError):
        return ""  # reading the file will say what is wrong with it


def detect(path: str, encoding: str) -> Clues:
    suffix = os.path.splitext(path)[1].lower()
    for size in (_HEAD_BYTES, _LONGEST_PROLOG):
        head = _head(path, encoding, size)
        prolog = _PROLOG.match(head)
        if (prolog and prolog["root"]) or not head.lstrip().startswith(("<?", "<!")):
            break
    assert prolog is not None
    root = (prolog["root"] or "").rpartition(":")[2]
    doctype = (prolog["a"] or prolog["b"] or "").replace("\\", "/").rpartition("/")[2]
    attributes = tuple(_ATTRIBUTE_NAME.findall(prolog["attributes"] or ""))
    if suffix in _BY_SUFFIX:
        format = _BY_SUFFIX[suffix]
    elif _DECLARATION.search(prolog[0]) or (
        suffix == ".xml"
        and (
            "<?xml" in head
            or any(
                task.recognises(Clues("", doctype, root, attributes)) for task in built_in_tasks()
            )
            or _has_root(head, prolog)
        )
    ):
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
    # Prose can end a line with "O" or "U-boat", but hardly most lines, all equally long.
    mostly_tagged = tagged_rows * 5 >= len(rows) * 4 and alike * 2 >= len(rows)
    partly_tagged = tagged_rows * 3 >= len(rows) == alike and not has_tags
    is_lone_row = len(rows) == 1 and (has_tags or widths[0] > 2) and "\t" not in rows[0]
    if rows and (mostly_tagged or partly_tagged) and not is_lone_row:
        return "conll"
    if has_tags:
        return "tagged"
    return "conll" if suffix in _COLUMN_SUFFIXES else PLAIN
