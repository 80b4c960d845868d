"""PubTator: a title, an abstract and tab-separated annotations for each article."""

import re
from collections import Counter
from dataclasses import replace

from normalizer.formats.registry import Reading
from normalizer.formats.standoff.collector import Collector, Revision, StandoffOrigin
from normalizer.model.corpus import Corpus
from normalizer.model.source import Source

_PASSAGE = re.compile(r"([^\t|]+)\|([A-Za-z]+)\|")
_ANNOTATION = re.compile(r"([^\t]+)\t(\d{1,15})\t(\d{1,15})\t([^\t]*)\t *([^\t]*?) *(?:\t(.*))?")


class PubtatorOrigin(StandoffOrigin):
    def revise_line(self, line: str, revision: Revision) -> str:
        old = _ANNOTATION.fullmatch(line)
        assert old is not None
        mention = revision.mention.replace("\t", " ")
        fields = [old[1], str(revision.start), str(revision.end), mention, revision.label]
        return "\t".join(fields) + line[old.end(5) :]


def read(source: Source, reading: Reading) -> Corpus:
    collector, beyond = Collector(), Counter[str]()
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
                else:  # offsets count one character between passages
                    before, spans = collector.documents[-1]
                    collector.documents[-1] = (f"{before} {text}", spans)
                collector.piece(size, start + len(passage[0].encode()))
                size += len(text.encode()) + 1
            elif _is_relation(line.split("\t"), article):
                beyond["relation"] += 1
            else:
                collector.malformed(start, end, "This is no passage, annotation or relation.")
    corpus = collector.corpus(source, PubtatorOrigin, beyond_spans=beyond)
    return replace(corpus, breaks=corpus.origin.pieces[0], unit="paragraph")


def _is_relation(fields: list[str], article: str | None) -> bool:
    has_offsets = len(fields) > 3 and fields[1].lstrip("-").isdigit()
    return len(fields) >= 3 and fields[0] == article and not has_offsets and not fields[1].isdigit()
