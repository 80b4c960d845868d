"""What a format is. Each format's module has one `FORMAT`, and jobs ask it for abilities."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from normalizer.formats.borders import Borders
from normalizer.formats.head import Head
from normalizer.formats.settings import ReadingSettings
from normalizer.model.arrays import Ints
from normalizer.model.corpus import Corpus
from normalizer.model.document import Document
from normalizer.model.findings import Fault
from normalizer.model.parts import Frame
from normalizer.model.source import Source
from normalizer.model.spans import Spans
from normalizer.tasks.task import Task

if TYPE_CHECKING:  # it needs lxml, whose import takes 14 ms
    from normalizer.formats.inline.schema_files import SchemaFiles

Unscored = Mapping[str, Mapping[str, Sequence[tuple[float, float]]]]


@dataclass(frozen=True)
class Reading:
    """What a format needs, besides the bytes, to read them."""

    task: Task
    settings: ReadingSettings = field(default_factory=ReadingSettings)
    reference: Corpus | None = None  # what the files answer, if they are a hypothesis
    schema: "SchemaFiles | None" = None  # the user's; a DTD may declare entities

    @property
    def unscored(self) -> Unscored:
        """The reference's unscored times, by recording and channel: words there are left out."""
        return {} if self.reference is None else self.reference.unscored


class Capacity(NamedTuple):
    """What a format can hold."""

    nested_spans: bool = True
    crossing_spans: bool = True
    empty_spans: bool = True
    spans_inside_tokens: bool = True  # if not, it is written by tokens and sentences
    spaces_in_labels: bool = True
    control_characters: bool = True
    metadata: bool = False
    # All annotation stands in tags, so a file without its tags holds no answer.
    only_inline_annotation: bool = False


class Group(NamedTuple):
    """The files of one folder that make one document, in the order in which they are read."""

    name: str | None  # None if the document goes by its folder's name
    files: Sequence[str]  # one that is needed is listed even if it is missing


# The start and the end of a token in code points, as a match's `span` gives them.
Token = tuple[int, int]
Sentences = Iterable[Sequence[Token]]


class Draft(NamedTuple):
    """A document that fits a format's capacity."""

    document: Document
    id: str | None  # if its source gave one
    sentences: Sentences = ()  # for a format that is written by tokens


class Format:
    """The base of all formats: one that shows no sign of itself, and is only read."""

    name: str
    capacity = Capacity()
    own_suffixes: tuple[str, ...] = ()  # these show it, unless an earlier format claims the file
    is_foreign = False  # its files are only refused
    is_grouped = False  # a document is several files, which `groups` finds
    has_lone_files = False  # although it is grouped, a file outside any group is read too
    owns_folders = False  # no other file in a group's folder, or below, is a document by itself
    is_editable = False  # its corpus's origin can write changed spans back
    has_schemas = False  # `schema_faults` checks its files
    leaves_cores_free = False  # it reads on one core without the GIL, so two can read at once
    borrows_text = False  # a hypothesis may hold no text, and is then read on the reference's
    has_tag_columns = False  # one file can hold both the reference and a hypothesis
    # Those of the files that `write` makes, the one with the annotation last; none if it cannot.
    written_suffixes: tuple[str, ...] = ()
    written_frame = Frame()  # around the documents of such a file, if they are several
    has_one_document_per_file = False

    def recognises(self, head: Head) -> bool:
        """Whether a file's beginning shows this format. The registry's order settles a tie."""
        return False

    def groups(self, names: Collection[str], *, is_chosen: bool) -> Iterator[Group]:
        """The documents that some files of one folder make. `is_chosen`: `--from` names it."""
        return iter(())

    def companions(self, name: str) -> list[str]:
        """The names of the files that may make one document with the given one."""
        return []

    def read(self, source: Source, reading: Reading) -> Corpus:
        """The documents in some files. What is wrong with them is in the corpus's faults."""
        raise NotImplementedError

    def borders(self, beginning: Source, reading: Reading) -> Borders | None:
        """How a large file that begins so can be cut into pieces, if it can.

        The beginning has the file's own bytes, in an encoding that extends ASCII.
        """
        return None

    def schema_faults(
        self, source: Source, task: Task, schema: "SchemaFiles | None"
    ) -> list[Fault]:
        """Where the files break the user's schema or, without one, the task's or their own."""
        return []

    def newly_invalid(
        self, corpus: Corpus, after: Spans, rewritten: Source, task: Task
    ) -> list[Fault]:
        """A fault in each of the corpus's files that was valid, and as rewritten is so no more."""
        return []

    def surroundings(self, source: Source, starts: Ints, ends: Ints) -> list[str]:
        """For each range of the source, a name for the markup that decides what may stand there."""
        return [""] * len(starts)

    def write(self, name: str, drafts: Sequence[Draft]) -> Sequence[str]:
        """The text for each of `written_suffixes`. `name` is the files' name without suffix."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<format {self.name}>"
