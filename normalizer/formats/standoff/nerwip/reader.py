"""Reading Nerwip's articles: each text, and the XML files that follow it in the source."""

import os

import numpy as np
from lxml import etree

from normalizer.formats.inline import libxml, wellformed, xml
from normalizer.formats.inline.lexer import CLOSE, lex
from normalizer.formats.standoff.collector import Collector
from normalizer.formats.standoff.countings import Range
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.source import File, Source


def read_nerwip(source: Source, offsets: str | None) -> Corpus:
    """A document for each article, with its properties as metadata."""
    collector = Collector(offsets)
    for file, (start, end) in zip(source.files, source.extents(), strict=True):
        content = source.data[start:end]
        if _base_name(file) == "raw.txt":
            collector.start_document(None, content.decode(), start)
            collector.add_piece(0, start)
        else:
            _read_xml(file, content, start, collector)
    return collector.corpus(source)


def _base_name(file: File) -> str:
    return os.path.basename(file.plain_path).lower()


def _read_xml(file: File, content: bytes, file_start: int, collector: Collector) -> None:
    """Read a file of entities or of properties, which starts at `file_start` in the source."""
    alone = Source.of([file], [content])
    faults = _xml_faults(alone)
    for fault in faults:
        start = file_start + fault.start
        end = file_start + fault.end
        collector.faults.append(fault._replace(start=start, end=end, related=None))
    if any(fault.code != "late-declaration" for fault in faults):
        return

    root = libxml.parse(content.lstrip(), wellformed.parser(builds_tree=True))
    assert root is not None  # the parser builds a tree
    if _base_name(file) == "properties.xml":
        collector.set_metadata(_properties(root))
        return
    tags = lex(alone).tags
    start_tags = np.flatnonzero(tags.kind != CLOSE).tolist()
    for element, tag in zip(root.iter("*"), start_tags, strict=True):
        if element.tag == "entity":
            start, end = tags.extent(tag)
            _add_entity(element, (file_start + start, file_start + end), collector)


def _xml_faults(source: Source) -> list[Fault]:
    """A file that is well-formed and declares no entity is spared the whole XML reader."""
    if wellformed.complaints(source) or b"<!ENTITY" in source.data:
        return list(xml.parse(source).faults)
    return []


def _properties(root: etree._Element) -> dict[str, str]:
    texts = {str(element.tag): (element.text or "").strip() for element in root.iter("*")}
    return {name: text for name, text in texts.items() if text}


def _add_entity(entity: etree._Element, place: Range, collector: Collector) -> None:
    try:
        start = int(entity.get("start", ""))
        end = int(entity.get("end", ""))
    except ValueError:
        collector.add_malformed(*place, "An entity needs a start and an end, as numbers.")
        return
    collector.add_span(start, end, entity.get("type", ""), entity.findtext("string"), place)
