"""What a curator needs in order to decide on some changes."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from normalizer.model.changes import Change
from normalizer.model.document import Document


class ReviewedDocument(NamedTuple):
    """A document as it stands, and one record for each span that would change, in reading order."""

    document: Document
    changes: list[Change]


@dataclass(frozen=True)
class Review:
    """The documents that have changes, and the way to apply the decisions on them."""

    documents: list[ReviewedDocument]
    # The words of the command that applies them, but for `--decisions` and the output.
    command: list[str]
    earlier: list[dict[str, Any]] = field(default_factory=list)  # the lines of a decisions file
