"""Nerwip: a folder for each article, with `raw.txt`, `entities.xml` and `properties.xml`."""

import os

import numpy as np
from lxml import etree

from normalizer.formats.format import Reading
from normalizer.formats.inline import wellformed, xml
from normalizer.formats.inline.lexer import CLOSE, lex
from normalizer.formats.standoff.collector import Collector
from normalizer.model.corpus import Corpus
from normalizer.model.source import Source


def read(source: Source, reading: Reading) -> Corpus:
    collector = Collector()
    for file, (start, end) in zip(source.files, source.extents(), strict=True):
        role = os.path.basename(file.path).lower()
        content = source.data[start:end]
        if role == "raw.txt":
            collector.document(None, content.decode(), start)
            collector.piece(0, start)
            continue
        own = Source.of([file], [content])
        is_plain = not wellformed.complaints(own) and b"<!ENTITY" not in content
        faults = [] if is_plain else xml.parse(own).faults
        collector.faults += [
            fault._replace(start=start + fault.start, end=start + fault.end, related=None)
            for fault in faults
        ]
        if any(fault.code != "late-declaration" for fault in faults):
            continue
        root = etree.fromstring(content.lstrip(), wellformed.parser(builds_tree=True))
        if role == "properties.xml":
            properties = {str(child.tag): (child.text or "").strip() for child in root.iter("*")}
            collector.metadata[len(collector.ids) - 1] = {k: v for k, v in properties.items() if v}
            continue
        tags = lex(own).tags
        elements = zip(root.iter("*"), np.flatnonzero(tags.kind != CLOSE).tolist(), strict=True)
        for element, tag in elements:
            if element.tag == "entity":
                low, high = tags.extent(tag)
                _add(collector, element, (start + low, start + high))
    return collector.corpus(source)


def _add(collector: Collector, entity: etree._Element, place: tuple[int, int]) -> None:
    try:
        start, end = int(entity.get("start", "")), int(entity.get("end", ""))
    except ValueError:
        collector.malformed(*place, "An entity needs a start and an end, as numbers.")
    else:
        collector.span(start, end, entity.get("type", ""), entity.findtext("string"), place)
