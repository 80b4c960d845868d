"""Inline XML. libxml2 judges the syntax; the text and spans come from the bytes themselves.

Every command imports this module to recognise files. Reading and writing take 30 ms to import,
and are therefore imported where they are used.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from normalizer.formats.borders import Borders
from normalizer.formats.format import Capacity, Draft, Format, Reading
from normalizer.formats.head import Head
from normalizer.model.arrays import Ints
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.parts import Frame
from normalizer.model.source import Source
from normalizer.model.spans import Spans
from normalizer.tasks.datafiles import SCHEMAS
from normalizer.tasks.task import Task, built_in_tasks, load_task, recognise_task

if TYPE_CHECKING:
    from normalizer.formats.inline.schema_files import SchemaFiles
    from normalizer.formats.inline.xml_parsing import Parsed

_DECLARATION = re.compile(r"<\?xml|<!DOCTYPE|\sxmlns[:=]", re.IGNORECASE)
_WRITTEN_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_EPILOG = re.compile(r"(?:\s+|<\?[^>]*>|<!--.*?-->)*+", re.DOTALL)


class XmlFormat(Format):
    """XML whose entities are elements in the running text."""

    name = "xml"
    capacity = Capacity(crossing_spans=False, control_characters=False, only_inline_annotation=True)
    is_editable = True
    has_schemas = True
    written_suffixes = (".xml",)
    written_frame = Frame(f"{_WRITTEN_DECLARATION}<corpus>\n".encode(), b"</corpus>\n")

    def recognises(self, head: Head) -> bool:
        """Whether the file declares itself XML or, named so or nameless, has the shape of XML."""
        if _DECLARATION.search(head.prolog.text):
            return True
        if head.suffix == ".xml":
            return "<?xml" in head.text or _shows_built_in_task(head) or _has_root(head)
        if head.suffix is None:
            # Tagged text with one document has a root too, and no name tells the two apart.
            is_document = head.prolog.root.casefold() in _document_elements()
            return _shows_built_in_task(head) or (_has_root(head) and not is_document)
        return False

    def read(self, source: Source, reading: Reading) -> Corpus:
        """The documents of some files, with the elements that the task takes for entities."""
        from normalizer.formats.inline import xml_reading

        schema = reading.schema or _schema_of(reading.task)
        return xml_reading.read(source, replace(reading, schema=schema))

    def borders(self, beginning: Source, reading: Reading) -> Borders | None:
        """The start tags of the documents in the root, or the declarations of those end to end."""
        from normalizer.formats.inline.borders import xml_borders
        from normalizer.formats.inline.vocabulary import Vocabulary

        is_document = Vocabulary(reading.task, is_xml=True).is_document
        return xml_borders(beginning, is_document, reading.schema or _schema_of(reading.task))

    def schema_faults(
        self, source: Source, task: Task, schema: "SchemaFiles | None"
    ) -> list[Fault]:
        """Where the files break the user's schema or, without one, the task's or their own."""
        from normalizer.formats.inline import schemas

        return schemas.schema_faults(source, schema or _schema_of(task))

    def newly_invalid(
        self, corpus: Corpus, after: Spans, rewritten: Source, task: Task
    ) -> list[Fault]:
        """A fault in each of the corpus's files that was valid, and as rewritten is so no more."""
        # The built-in DTDs allow text wherever an entity may stand, so a moved boundary is safe.
        has_users_schema = task.schema is not None and task.schema.parent != SCHEMAS
        is_foreign = has_users_schema or b"<!ELEMENT" in corpus.source.data
        if not is_foreign and np.array_equal(after.label, corpus.spans.label):
            return []
        from normalizer.formats.inline import schemas

        changed = {}
        for file in range(len(rewritten.files)):
            content = rewritten.content(file)
            if content != corpus.source.content(file):
                changed[file] = content
        return schemas.newly_invalid(corpus.source, changed, _schema_of(task))

    def surroundings(self, source: Source, starts: Ints, ends: Ints) -> list[str]:
        """The paths of the elements in which each range starts and ends."""
        from normalizer.formats.inline.lexer import lex
        from normalizer.formats.inline.tree import paths_at

        lexed = lex(source)
        edges = zip(paths_at(lexed, starts), paths_at(lexed, ends - 1), strict=True)
        return [f"{first} {last}" for first, last in edges]

    def write(self, name: str, drafts: Sequence[Draft]) -> Sequence[str]:
        """One file: a `document` element, or a `corpus` of them."""
        from normalizer.formats.inline.writing import as_element, is_all_marked

        # With no text around them, elements named after labels would pass for a record's fields.
        body = "".join(
            as_element("document", draft, quoted, is_explicit=is_all_marked(draft.document))
            for draft in drafts
        )
        if len(drafts) == 1:
            return [_WRITTEN_DECLARATION + body]
        opening, closing = self.written_frame
        return [opening.decode() + body + closing.decode()]


FORMAT = XmlFormat()


def parse(source: Source, schema: "SchemaFiles | None" = None) -> "Parsed":
    """The tags, elements, text and faults of syntax, for any format that is written in XML."""
    from normalizer.formats.inline import xml_parsing

    return xml_parsing.parse(source, schema)


def _shows_built_in_task(head: Head) -> bool:
    return bool(recognise_task(head.clues("")).recognise)


def _has_root(head: Head) -> bool:
    """Whether the first element holds the whole file, and is more than a lone entity."""
    root = head.prolog.root
    if not root:
        return False
    end = _end_of_first_element(head)
    if end is not None and not _EPILOG.fullmatch(head.text, end):
        return False
    return root != "ENAMEX" and not any(task.declares(root) for task in built_in_tasks())


def _end_of_first_element(head: Head) -> int | None:
    """Where its end tag ends; None if that is not in the head."""
    namesakes = re.compile(rf"<(?P<slash>/?){re.escape(head.prolog.root)}(?:\s[^<>]*)?>")
    depth = 1
    for tag in namesakes.finditer(head.text, len(head.prolog.text)):
        depth += -1 if tag["slash"] else 1
        if depth == 0:
            return tag.end()
    return None


@cache
def _document_elements() -> set[str]:
    return {name.casefold() for name in load_task("generic").markup.documents}


def _schema_of(task: Task) -> "SchemaFiles | None":
    if task.schema is None:
        return None
    from normalizer.formats.inline.schema_files import open_schema

    return open_schema(task.schema)


def quoted(text: str) -> str:
    """A text as XML spells it. A parser would turn a literal carriage return into a line feed."""
    return escape(text, quote=False).replace("\r", "&#13;")
