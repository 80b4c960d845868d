"""One finding for one cause. Its effects stand inside it, so that none is lost."""

import os
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace

from normalizer.model.findings import CODES, Cause, Finding
from normalizer.model.notes import a_few
from normalizer.running.results import has_errors, in_file_order

_MANY = 5  # repeats of one finding; fewer are clearer one by one
_FILE_CODES = {"undecodable", "misdecoded-text", "unknown-format", "schema-missing"}
_NAMED_ELEMENT = re.compile(r"[Ee]lement '?(?:\{[^}]*\})?(?P<name>[\w.:-]*\w)")


def folded(
    findings: Iterable[Finding], documents: int, wanted: Container[str] = CODES
) -> list[Finding]:
    """One submission's findings: first each cause with its effects, then the others in file order.

    `documents` is how many the submission has. Only causes with a `wanted` code are named. Folding
    never changes whether there is an error.
    """
    ordered = in_file_order(findings)
    groups = defaultdict(list)
    for finding in _with_wider_causes(ordered, documents):
        cause = finding.cause
        groups[cause if cause and cause.code in wanted else None].append(finding)

    others = groups.pop(None, [])
    heads = []
    for cause, effects in groups.items():
        if cause and _is_worth_naming(cause, effects):
            heads.append(_head(cause, effects))
        else:
            others += effects
    heads.sort(key=lambda head: (head.severity != "error", -len(head.effects)))
    return heads + in_file_order(others)


def _with_wider_causes(findings: Sequence[Finding], documents: int) -> Iterator[Finding]:
    """With the causes that only a whole submission shows."""
    of_documents = _causes_of_unpaired([own for own in findings if not own.cause], documents)
    of_labels = {
        own.cause.subject: own.cause
        for own in findings
        if own.cause and own.code == "unknown-label"
    }
    for finding in findings:
        if finding.cause:
            yield finding
            continue
        cause = of_documents.get(finding.code)
        if finding.code in _FILE_CODES:
            cause = _as_cause(finding)
        elif finding.code == "schema-violation":
            element = _NAMED_ELEMENT.search(finding.message)
            cause = of_labels.get(element["name"]) if element else None
        yield replace(finding, cause=cause) if cause else finding


def _causes_of_unpaired(findings: Sequence[Finding], documents: int) -> dict[str, Cause]:
    """By code, what to say of all the missing documents, and of all the extra ones."""
    missing = [own for own in findings if own.code == "missing-document"]
    extra = [own for own in findings if own.code == "extra-document"]
    if missing and extra and len(extra) == documents > 1:
        message = "No document has the id or the text of one of the reference's."
        other = Cause("wrong-documents", message, summary="another test set", place=extra[0].place)
        return {"missing-document": other, "extra-document": other}
    return {
        "missing-document": Cause(
            "missing-document",
            f"{len(missing):,} documents were not submitted: {_subjects(missing)}.",
            summary=f"{len(missing):,} documents missing",
        ),
        "extra-document": Cause(
            "extra-document",
            f"{len(extra):,} documents are not the reference's: {_subjects(extra)}.",
            summary=f"{len(extra):,} extra documents",
        ),
    }


def _subjects(findings: Sequence[Finding]) -> str:
    return a_few([own.subject for own in findings])


def _as_cause(finding: Finding) -> Cause:
    """What a file's finding has in common with its like in other files."""
    if finding.code == "undecodable":  # its message names a byte
        meaning = CODES[finding.code].meaning
        return Cause(finding.code, meaning, finding.hint, "wrong encoding", is_of_file=True)
    return Cause(finding.code, finding.message, finding.hint, is_of_file=True)


def _is_worth_naming(cause: Cause, effects: Sequence[Finding]) -> bool:
    if has_errors(effects) != (CODES[cause.code].severity == "error"):
        return False
    return len(effects) >= _MANY or any(own.code != cause.code for own in effects)


def _head(cause: Cause, effects: Sequence[Finding]) -> Finding:
    alike = [own for own in effects if own.code == cause.code]
    places = [own.origin for own in alike or effects]
    message = cause.message
    paths = dict.fromkeys(place.path for place in places)
    if cause.is_of_file and len(paths) > 1:
        names = a_few([os.path.basename(path) for path in paths])
        message += f" This holds for {len(paths):,} files: {names}."
    head = Finding.at(places[0], cause.code, message, cause.hint)
    return replace(head, cause=cause, effects=tuple(effects))
