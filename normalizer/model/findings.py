"""Located faults, and the stable codes that name them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Severity = Literal["error", "warning"]


class Code(NamedTuple):
    """What a finding's code means, and the hint for a finding that has none of its own."""

    severity: Severity
    meaning: str
    hint: str
    fatal: bool = False  # the file's annotations cannot be trusted: it is not scored or rewritten


def _fatal(meaning: str, hint: str) -> Code:
    return Code(severity="error", meaning=meaning, hint=hint, fatal=True)


CODES: dict[str, Code] = {
    # Reading a file
    "unreadable-file": _fatal("A file cannot be opened.", "Check the path and its permissions."),
    "unreadable-submission": _fatal(
        "A submission cannot be opened, or read as it was asked to be.",
        "Send the annotated files, in a folder or an archive that opens.",
    ),
    "empty-file": _fatal("A file that should hold text is empty.", "Check that it was written."),
    "truncated-file": _fatal(
        "A file stops inside its markup, or before the reference's text does.",
        "Check that it was written and sent whole, with every document.",
    ),
    "undecodable": _fatal(
        "The bytes are not in the expected encoding.",
        "Save the file as UTF-8, or name its encoding with --encoding.",
    ),
    "unknown-format": _fatal(
        "The file is in a format or a layout that is not read.",
        "Export it in one of the formats that `--from` lists.",
    ),
    "misdecoded-text": Code(
        "warning",
        "The text looks like UTF-8 that was read in another encoding.",
        "Declare the encoding that the file is saved in.",
    ),
    "limit-exceeded": _fatal("The input is past a stated limit.", "Split or simplify the file."),
    "broken-declaration": _fatal(
        "The XML declaration is malformed.",
        'Start the file with <?xml version="1.0" encoding="UTF-8"?>.',
    ),
    "late-declaration": Code(
        "error",
        "Whitespace precedes the XML declaration, which other parsers refuse.",
        "Start the file with the declaration.",
    ),
    "raw-ampersand": _fatal("An '&' in XML starts no reference.", "Write it as &amp;."),
    "raw-less-than": _fatal("A '<' in XML starts no tag.", "Write it as &lt;."),
    "unclosed-element": _fatal(
        "A start tag has no end tag.", "Add the end tag, or remove the start tag."
    ),
    "stray-end-tag": _fatal(
        "An end tag has no start tag.", "Add the start tag, or remove the end tag."
    ),
    "malformed-xml": _fatal("Any other breach of XML's syntax.", "Mend the markup at this place."),
    "unresolved-entity": _fatal(
        "An XML entity is external, undefined or holds markup.",
        "Write its content in place: external entities are never read.",
    ),
    "ragged-row": _fatal(
        "A row has another number of columns than the rest.", "Give every row the same columns."
    ),
    "short-row": Code(
        "warning",
        "A row has its token and its tag, but lacks later columns.",
        "Give every row the same columns.",
    ),
    "bad-tag": _fatal(
        "A cell of the tag column is no tag.",
        "Write O, or B-, I-, E-, S-, L- or U- and a label; --column picks another column.",
    ),
    "malformed-line": _fatal(
        "A line or record does not follow its format.", "Mend it, or name the format with --from."
    ),
    "wrong-offsets": _fatal(
        "Offsets lie outside the text, or beside their mention for no one cause.",
        "Count code points from 0, with an exclusive end.",
    ),
    "doubtful-offsets": _fatal(
        "No mention is stored, and the offsets seem to count something else.",
        "Say how the file counts, with --offsets.",
    ),
    "miscounted-offsets": Code(
        "error",
        "The stored mentions prove that the offsets count something else, and they are read so.",
        "`annonorm normalize` mends them.",
    ),
    "mention-mismatch": Code(
        "error",
        "The stored mention is not the text at its offsets.",
        "Mend the offsets or the mention. The offsets are what is scored.",
    ),
    "broken-link": Code(
        "error",
        "A brat id is used twice, or a line refers to one that does not exist.",
        "Give each annotation its own id, and refer only to those.",
    ),
    "tag-sequence": Code(
        "error",
        "A tag cannot follow the one before it in the file's scheme.",
        "It is read as conlleval reads it. Write the tags that you mean.",
    ),
    "no-begin-tags": Code(
        "warning",
        "Entities start with I-, as in the IO and IOB1 schemes.",
        "If the file is meant to be BIO, start each entity with B-.",
    ),
    "tag-as-text": Code(
        "warning",
        "Something like a tag is never closed, and is read as text.",
        "If it starts an entity, add its end tag.",
    ),
    "unaccepted-record": Code(
        "warning",
        "A record or a span was rejected or ignored, and gives no entity.",
        "It stays in the file. Export only what was accepted.",
    ),
    # Schemas
    "schema-violation": Code(
        "error", "The file breaks its DTD, XSD or RELAX NG.", "Change the markup to fit the schema."
    ),
    "schema-missing": Code(
        "warning",
        "No schema was at hand for the file's DOCTYPE.",
        "Give the DTD, or a folder that holds it, with --schema.",
    ),
    # Labels and spans
    "no-entities": Code(
        "warning",
        "An input has no error, but no entity either.",
        "That is fine for a test text. Otherwise, check --from, --column, --task and --labels.",
    ),
    "unknown-label": Code("error", "The task has no such label.", "Use one of the task's labels."),
    "similar-label": Code(
        "warning",
        "A label or element looks like a misspelling of a label.",
        "Spell each label in one way.",
    ),
    "foreign-label": Code(
        "warning",
        "The task lists no labels, and the reference never uses this one.",
        "Use the reference's labels, or read this one as another with --map.",
    ),
    "empty-span": Code(
        "error", "A span holds nothing, or only whitespace.", "Remove it, or put its text inside."
    ),
    "duplicate-span": Code(
        "error", "The same span with the same label occurs twice.", "Remove one of them."
    ),
    "nested-span": Code(
        "error",
        "A span overlaps another, in a task that forbids it.",
        "Keep one of them, or set nesting = true in the task.",
    ),
    "mid-word": Code(
        "warning", "A boundary cuts a word.", "Move it to the word's edge, unless it is meant."
    ),
    "mid-token": Code(
        "warning",
        "A boundary cuts one of the record's own tokens.",
        "Move it to the token's edge, or split the token.",
    ),
    "edge-whitespace": Code(
        "warning", "A span starts or ends with whitespace.", "`annonorm normalize` moves it out."
    ),
    "unbalanced-bracket": Code(
        "warning",
        "A bracket in a span has no partner there.",
        "`annonorm normalize` mends this where the partner is next to the span.",
    ),
    # A submission against its reference
    "missing-document": Code(
        "error", "The submission lacks a document.", "Submit every document, even without entities."
    ),
    "extra-document": Code(
        "error", "The reference has no such document.", "Remove it, or mend its id or file name."
    ),
    "repeated-document": Code("error", "Two documents have the same id.", "Keep one of them."),
    "changed-text": Code(
        "error",
        "The submission's text is not the reference's.",
        "Annotate the text as given. For ASR or OCR output, score with --align.",
    ),
    "wrong-encoding": Code(
        "error",
        "A wrong encoding has changed the text.",
        "Make the file again, and have each tool read and write UTF-8.",
    ),
    "wrong-ids": Code(
        "error",
        "The reference's documents stand under other ids.",
        "Keep the ids and the file names of the test text.",
    ),
    "wrong-documents": Code(
        "error",
        "The documents are other texts than the reference's, or are out of step with them.",
        "Check that this is the output for this test set.",
    ),
    "untouched-text": Code(
        "error",
        "The submission is the test text, without any entity.",
        "Send the annotated files. If these are, their entities are not in the expected form.",
    ),
    "altered-rows": Code(
        "warning",
        "A column file has altered tokens or lost its document markers.",
        "It is paired by row. Keep the given tokens and markers to be safe.",
    ),
    # Normalizing
    "change-blocked": Code(
        "warning", "A rule's change is not safe, and was not made.", "Mend this span by hand."
    ),
    "needs-review": Code(
        "warning", "A rule cannot tell what is right, and left the span alone.", "Check it by hand."
    ),
    "stale-decision": Code(
        "warning",
        "A decision's span cannot be found, or other decisions contradict it. It was not applied.",
        "Write the log anew and decide again, or remove the line.",
    ),
    "not-rewritable": _fatal(
        "The changed file would be invalid or read back differently, so it was left alone.",
        "Mend this place by hand, or convert the file to JSON lines first.",
    ),
}


@dataclass(frozen=True, slots=True)
class Place:
    """A line and a column, in characters from 1. `mark` is the part of `snippet` at issue."""

    path: str
    line: int
    column: int
    snippet: str = ""
    mark: tuple[int, int] = (0, 0)

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"


@dataclass(frozen=True, slots=True)
class Cause:
    """What was recognised to lie behind a finding. Findings with equal causes can be made one."""

    code: str
    message: str
    hint: str = ""
    summary: str = ""  # in a few words, where the code's own would not do
    subject: str = ""  # the label that it concerns
    place: Place | None = field(default=None, compare=False)  # if it is not the finding's
    is_of_file: bool = False


@dataclass(frozen=True, slots=True)
class Finding:
    """A fault for a user to read. `related` is a second place, such as the reference's.

    One that names a cause holds the findings that follow from it as its `effects`.
    """

    code: str
    place: Place
    message: str
    hint: str
    related: Place | None = None
    effects: tuple["Finding", ...] = field(default=(), repr=False)
    submission: str | None = None  # its name, where several were checked
    cause: Cause | None = field(default=None, repr=False, compare=False, metadata={"json": False})
    # The document that it concerns.
    subject: str = field(default="", repr=False, compare=False, metadata={"json": False})

    @classmethod
    def at(
        cls,
        place: Place,
        code: str,
        message: str,
        hint: str = "",
        related: Place | None = None,
        *,
        cause: Cause | None = None,
        subject: str = "",
    ) -> "Finding":
        """A finding at a place, with its code's hint unless it is given another."""
        hint = hint or CODES[code].hint
        return cls(code, place, message, hint, related, cause=cause, subject=subject)

    @property
    def severity(self) -> Severity:
        """Whether this is an error or a warning."""
        return CODES[self.code].severity

    @property
    def origin(self) -> Place:
        """Where its cause lies."""
        return (self.cause and self.cause.place) or self.place

    @property
    def repeats(self) -> list["Finding"]:
        """Those of its effects that are the same fault, each at a place to mend."""
        return [effect for effect in self.effects if effect.code == self.code]

    @property
    def order(self) -> tuple[str, int, int, str]:
        """The key that sorts findings by place, and then by code."""
        return self.place.path, self.place.line, self.place.column, self.code

    def __str__(self) -> str:
        related = f" (see {self.related})" if self.related else ""
        return f"{self.place}: {self.code}: {self.message}{related}"


class Fault(NamedTuple):
    """A finding whose place is still a range of source bytes, which is cheap to note.

    `related` is the source range of a second place.
    """

    code: str
    start: int
    end: int
    message: str
    hint: str = ""
    related: tuple[int, int] | None = None
    cause: Cause | None = None


def passes(findings: Iterable[Finding], *, strict: bool) -> bool:
    """Whether there is no error and, for a strict check, no warning either."""
    return not any(strict or finding.severity == "error" for finding in findings)
