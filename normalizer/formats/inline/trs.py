"""Transcriber's TRS files, whose entities are pairs of empty `Event` elements."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from normalizer.formats.format import Format, Reading
from normalizer.formats.head import Head
from normalizer.formats.inline import xml
from normalizer.formats.inline.lexer import CLOSE, attributes
from normalizer.model import utf8
from normalizer.model.arrays import Ints, ints
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.origin import Origin
from normalizer.model.source import Source
from normalizer.model.spans import Spans, encode_labels
from normalizer.model.splice import Splice
from normalizer.tasks.task import Task

_NEXT_WORD = re.compile(rb"\s*\S*")
_LONGEST_WORD = 256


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
        return _read(source, reading)

    def schema_faults(self, source: Source, task: Task, schema: str | None) -> list[Fault]:
        """Where the files break the user's schema or their own. A task's is for its inline XML."""
        from normalizer.formats.inline.schemas import Schemas  # lxml takes 14 ms to import

        return Schemas(schema).faults(source)


FORMAT = TrsFormat()


def _read(source: Source, reading: Reading) -> Corpus:
    tags, elements, stripped, faults = xml.parse(source)
    text = stripped.text
    bounds = np.append(stripped.cuts.forward(source.bounds[:-1]), len(text))
    events = np.flatnonzero(tags.named("Event".__eq__) & (tags.kind != CLOSE))
    rows = zip(
        events.tolist(),
        utf8.strings(source.data, tags.start[events], tags.end[events]),
        stripped.position_of(events).tolist(),
        source.file_of(tags.start[events]).tolist(),
        strict=True,
    )
    begun: dict[tuple[int, str], list[tuple[int, int]]] = defaultdict(list)
    found: list[tuple[int, int, str, int, int, int]] = []  # start, end, label, file, both tags
    for tag, spelling, at, file in rows:
        event = attributes(spelling)
        label, extent = event.get("desc", "").strip(), event.get("extent")
        if event.get("type") != "entities":
            continue
        if extent == "begin":
            begun[file, label].append((at, tag))
        elif extent == "end" and begun[file, label]:
            start, opening = begun[file, label].pop()
            found.append((start, at, label, file, opening, tag))
        elif extent == "end":
            message = f"The entity '{label}' ends here, but never began."
            faults.append(Fault("stray-end-tag", *tags.extent(tag), message))
        else:  # the event applies to the word after it, the word before it, or none
            after = text[at : min(at + _LONGEST_WORD, bounds[file + 1])]
            before = text[max(at - _LONGEST_WORD, bounds[file]) : at][::-1]
            start = at - _word_size(before) * (extent == "previous")
            found.append(
                (start, at + _word_size(after) * (extent == "next"), label, file, tag, tag)
            )
    for (_, label), unended in begun.items():
        message = f"The entity '{label}' begins here, but never ends."
        faults += [Fault("unclosed-element", *tags.extent(tag), message) for _, tag in unended]

    starts, ends, files, first_tag, last_tag = (
        ints(int(row[i]) for row in found) for i in (0, 1, 3, 4, 5)
    )
    codes, labels = encode_labels(row[2] for row in found)
    # Transcriber puts each event on a line of its own: that whitespace is layout, not a boundary.
    spans = Spans(starts, ends, codes, files, labels).stripped(text)
    order = spans.reading_order()
    turns = elements.opening[tags.named("Turn".__eq__)[elements.opening]]
    return Corpus(
        text=text,
        bounds=bounds,
        ids=[None] * len(source.files),
        anchors=source.bounds[:-1],
        spans=spans[order],
        origin=_TrsOrigin(
            source=source,
            cuts=stripped.cuts,
            declarations=(tags.start[first_tag[order]], tags.end[last_tag[order]]),
            extras=("times, speakers and noise marks",),
        ),
        breaks=stripped.position_of(turns),
        unit="turn",
        faults=faults,
    )


@dataclass(eq=False, kw_only=True)
class _TrsOrigin(Origin):
    cuts: Splice

    def locate(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        return self.cuts.backward(starts, late=True), self.cuts.backward(ends, late=False)


def _word_size(text: bytes) -> int:
    word = _NEXT_WORD.match(text)
    return word.end() if word else 0
