"""brat and BioNLP standoff: a `.txt` file, followed in the source by its `.ann` or `.a1`/`.a2`."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from normalizer.formats.format import Capacity, Draft, Format, Group, Reading
from normalizer.formats.standoff.collector import Collector, Revision, StandoffOrigin
from normalizer.formats.standoff.offsets import same_mention
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.source import File, Source
from normalizer.model.splice import Edit

_TEXT_BOUND = re.compile(
    r"(T\S*)[ \t]+(\S+)[ \t]+(\d{1,15} \d{1,15}(?:;\d{1,15} \d{1,15})*)(?:[ \t](.*))?", re.DOTALL
)
_OTHER = re.compile(r"([REAMN#*])\S*[ \t]+(\S+)([^\t]*)")
_TARGET = re.compile(r"(?<![^\s:])[TER]\d+(?!\S)")
_KINDS = {
    "R": "relation",
    "*": "relation",
    "E": "event",
    "A": "attribute",
    "M": "attribute",
    "N": "identifier",
    "#": "note",
}
_LINE = re.compile(r"[^\r\n]+")


def describe(start: int, mention: str) -> tuple[str, str]:
    """A span's offsets and mention as brat writes them: with a fragment on each line."""
    fragments = list(_LINE.finditer(mention))
    offsets = ";".join(f"{start + part.start()} {start + part.end()}" for part in fragments)
    return offsets or f"{start} {start + len(mention)}", " ".join(part[0] for part in fragments)


def entity_lines(spans: Iterable[tuple[int, str, str]]) -> str:
    """The annotation file for some (start, label, mention)."""
    return "".join(
        "T{}\t{} {}\t{}\n".format(number, label, *describe(start, mention))
        for number, (start, label, mention) in enumerate(spans, 1)
    )


@dataclass(eq=False, kw_only=True)
class BratOrigin(StandoffOrigin):
    annotation_files: list[range]  # of each document
    counting_bom: frozenset[int]  # documents whose offsets count the byte order mark

    def declare(self, spans: list[list[Revision]]) -> Iterable[Edit]:
        for files, own in zip(self.annotation_files, spans, strict=True):
            content = entity_lines((span.start, span.label, span.mention) for span in own)
            for file in files:
                yield int(self.source.starts[file]), int(self.source.ends[file]), content.encode()
                content = ""

    def revise_line(self, line: str, revision: Revision) -> str:
        old = _TEXT_BOUND.match(line)
        assert old is not None
        head = line[: old.start(2)] + revision.label + line[old.end(2) : old.start(3)]
        start = revision.start + (revision.document in self.counting_bom)
        numbers = old[3].split()
        if (start, start + len(revision.mention)) == (int(numbers[0]), int(numbers[-1])):
            return head + line[old.start(3) :]
        offsets, mention = describe(start, revision.mention)
        return head + offsets + ("" if old[4] is None else line[old.end(3)] + mention)


def _read(source: Source, reading: Reading) -> Corpus:
    collector, beyond = Collector(), Counter[str]()
    counting_bom = set()
    texts = [i for i, file in enumerate(source.files) if _suffix_of(file) == _TEXT_SUFFIX]
    annotation_files = [range(a + 1, b) for a, b in pairwise([*texts, len(source.files)])]
    extents = list(source.extents())
    for document, (text_file, files) in enumerate(zip(texts, annotation_files, strict=True)):
        start, end = extents[text_file]
        text = source.data[start:end].decode()
        collector.document(None, text, start)
        collector.piece(0, start)
        entities, referred = _annotations(source, files, text, collector, beyond)
        # brat itself counts a byte order mark as a character.
        if start > source.bounds[text_file] and _counts_bom(text, entities):
            counting_bom.add(document)
        for entity, line in entities:
            if entity[1] in referred:
                collector.pinned.append(collector.span_count)
            _add(collector, text, entity, line, document in counting_bom, beyond)
    return collector.corpus(
        source,
        BratOrigin,
        beyond_spans=beyond,
        annotation_files=annotation_files,
        counting_bom=frozenset(counting_bom),
    )


_Entity = tuple[re.Match[str], tuple[int, int]]


def _annotations(
    source: Source, files: range, text: str, collector: Collector, beyond: Counter[str]
) -> tuple[list[_Entity], set[str]]:
    """One document's entity lines, and the ids that its other lines refer to."""
    entities: list[_Entity] = []
    triggers, declared = set[str](), set[str]()
    links: list[tuple[str, tuple[int, int]]] = []
    for file in files:
        holds_entities = _suffix_of(source.files[file]) != ".a2"
        resume = 0
        for start, end, line in source.text_lines(file):
            if start < resume:
                continue
            if (name := line.split(None, 1)[0]) in declared and name != "*":
                collector.faults.append(Fault("broken-link", start, end, f"{name} is used twice."))
            declared.add(name)
            if bound := _TEXT_BOUND.fullmatch(line):
                numbers = bound[3].split()
                spanned = text[int(numbers[0]) : int(numbers[-1])]
                if "\n" in spanned and bound[4]:  # some tools copy the line ends of a mention
                    whole = line[: bound.start(4)] + spanned
                    if source.data.startswith(whole.encode(), start):
                        end = resume = start + len(whole.encode())
                        bound = _TEXT_BOUND.fullmatch(whole) or bound
                if holds_entities:
                    entities.append((bound, (start, end)))
                else:
                    beyond["event trigger"] += 1
            elif other := _OTHER.match(line):
                beyond[_KINDS[other[1]]] += 1
                # Of a normalisation or an attribute, only the first argument is an id.
                arguments = other[3] if other[1] in "RE*" else " ".join(other[3].split()[:1])
                links += [(target, (start, end)) for target in _TARGET.findall(arguments)]
                if other[1] == "E":
                    triggers.add(other[2].rpartition(":")[2])
            else:
                collector.malformed(start, end, "This is no brat annotation.")
    for name, place in links:
        if name not in declared:
            collector.faults.append(Fault("broken-link", *place, f"Nothing has the id {name}."))
    kept = [entity for entity in entities if entity[0][1] not in triggers]
    beyond["event trigger"] += len(entities) - len(kept)
    return kept, {name for name, _ in links}


def _counts_bom(text: str, entities: list[_Entity]) -> bool:
    def hits(shift: int) -> int:
        starts = ((int(entity[3].split()[0]) - shift, entity[4] or "") for entity, _ in entities)
        return sum(text.startswith(mention.strip(), start) for start, mention in starts)

    return hits(1) > hits(0)


def _add(
    collector: Collector,
    text: str,
    entity: re.Match[str],
    line: tuple[int, int],
    shift: int,
    beyond: Counter[str],
) -> None:
    edges = [int(number) - shift for number in entity[3].replace(";", " ").split()]
    start, end, mention = edges[0], edges[1], entity[4] or None
    if len(edges) > 2:
        start, end = min(edges), max(edges)
        joined = " ".join(text[a:b] for a, b in zip(edges[0::2], edges[1::2], strict=True))
        if not same_mention(joined, text[start:end]):  # a real gap, not a line end
            beyond["discontinuous span"] += 1
            collector.frozen.append(collector.span_count)
            if mention and same_mention(joined, mention):
                mention = None
    collector.span(start, end, entity[2], mention, line)


_TEXT_SUFFIX = ".txt"
_ANNOTATION_SUFFIXES = (".ann", ".a1", ".a2")
_SUFFIXES = (_TEXT_SUFFIX, *_ANNOTATION_SUFFIXES)


def _suffix_of(file: File) -> str:
    """In lower case."""
    return "." + file.plain_path.rpartition(".")[2].lower()


class Brat(Format):
    """A text file, and the annotation files that share its stem."""

    name = "brat"
    capacity = Capacity(spaces_in_labels=False)
    is_grouped = True
    is_editable = True
    written_suffixes = (".txt", ".ann")
    has_one_document_per_file = True

    def groups(self, names: Collection[str], *, is_chosen: bool) -> Iterator[Group]:
        """Each stem's text, even if it is missing, then its annotation files.

        A text without annotation is a document only if the user chose this format.
        """
        texts: dict[str, str] = {}
        annotations: dict[str, list[str]] = {}
        for name in names:
            if not name.lower().endswith(_SUFFIXES):
                continue
            stem, suffix = os.path.splitext(name)
            if suffix.lower() == _TEXT_SUFFIX:
                texts.setdefault(stem, name)
                if is_chosen:
                    annotations.setdefault(stem, [])
            elif suffix:
                annotations.setdefault(stem, []).append(name)
        for stem, files in annotations.items():
            text = texts.get(stem, stem + _TEXT_SUFFIX)
            yield Group(stem, [text, *sorted(files)])

    def companions(self, name: str) -> list[str]:
        """The same stem with each of brat's suffixes, in lower and in upper case."""
        stem, own_suffix = os.path.splitext(name)
        if own_suffix.lower() not in _SUFFIXES:
            return []
        return [stem + spelt for suffix in _SUFFIXES for spelt in (suffix, suffix.upper())]

    def write(self, name: str, drafts: Sequence[Draft]) -> Sequence[str]:
        """The text and the annotation file of exactly one document."""
        (draft,) = drafts
        document = draft.document
        spans = ((span.start, span.label, document.mention(span)) for span in document.spans)
        return [document.text, entity_lines(spans)]

    def read(self, source: Source, reading: Reading) -> Corpus:
        """The documents in some files."""
        return _read(source, reading)


FORMAT = Brat()
