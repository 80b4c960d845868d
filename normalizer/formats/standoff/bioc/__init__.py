"""BioC, as XML and as JSON: documents of passages and sentences, with annotations by offset."""

from typing import TYPE_CHECKING

from normalizer.formats.borders import Borders
from normalizer.formats.format import Format, Reading
from normalizer.formats.head import Head
from normalizer.formats.registry import format_named
from normalizer.formats.standoff.bioc.signs import json_files, shows_bioc, with_blank_files
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.source import Source
from normalizer.tasks.task import Task, load_task

if TYPE_CHECKING:
    from normalizer.formats.inline.schema_files import SchemaFiles


class Bioc(Format):
    """One model in two syntaxes. Each file's first character tells which it has."""

    name = "bioc"
    is_editable = True
    has_schemas = True

    def recognises(self, head: Head) -> bool:
        """Whether it starts as a collection or a document of BioC does."""
        return shows_bioc(head)

    def read(self, source: Source, reading: Reading) -> Corpus:
        """The documents of some files, with a paragraph for each passage or sentence."""
        # Every command imports this module, and the reader needs lxml, which takes 14 ms.
        from normalizer.formats.standoff.bioc.reader import read_bioc

        return read_bioc(source, reading.settings)

    def borders(self, beginning: Source, reading: Reading) -> Borders | None:
        """The documents."""
        from normalizer.formats.standoff.bioc.borders import bioc_borders

        return bioc_borders(beginning, reading.schema)

    def schema_faults(
        self, source: Source, task: Task, schema: "SchemaFiles | None"
    ) -> list[Fault]:
        """Where the XML files break the user's schema or their own. A task's is for inline XML."""
        in_json = json_files(source)
        if len(in_json) == len(source.files):
            return []
        only_xml = with_blank_files(source, in_json)
        return format_named("xml").schema_faults(only_xml, load_task("generic"), schema)


FORMAT = Bioc()
