"""Transcriber's TRS files, whose entities are pairs of empty `Event` elements."""

from typing import TYPE_CHECKING

from normalizer.formats.format import Format, Reading
from normalizer.formats.head import Head
from normalizer.formats.inline import xml
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.source import Source
from normalizer.tasks.task import Task

if TYPE_CHECKING:
    from normalizer.formats.inline.schema_files import SchemaFiles


class TrsFormat(Format):
    """Transcriber's XML. Each file is a document."""

    name = "trs"
    own_suffixes = (".trs",)
    has_schemas = True

    def recognises(self, head: Head) -> bool:
        """Whether the file is XML with the root `Trans`."""
        local_root = head.prolog.root.rpartition(":")[2]
        return local_root == "Trans" and xml.FORMAT.recognises(head)

    def read(self, source: Source, reading: Reading) -> Corpus:
        """The text of each file, with the entities that its events mark."""
        # Every command imports this module, and the reader takes 10 ms to import.
        from normalizer.formats.inline.trs.reader import read_trs

        return read_trs(source, reading)

    def schema_faults(
        self, source: Source, task: Task, schema: "SchemaFiles | None"
    ) -> list[Fault]:
        """Where the files break the user's schema or their own. A task's is for its inline XML."""
        from normalizer.formats.inline import schemas  # lxml takes 14 ms to import

        return schemas.schema_faults(source, schema)


FORMAT = TrsFormat()
