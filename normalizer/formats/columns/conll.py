"""CoNLL and its kin: one token a row, sentences between blank lines, tags in a column."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from normalizer.formats.borders import Borders
from normalizer.formats.format import Capacity, Draft, Format, Reading
from normalizer.formats.head import Head
from normalizer.model.corpus import Corpus
from normalizer.model.source import Source

_USUAL_SUFFIXES = (
    ".conll",
    ".conllu",
    ".conllup",
    ".bio",
    ".iob",
    ".iob2",
    ".bioes",
    ".bilou",
    ".tsv",
)
_TAG_CELL = re.compile(r"(?:^|\t)(?:O|[BIESLU]-\S+)\t|[ \t](?:O|[BIESLUM]-\S+)[ \t]*$")
_ROWS_JUDGED = 16
# Shares of those rows.
_MOST = 4 / 5
_HALF = 1 / 2
_SOME = 1 / 3


class Conll(Format):
    """Column files. Only the cells of tags and their links are ever rewritten."""

    name = "conll"
    capacity = Capacity(
        nested_spans=False,
        crossing_spans=False,
        empty_spans=False,
        spans_inside_tokens=False,
        spaces_in_labels=False,
    )
    is_editable = True
    has_tag_columns = True
    leaves_cores_free = True
    written_suffixes = (".conll",)

    def recognises(self, head: Head) -> bool:
        """Whether it starts with rows of tokens. A usual suffix makes weaker signs suffice."""
        has_usual_suffix = head.suffix in _USUAL_SUFFIXES and not head.has_end_tag
        if has_usual_suffix and _TAG_CELL.search(head.first_line):
            return True
        if head.has_end_tag and "\t" not in head.text and head.suffix != ".csv":
            return _shows_tagged_rows(head)
        # Tagged text and plain rows have been told by now, and this takes 10 ms to import.
        from normalizer.formats.columns.sample import sample_of

        sample = sample_of(head.text)
        if sample.lists_offsets or sample.is_conll_2012:
            return False
        if has_usual_suffix and (sample.is_even or any(map(_TAG_CELL.search, head.lines()))):
            return True
        if _shows_tagged_rows(head) or sample.lists_tokens:
            return True
        # Bare labels show no tag, and the first rows may be mostly names.
        return sample.is_even and sample.width > 1 and _shows_tagged_rows(head, row_count=None)

    def read(self, source: Source, reading: Reading) -> Corpus:
        """The documents in some files, with the entities of the chosen tag columns."""
        # Every command imports this module, and the reader takes 5 ms to import.
        from normalizer.formats.columns.conll_reader import read_corpus

        return read_corpus(source, reading.settings.column)

    def borders(self, beginning: Source, reading: Reading) -> Borders | None:
        """The markers of documents, and the blank lines between sentences."""
        from normalizer.formats.columns.borders import column_borders

        return column_borders(beginning)

    def write(self, name: str, drafts: Sequence[Draft]) -> Sequence[str]:
        """One file with a token and a BIO tag in each row."""
        lines = []
        for draft in drafts:
            if draft.id is not None:
                lines.append(f"# document_id = {draft.id}\n")
            elif len(drafts) > 1:
                lines.append("-DOCSTART-\tO\n\n")
            lines.extend(_written_rows(draft))
        return ["".join(lines)]


def _shows_tagged_rows(head: Head, row_count: int | None = _ROWS_JUDGED) -> bool:
    """Whether the first lines look like rows with a tag."""
    uncommented = (line for line in head.lines() if line[0] != "#")
    rows = list(islice(uncommented, row_count))
    tagged = sum(1 for row in rows if _TAG_CELL.search(row))
    if not tagged:
        return False
    widths = [len(row.split()) for row in rows]
    is_lone_line = len(rows) == 1 and "\t" not in rows[0]
    if is_lone_line and (widths[0] > 2 or head.has_end_tag):
        return False

    # Prose can end a line with "O" or "U-boat", but hardly most lines, all equally long.
    tagged_share = tagged / len(rows)
    equally_long = max(map(widths.count, widths))
    if tagged_share >= _MOST and equally_long / len(rows) >= _HALF:
        return True
    return tagged_share >= _SOME and equally_long == len(rows) and not head.has_end_tag


def _written_rows(draft: Draft) -> Iterator[str]:
    """A document's lines, with BIO tags."""
    text = draft.document.text
    spans = iter(draft.document.spans)
    span = next(spans, None)
    for sentence in draft.sentences:
        for start, end in sentence:
            while span and span.end <= start:
                span = next(spans, None)
            if span is None or start < span.start:
                tag = "O"
            elif start == span.start:
                tag = f"B-{span.label}"
            else:
                tag = f"I-{span.label}"
            yield f"{text[start:end]}\t{tag}\n"
        yield "\n"


FORMAT = Conll()
