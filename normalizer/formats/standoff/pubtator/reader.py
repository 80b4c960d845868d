"""Reading PubTator's lines."""

import re
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from normalizer.formats.standoff.collector import Collector
from normalizer.formats.standoff.pubtator.lines import ANNOTATION, build_details
from normalizer.formats.standoff.pubtator.origin import PubtatorOrigin
from normalizer.model.arrays import Bools
from normalizer.model.corpus import Corpus
from normalizer.model.details import Statement
from normalizer.model.source import Source

_PASSAGE = re.compile(r"(?P<article>[^\t|]+)\|(?P<kind>[A-Za-z]+)\|")
_TITLE_KIND = "t"
_RELATION = "relation"


def read_pubtator(source: Source) -> Corpus:
    """A document for each article, with a paragraph for each passage."""
    reader = _Reader()
    for file in range(len(source.files)):
        reader.read_file(source.text_lines(file))
    return reader.corpus(source)


class _Reader:
    """Gives the collector each block as a document, since offsets start again in each."""

    def __init__(self) -> None:
        self._collector = Collector(None, build_details)  # every line stores its mention
        self._relations: list[tuple[int, str]] = []  # each one's block, and what it says
        self._article: str | None = None
        self._block_bytes = 0
        # Of each block.
        self._text_ends: list[int] = []
        self._openings: list[str] = []  # its first passage that is not empty
        self._follows_same_id: list[bool] = []

    def read_file(self, lines: Iterable[tuple[int, int, str]]) -> None:
        """Read one file, given each line's range and text."""
        collector = self._collector
        self._article = None
        for start, end, line in lines:
            if annotation := ANNOTATION.fullmatch(line):
                article, first, last, mention, label, columns = annotation.groups()
                if article != self._article:
                    message = f"The text of '{article}' must come just before."
                    collector.add_malformed(start, end, message)
                    continue
                stub = _stub_of(columns) if columns else None
                collector.add_span(int(first), int(last), label, mention, (start, end), stub)
            elif passage := _PASSAGE.match(line):
                self._add_passage(passage, start, end)
            elif self._is_relation(line):
                _, _, relation = line.partition("\t")
                self._relations.append((len(self._text_ends) - 1, relation.strip()))
            else:
                collector.add_malformed(start, end, "This is no passage, annotation or relation.")

    def _add_passage(self, passage: re.Match[str], start: int, end: int) -> None:
        article, kind = passage.groups()
        text = passage.string[passage.end() :]
        if article != self._article or kind == _TITLE_KIND:
            self._follows_same_id.append(article == self._article)
            if article == self._article:
                self._collector.add_text("\n")
            self._article = article
            self._block_bytes = 0
            self._collector.start_document(article, text, start)
            self._text_ends.append(end)
            self._openings.append(text)
        else:  # offsets count one character between passages
            self._collector.add_text(f" {text}")
            self._text_ends[-1] = end
            self._openings[-1] = self._openings[-1] or text
        text_start = start + len(passage[0].encode())
        self._collector.add_piece(self._block_bytes, text_start)
        self._block_bytes += end - text_start + 1

    def _is_relation(self, line: str) -> bool:
        """Whether a line relates identifiers of the current article, and is no broken span."""
        fields = line.split("\t")
        if len(fields) < 3:
            return False
        article, kind, *arguments = fields
        is_offset = kind.isdigit() or (len(arguments) > 1 and kind.lstrip("-").isdigit())
        return article == self._article and not is_offset

    def _article_starts(self) -> Bools:
        """Which blocks start an article: those with another id, and those that begin it again."""
        starts = []
        title = ""
        for opening, follows_same_id in zip(self._openings, self._follows_same_id, strict=True):
            if not follows_same_id:
                title = opening
            starts.append(not follows_same_id or opening.split() == title.split())
        return np.array(starts, bool)

    def corpus(self, source: Source) -> Corpus:
        """All that was read."""
        starts_article = self._article_starts()
        first_blocks = np.flatnonzero(starts_article)
        article_of = np.cumsum(starts_article) - 1
        blocks = self._collector.corpus(
            source,
            PubtatorOrigin,
            beyond_spans=Counter({_RELATION: len(self._relations)}),
            ids=self._collector.ids,
            text_ends=self._text_ends,
            relations=[
                Statement(article_of.item(block), None, relation, (), _RELATION)
                for block, relation in self._relations
            ],
            has_articles_in_blocks=not starts_article.all(),
        )
        passage_starts, _ = blocks.origin.pieces
        return replace(
            blocks,
            bounds=np.append(blocks.bounds[first_blocks], blocks.bounds[-1]),
            ids=[blocks.ids[block] for block in first_blocks.tolist()],
            anchors=blocks.anchors[first_blocks],
            spans=replace(blocks.spans, document=article_of[blocks.spans.document]),
            breaks=passage_starts,
            unit="paragraph",
        )


def _stub_of(columns: str) -> str | None:
    """One string for all the spans with the same columns, to spare memory; None for blank ones."""
    return sys.intern(columns.rstrip()) or None
