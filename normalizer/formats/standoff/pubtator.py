"""PubTator: a title, an abstract and tab-separated annotations for each article."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from normalizer.formats.format import Format, Reading
from normalizer.formats.head import Head
from normalizer.formats.standoff.collector import Collector, Revision, StandoffOrigin
from normalizer.model.corpus import Corpus
from normalizer.model.source import Source
from normalizer.model.splice import Edit

_PASSAGE = re.compile(r"([^\t|]+)\|([A-Za-z]+)\|")
_ANNOTATION = re.compile(r"([^\t]+)\t(\d{1,15})\t(\d{1,15})\t([^\t]*)\t *([^\t]*?) *(?:\t(.*))?")


@dataclass(eq=False, kw_only=True)
class PubtatorOrigin(StandoffOrigin):
    ids: list[str]
    # For each article, the source range from the end of its text to the end of its last line.
    annotations: list[list[int]]

    def declare(self, spans: list[list[Revision]]) -> Iterable[Edit]:
        for article, (start, end), own in zip(self.ids, self.annotations, spans, strict=True):
            line_end = "\r\n" if self.source.data.startswith(b"\r\n", start) else "\n"
            yield start, end, "".join(line_end + _line(article, span) for span in own).encode()

    def revise_line(self, line: str, revision: Revision) -> str:
        old = _ANNOTATION.fullmatch(line)
        assert old is not None
        return _line(old[1], revision) + line[old.end(5) :]


def _line(article: str, span: Revision) -> str:
    mention = span.mention.replace("\t", " ")
    return "\t".join([article, str(span.start), str(span.end), mention, span.label])


def _read(source: Source, reading: Reading) -> Corpus:
    collector, beyond = Collector(), Counter[str]()
    annotations: list[list[int]] = []
    for file in range(len(source.files)):
        article, size = None, 0
        for start, end, line in source.text_lines(file):
            if annotation := _ANNOTATION.fullmatch(line):
                owner, first, last, mention, label, identifier = annotation.groups()
                if owner != article:
                    collector.malformed(start, end, f"The text of '{owner}' must come just before.")
                    continue
                collector.span(int(first), int(last), label, mention, (start, end))
                beyond["identifier"] += bool(identifier and identifier.strip())
            elif passage := _PASSAGE.match(line):
                text = line[passage.end() :]
                if passage[1] != article or passage[2] == "t":
                    article, size = passage[1], 0
                    collector.document(article, text, start)
                    annotations.append([])
                else:  # offsets count one character between passages
                    collector.add_text(f" {text}")
                collector.piece(size, start + len(passage[0].encode()))
                size += len(text.encode()) + 1
                annotations[-1] = [end, end]
            elif _is_relation(line.split("\t"), article):
                beyond["relation"] += 1
            else:
                collector.malformed(start, end, "This is no passage, annotation or relation.")
            if article is not None:
                annotations[-1][1] = end
    corpus = collector.corpus(
        source, PubtatorOrigin, beyond_spans=beyond, ids=collector.ids, annotations=annotations
    )
    return replace(corpus, breaks=corpus.origin.pieces[0], unit="paragraph")


def _is_relation(fields: list[str], article: str | None) -> bool:
    has_offsets = len(fields) > 3 and fields[1].lstrip("-").isdigit()
    return len(fields) >= 3 and fields[0] == article and not has_offsets and not fields[1].isdigit()


_TITLE = re.compile(r"[^\s|]+\|t\|")


class Pubtator(Format):
    """Articles end to end, each with its passages and then its annotations."""

    name = "pubtator"
    is_editable = True

    def recognises(self, head: Head) -> bool:
        """Whether it starts with an article's title."""
        return _TITLE.match(head.first_line) is not None

    def read(self, source: Source, reading: Reading) -> Corpus:
        """The documents in some files."""
        return _read(source, reading)


FORMAT = Pubtator()
