"""Reading sentences and lists of their mentions."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from normalizer.formats.standoff.biocreative.lines import (
    ID_BEFORE_TEXT,
    LABEL,
    MENTION,
    MENTIONS_SUFFIX,
    SENTENCE,
    SENTENCES_SUFFIX,
    WITHOUT_SPACES,
)
from normalizer.formats.standoff.biocreative.mentions import Listed
from normalizer.formats.standoff.biocreative.origin import BiocreativeOrigin
from normalizer.formats.standoff.collector import Collector
from normalizer.formats.standoff.countings import Ruler
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.source import Source

_GIVE_TEXT = (
    "Name the reference too, as in `score REFERENCE RUN` or `validate RUN --against REFERENCE`, "
    "or put test.in beside a file whose name ends in .eval."
)
_CHECK_ID = "Mend the id, or check that the mentions belong to these sentences."


class _Sentence(NamedTuple):
    id: str | None
    text: str
    anchor: int
    text_start: int | None = None  # in the source, unless it is the reference's


def read_biocreative(source: Source, reference: Corpus | None) -> Corpus:
    """A document for each sentence. A list without sentences has those of the reference."""
    reader = _Reader(source, reference)
    for _, files in groupby(range(len(source.files)), lambda file: source.files[file].name):
        reader.read_group(list(files))
    return reader.corpus()


class _Reader:
    def __init__(self, source: Source, reference: Corpus | None) -> None:
        self._source = source
        self._reference = reference
        self._collector = Collector(None)
        self._run: int | None = None  # the file that has the reference's sentences
        self._list_files: list[int | None] = []  # of each sentence
        self._stored_mentions: list[str] = []

    def read_group(self, files: Sequence[int]) -> None:
        """Read sentences, a list of mentions, or both."""
        has_list = len(files) > 1 or self._lists_mentions(files[0])
        text_files, list_file = (files[:-1], files[-1]) if has_list else (files, None)
        listed = {} if list_file is None else self._listed_in(list_file)
        if text_files:
            sentences = [sentence for file in text_files for sentence in self._sentences_in(file)]
            holder = " or ".join(self._base_name(file) for file in text_files)
        else:
            sentences = self._borrowed_sentences(files[0])
            holder = "the reference"
        if text_files or self._run == list_file:
            self._check_ids(listed, sentences, holder)
        for sentence in sentences:
            self._add(sentence, listed.pop(sentence.id or "", ()))
            self._list_files.append(list_file)

    def corpus(self) -> Corpus:
        """All that was read."""
        return self._collector.corpus(
            self._source,
            BiocreativeOrigin,
            ids=self._collector.ids,
            list_files=self._list_files,
            stored_mentions=self._stored_mentions,
            run=self._run,
            hides_mentions=not all(self._stored_mentions),
        )

    def _base_name(self, file: int) -> str:
        return os.path.basename(self._source.files[file].plain_path)

    def _lists_mentions(self, file: int) -> bool:
        """Whether a file that stands alone is a run, which may have found nothing."""
        name = self._base_name(file).lower()
        first_line = next((line for _, _, line in self._source.text_lines(file)), "")
        if name.endswith(MENTIONS_SUFFIX) or MENTION.fullmatch(first_line):
            return True
        return not (name.endswith(SENTENCES_SUFFIX) or ID_BEFORE_TEXT.match(first_line))

    def _sentences_in(self, file: int) -> Iterator[_Sentence]:
        for start, end, line in self._source.text_lines(file):
            if found := SENTENCE.fullmatch(line):
                text = found["text"] or ""
                yield _Sentence(found["id"], text, start, end - len(text.encode()))
            else:
                self._collector.add_malformed(start, end, "A line needs an id, a space and a text.")

    def _borrowed_sentences(self, file: int) -> list[_Sentence]:
        """The reference's, or else an empty one and a fault."""
        start = self._source.starts.item(file)
        reference = self._reference
        if reference is None:
            message = "This lists mentions, but not the sentences that they are in."
            fault = Fault("unreadable-file", start, start, message, _GIVE_TEXT)
        elif self._run is not None:
            message = f"A run is one list of mentions, and {self._base_name(self._run)} is one."
            fault = Fault("unreadable-file", start, start, message, "Give each run by itself.")
        else:
            self._run = file
            named = zip(reference.names, reference.texts(), strict=True)
            return [_Sentence(id, text, start) for id, text in named]
        self._collector.faults.append(fault)
        return [_Sentence(None, "", start)]

    def _listed_in(self, file: int) -> dict[str, list[Listed]]:
        """By the id of their sentence."""
        listed = defaultdict(list)
        for start, end, line in self._source.text_lines(file):
            if found := MENTION.fullmatch(line):
                id, first, last, rest = found.groups("")
                listed[id].append(Listed(int(first), int(last), rest, (start, end)))
            else:
                message = "A mention is written as id|start end, and then perhaps |text."
                self._collector.add_malformed(start, end, message)
        return listed

    def _check_ids(
        self, listed: Mapping[str, Sequence[Listed]], sentences: Iterable[_Sentence], holder: str
    ) -> None:
        """Each id must name one sentence. If none does, that is a single fault."""
        uses = Counter(sentence.id for sentence in sentences)
        is_foreign = len(listed) > 1 and uses.keys().isdisjoint(listed)
        for id, (first, *_) in listed.items():
            if uses[id] == 1:
                continue
            if is_foreign:
                message = f"None of these {len(listed):,} ids is that of a sentence in {holder}."
            else:
                how_many = f"{uses[id]} sentences have" if uses[id] else "No sentence has"
                message = f"{how_many} the id '{id}' in {holder}."
            fault = Fault("malformed-line", *first.declaration, message, _CHECK_ID)
            self._collector.faults.append(fault)
            if is_foreign:
                return

    def _add(self, sentence: _Sentence, mentions: Sequence[Listed]) -> None:
        collector = self._collector
        text = sentence.text
        collector.start_document(sentence.id, text, sentence.anchor)
        collector.add_piece(0, sentence.text_start or sentence.anchor)
        if not mentions or sentence.id is None:
            return
        ruler = Ruler(text, WITHOUT_SPACES)
        for listed in mentions:
            place = listed.place_in(text, ruler)
            held = text[slice(*place)] if place else None
            if fault := listed.fault(text, held):
                collector.faults.append(fault)
            if not (place and held) or (fault and fault.code == "wrong-offsets"):
                continue
            if fault:  # rewriting it would lose its stored mention
                collector.frozen.append(collector.span_count)
            self._stored_mentions.append(listed.mention(held))
            collector.add_span(*place, LABEL, held, listed.declaration)
