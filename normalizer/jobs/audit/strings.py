"""Strings that are marked in more than one way, or marked here and not there."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, repeat
from typing import NamedTuple

import numpy as np

from normalizer.jobs.audit import items
from normalizer.jobs.audit.moves import Move
from normalizer.jobs.audit.nesting import edges_inside_others, stand_alone
from normalizer.jobs.audit.omissions import unmarked_mentions
from normalizer.jobs.audit.sightings import Earliest, Marked, Sighting, Unmarked, Watch
from normalizer.model.corpus import Corpus
from normalizer.model.spans import DROPPED, Spans
from normalizer.model.sums import Partial
from normalizer.rules.rule import Rule

KINDS = ("boundaries", "labels", "unmarked")


class Variant(NamedTuple):
    """One way to mark a string: the text left out on either side, and the label."""

    left: str
    marked: str
    right: str
    label: str

    @classmethod
    def unmarked(cls, text: str) -> "Variant":
        """The string with nothing marked."""
        return cls(left=text, marked="", right="", label="")

    @property
    def text(self) -> str:
        """The whole string."""
        return self.left + self.marked + self.right


# A variant's fields. There are three for each span, and plain tuples are quicker to make and send.
_Fields = tuple[str, str, str, str]


@dataclass
class StringCounts(Partial):
    """How often each variant of a string occurs, and where it does first."""

    whole: Counter[_Fields] = field(default_factory=Counter)  # the spans themselves
    unnested: Counter[_Fields] = field(default_factory=Counter)  # those that lie in no other span
    widened: Counter[_Fields] = field(default_factory=Counter)  # with the next item on one side
    unmarked: Counter[Variant] = field(default_factory=Counter)
    first_marked: Earliest[_Fields, tuple[int, int]] = field(default_factory=Earliest)
    first_unmarked: Earliest[Variant, Unmarked] = field(default_factory=Earliest)
    every: dict[_Fields, list[Sighting]] = field(default_factory=dict)  # only if all are kept
    # What a rule makes of a string with a label, by the rule's id, the string and the label.
    outcomes: Earliest[tuple[str, str, str], str] = field(default_factory=Earliest)

    def note_marked(
        self, variants: Sequence[_Fields], places: Sequence[tuple[int, int]], watch: Watch
    ) -> None:
        """Keep where some variants occur, each in a batch and a row."""
        self.first_marked.add_all(variants, places)
        for variant, place in zip(variants, places, strict=True) if watch.keeps_all else ():
            self.every.setdefault(variant, []).append(Marked._make(place))

    def example_of(self, variant: Variant) -> Sighting:
        """Where a variant first occurs."""
        if variant.marked:
            return Marked._make(self.first_marked[variant])
        return self.first_unmarked[variant]


class Conflict(NamedTuple):
    """A string with several variants."""

    kind: str
    text: str
    variants: dict[Variant, int]  # with their counts, the commonest first

    @property
    def at_stake(self) -> int:
        """The occurrences that disagree with the commonest variant."""
        return sum(self.variants.values()) - max(self.variants.values())


def count_strings(corpus: Corpus, moves: Sequence[Move], watch: Watch) -> StringCounts:
    """The corpus's spans must have no whitespace at their edges."""
    is_counted = (corpus.spans.label != DROPPED) & (corpus.spans.end > corpus.spans.start)
    spans = corpus.spans[is_counted]
    sightings = [(watch.batch, row) for row in np.flatnonzero(is_counted).tolist()]
    mentions = map(_folded, corpus.mentions(spans))
    whole = [("", text, "", label) for text, label in zip(mentions, spans.names(), strict=True)]
    counted = StringCounts(
        whole=Counter(whole), unnested=Counter(compress(whole, stand_alone(spans).tolist()))
    )
    counted.note_marked(whole, sightings, watch)
    for at_end in (False, True):
        widened = list(_widened(corpus, spans, whole, at_end=at_end))
        counted.widened.update(filter(None, widened))
        counted.note_marked(list(filter(None, widened)), list(compress(sightings, widened)), watch)
    for document, start, end in unmarked_mentions(corpus, spans):
        variant = Variant.unmarked(_folded(corpus.text[start:end].decode()))
        counted.unmarked[variant] += 1
        sighting = Unmarked(watch.batch, document, start, end)
        counted.first_unmarked.setdefault(variant, sighting)
        if watch.keeps_all:
            counted.every.setdefault(variant, []).append(sighting)
    for rule_id, _, before, after in moves:
        strings = map(_folded, corpus.mentions(before))
        keys = zip(repeat(rule_id), strings, before.names())
        counted.outcomes.add_all(keys, map(_folded, corpus.mentions(after)))
    return counted


def _folded(text: str) -> str:
    text = " ".join(text.split())
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def _widened(
    corpus: Corpus, spans: Spans, whole: Sequence[_Fields], *, at_end: bool
) -> Iterator[_Fields | None]:
    """Each span with the item beyond one of its edges, if there is any."""
    beyond = corpus.after if at_end else corpus.before
    contexts = beyond(spans, items.CONTEXT_BYTES)
    are_nested = edges_inside_others(spans, at_end=at_end).tolist()
    for (_, marked, _, label), context, is_nested in zip(whole, contexts, are_nested, strict=True):
        found = items.outer(context, at_end=at_end)
        if found is None or is_nested:
            yield None
            continue
        item = items.spelling(found)
        gap = " " if items.is_spaced(found) else ""
        if at_end:
            yield "", marked, gap + item, label
        else:
            yield item + gap, marked, "", label


def conflicts(counted: StringCounts) -> list[Conflict]:
    """Every string whose variants disagree, those with most at stake first."""
    whole = _by_string(counted.whole)
    narrower: dict[str, dict[Variant, int]] = defaultdict(dict)
    for (left, marked, right, label), count in counted.widened.items():
        text = left + marked + right
        if text in whole:
            narrower[text][Variant(left, marked, right, label)] = count

    found = [_conflict("boundaries", text, whole[text] | own) for text, own in narrower.items()]
    # A part of a name may well have another label than the same string has by itself.
    for text, variants in _by_string(counted.unnested).items():
        if len(variants) > 1:
            found.append(_conflict("labels", text, variants))
    for variant, count in counted.unmarked.items():
        found.append(_conflict("unmarked", variant.text, whole[variant.text] | {variant: count}))
    return sorted(found, key=lambda own: (-own.at_stake, own.text))


def _by_string(counts: Mapping[_Fields, int]) -> dict[str, dict[Variant, int]]:
    variants: dict[str, dict[Variant, int]] = defaultdict(dict)
    for fields, count in counts.items():
        variant = Variant._make(fields)
        variants[variant.marked][variant] = count
    return variants


def _conflict(kind: str, text: str, counts: Mapping[Variant, int]) -> Conflict:
    ranked = sorted(counts, key=lambda variant: (-counts[variant], variant))
    return Conflict(kind, text, {variant: counts[variant] for variant in ranked})


def settling_rule(conflict: Conflict, counted: StringCounts, rules: Sequence[Rule]) -> str | None:
    """For a conflict of boundaries, the first rule that makes all of its variants the same."""
    for rule in rules if conflict.kind == "boundaries" else ():
        outcomes = {
            counted.outcomes.get((rule.id, variant.marked, variant.label), variant.marked)
            for variant in conflict.variants
        }
        if len(outcomes) == 1:
            return rule.id
    return None
