"""Reading PubTator's lines, and the way back into them."""

import re
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from normalizer.formats.standoff.collector import Collector
from normalizer.formats.standoff.origin import Revision, StandoffOrigin
from normalizer.model.corpus import Corpus
from normalizer.model.details import Attribute, Details
from normalizer.model.source import Source
from normalizer.model.splice import Edit

_PASSAGE = re.compile(r"(?P<article>[^\t|]+)\|(?P<kind>[A-Za-z]+)\|")
_TITLE_KIND = "t"
_ANNOTATION = re.compile(
    r"(?P<article>[^\t]+)\t(?P<start>\d{1,15})\t(?P<end>\d{1,15})\t(?P<mention>[^\t]*)"
    r"\t *(?P<label>[^\t]*?) *(?:\t(?P<identifier>.*))?"
)


@dataclass(eq=False, kw_only=True)
class PubtatorOrigin(StandoffOrigin):
    """Each span has a line of its own, after its article's text."""

    ids: list[str]
    # For each article, where its text ends in the source, and where its last line does.
    text_ends: list[int]
    article_ends: list[int]

    def declare(self, spans: list[list[Revision]]) -> Iterable[Edit]:
        """Put each article's spans in place of all that follows its text."""
        articles = zip(self.ids, self.text_ends, self.article_ends, spans, strict=True)
        for article, start, end, own in articles:
            line_end = self.line_end_at(start)
            lines = "".join(line_end + _annotation_line(article, span) for span in own)
            yield start, end, lines.encode()

    def revise_line(self, line: str, revision: Revision) -> str:
        """The new line, with whatever followed the old one's label."""
        old = _ANNOTATION.fullmatch(line)
        assert old is not None
        return _annotation_line(old["article"], revision) + line[old.end("label") :]


def _annotation_line(article: str, span: Revision) -> str:
    mention = span.mention.replace("\t", " ")
    return f"{article}\t{span.start}\t{span.end}\t{mention}\t{span.label}"


def read_pubtator(source: Source) -> Corpus:
    """A document for each article, with a paragraph for each passage."""
    reader = _Reader()
    for file in range(len(source.files)):
        reader.read_file(source.text_lines(file))
    return reader.corpus(source)


@lru_cache(maxsize=2**14)
def _build_details(identifier: str) -> Details:
    """The details of a span with an identifier. Many spans share one."""
    return Details(attributes=(Attribute("identifier", "identifier", identifier),))


class _Reader:
    def __init__(self) -> None:
        self._collector = Collector(None, _build_details)  # every line stores its mention
        self._relation_count = 0
        self._text_ends: list[int] = []
        self._article_ends: list[int] = []
        self._article: str | None = None
        self._article_bytes = 0

    def read_file(self, lines: Iterable[tuple[int, int, str]]) -> None:
        """Read one file, given each line's range and text."""
        collector = self._collector
        self._article = None
        for start, end, line in lines:
            if annotation := _ANNOTATION.fullmatch(line):
                article, first, last, mention, label, identifier = annotation.groups()
                if article != self._article:
                    message = f"The text of '{article}' must come just before."
                    collector.add_malformed(start, end, message)
                    continue
                stub = _stub_of(identifier) if identifier else None
                collector.add_span(int(first), int(last), label, mention, (start, end), stub)
            elif passage := _PASSAGE.match(line):
                self._add_passage(passage, start, end)
            elif self._is_relation(line):
                self._relation_count += 1
            else:
                collector.add_malformed(start, end, "This is no passage, annotation or relation.")
            if self._article is not None:
                self._article_ends[-1] = end

    def _add_passage(self, passage: re.Match[str], start: int, end: int) -> None:
        article, kind = passage.groups()
        text = passage.string[passage.end() :]
        if article != self._article or kind == _TITLE_KIND:
            self._article = article
            self._article_bytes = 0
            self._collector.start_document(article, text, start)
            self._text_ends.append(end)
            self._article_ends.append(end)
        else:  # offsets count one character between passages
            self._collector.add_text(f" {text}")
            self._text_ends[-1] = end
        text_start = start + len(passage[0].encode())
        self._collector.add_piece(self._article_bytes, text_start)
        self._article_bytes += end - text_start + 1

    def _is_relation(self, line: str) -> bool:
        """Whether a line relates identifiers of the current article, and is no broken span."""
        fields = line.split("\t")
        if len(fields) < 3:
            return False
        article, kind, *arguments = fields
        is_offset = kind.isdigit() or (len(arguments) > 1 and kind.lstrip("-").isdigit())
        return article == self._article and not is_offset

    def corpus(self, source: Source) -> Corpus:
        """All that was read."""
        corpus = self._collector.corpus(
            source,
            PubtatorOrigin,
            beyond_spans=Counter(relation=self._relation_count),
            ids=self._collector.ids,
            text_ends=self._text_ends,
            article_ends=self._article_ends,
        )
        passage_starts, _ = corpus.origin.pieces
        return replace(corpus, breaks=passage_starts, unit="paragraph")


def _stub_of(identifier: str) -> str | None:
    """One string for all the spans with an identifier, to spare memory; None for a blank one."""
    return sys.intern(identifier.strip()) or None
