"""Recognising what befell a whole file, and which findings only follow from that."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from normalizer.model.corpus import Corpus
from normalizer.model.findings import CODES, Cause, Finding, Place
from normalizer.model.source import BOM
from normalizer.pairing.causes import MISDECODED, truncation

_EMPTY = Cause("empty-file", "The file is empty.", is_of_file=True)
_UNREAD_CODES = {"unreadable-file", "undecodable", "limit-exceeded"}  # these too leave no bytes
_OFFSET_CODES = {"wrong-offsets", "doubtful-offsets", "miscounted-offsets", "mention-mismatch"}
# Eight letters of ASCII, each beside a null byte.
_UNMARKED_UTF16 = {
    "utf-16-le": re.compile(rb"(?:[\t-~]\0){8}"),
    "utf-16-be": re.compile(rb"(?:\0[\t-~]){8}"),
}
_XML_DECLARATION = b"<?xml"
_FIRST_ELEMENT = re.compile(rb"<!--.*?-->|<(?P<name>[^\s<>/?!]+)", re.DOTALL)
_LAST_TAG = re.compile(rb"<(?P<slash>/?)(?P<name>[^\s<>/]++)[^<>]*+>$")
_UNFINISHED_MARKUP = re.compile(r"<[^<>]*$|&#?\w*$")


class _Mishap(NamedTuple):
    """A cause, and the test of whether a finding is among its effects."""

    cause: Cause
    explains: Callable[[Finding], bool]


def with_causes(
    findings: Sequence[Finding], corpus: Corpus, reference: Corpus | None = None
) -> list[Finding]:
    """A batch's findings, each with its cause if that is a mishap to a file of the corpus."""
    if not findings:
        return []
    name_of = {file.path: file.name for file in corpus.source.files}
    owner_of = _answering_files(corpus, reference) | name_of
    by_name = defaultdict(list)
    for finding in findings:
        by_name[owner_of.get(finding.place.path)].append(finding)
    files_of = defaultdict(list)  # a document's text and annotation may be two files
    for number, file in enumerate(corpus.source.files):
        files_of[file.name].append(number)

    explained = by_name.pop(None, [])
    for name, own in by_name.items():
        mishaps = list(_mishaps(corpus, files_of[str(name)], own))
        explained += [_with_cause(finding, mishaps) for finding in own] if mishaps else own
    return explained


def _answering_files(corpus: Corpus, reference: Corpus | None) -> dict[str, str]:
    """For each path of the reference, the name of the corpus's file that should answer it."""
    if reference is None:
        return {}
    wanted = {file.path: file.name for file in reference.source.files}
    given = {file.name for file in corpus.source.files}
    if len(given) == 1 and given.isdisjoint(wanted.values()):
        return dict.fromkeys(wanted, *given)
    return {path: name for path, name in wanted.items() if name in given}


def _with_cause(finding: Finding, mishaps: Sequence[_Mishap]) -> Finding:
    cause = next((own.cause for own in mishaps if own.explains(finding)), None)
    return replace(finding, cause=cause) if cause else finding


def _mishaps(corpus: Corpus, files: list[int], findings: list[Finding]) -> Iterator[_Mishap]:
    """What befell the files that go by one name, given their findings."""
    if all(own.severity == "warning" for own in findings):
        return
    source = corpus.source
    codes = {own.code for own in findings}
    contents = {file: source.content(file).removeprefix(BOM) for file in files}
    start = Place(source.files[files[0]].path, line=1, column=1)
    if not any(map(bytes.strip, contents.values())) and codes.isdisjoint(_UNREAD_CODES):
        yield _Mishap(replace(_EMPTY, place=start), lambda _: True)
        return
    for encoding, sign in _UNMARKED_UTF16.items():
        if sign.match(contents[files[0]]):
            yield _Mishap(_unmarked_utf16(encoding, start), lambda _: True)
            return

    if garbled := next((own for own in findings if _shows_misdecoding(own)), None):
        # Each garbled letter takes more room, which moves the text from under its offsets.
        effects = _OFFSET_CODES | {"misdecoded-text"}
        yield _Mishap(replace(MISDECODED, place=garbled.place), lambda own: own.code in effects)
    for file, content in contents.items():
        yield from _truncations(corpus, file, content, findings)


def _unmarked_utf16(encoding: str, place: Place) -> Cause:
    message = "The file is UTF-16 without a byte order mark."
    hint = f"Save it as UTF-8, or give --encoding {encoding}."
    return Cause("undecodable", message, hint, "wrong encoding", place=place, is_of_file=True)


def _shows_misdecoding(finding: Finding) -> bool:
    return finding.code == "misdecoded-text" or finding.cause == MISDECODED


def _truncations(
    corpus: Corpus, file: int, content: bytes, findings: list[Finding]
) -> Iterator[_Mishap]:
    """A file is cut short if its syntax shows that, or its text beside the reference's does."""
    path = corpus.source.files[file].path
    own = [finding for finding in findings if finding.place.path == path]
    causes = (finding.cause for finding in own if finding.cause)
    lacks_text = any(cause.code == "truncated-file" for cause in causes)
    is_broken = any(CODES[finding.code].fatal for finding in own)
    if not (lacks_text or (is_broken and _stops_midway(content, path))):
        return
    cause = truncation(corpus, file)
    last_piece = _start_of_last_piece(content)

    def explains(finding: Finding) -> bool:
        place = finding.place
        if place.path != path:
            return lacks_text and finding.code == "wrong-offsets"
        is_left_open = finding.code == "unclosed-element" and finding.related is None
        is_of_syntax = CODES[finding.code].fatal or finding.code == "short-row"
        return is_left_open or (is_of_syntax and (place.line, place.column) >= last_piece)

    yield _Mishap(cause, explains)


def _start_of_last_piece(content: bytes) -> tuple[int, int]:
    """The line and column of what a cut leaves broken: the last tag or reference, or line."""
    *earlier, last_line = content.splitlines(keepends=True) or [b""]
    line = last_line.decode()
    if line.endswith(("\n", "\r")):
        return len(earlier) + 1, len(line)
    if not content.lstrip().startswith(b"<"):
        return len(earlier) + 1, 1
    unfinished = _UNFINISHED_MARKUP.search(line)
    return len(earlier) + 1, (unfinished.start() if unfinished else len(line)) + 1


def _stops_midway(content: bytes, path: str) -> bool:
    content = content.strip()
    if content.startswith(_XML_DECLARATION) or path.lower().endswith(".xml"):
        return _stops_in_root(content)
    if content.startswith((b"{", b"[")):
        last_line = content.rpartition(b"\n")[2]
        return _stops_in_json(content) or (last_line[:1] == b"{" and _stops_in_json(last_line))
    return False


def _stops_in_root(content: bytes) -> bool:
    """Whether XML ends inside its root element, and not in a mistyped end tag of that."""
    root = next((found for found in _FIRST_ELEMENT.finditer(content) if found["name"]), None)
    if root is None or re.search(rb"</%b\s*>" % re.escape(root["name"]), content):
        return False
    last_tag = _LAST_TAG.search(content)
    if last_tag is None:
        return True
    if last_tag["slash"]:
        return re.search(rb"<%b[\s>]" % re.escape(last_tag["name"]), content) is not None
    if last_tag.start() == root.start():
        return not content.endswith(b"/>")
    return last_tag["name"] != root["name"]


def _stops_in_json(content: bytes) -> bool:
    text = content.decode()
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        return error.pos == len(text) or error.msg.startswith("Unterminated string")
    except (ValueError, RecursionError):  # a number or a nesting past Python's limits
        pass
    return False
