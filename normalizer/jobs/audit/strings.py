"""Strings that are marked in more than one way, or marked here and not there."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, count, repeat
from operator import add
from typing import NamedTuple

import numpy as np

from normalizer.jobs.audit.items import Beyond
from normalizer.jobs.audit.moves import Move
from normalizer.jobs.audit.nesting import stand_alone
from normalizer.jobs.audit.omissions import unmarked_mentions
from normalizer.jobs.audit.sightings import Earliest, Marked, Sighting, Unmarked
from normalizer.model.arrays import Ints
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


@dataclass
class Strings(Partial):
    """What some batches mark. Each list has an entry for every span that is not empty.

    Few strings are in any conflict, so variants are made only once all batches are in.
    """

    texts: list[str]
    labels: list[str]
    lefts: list[str]  # the item before the span, and a space if one parts the two
    rights: list[str]
    stand_alone: list[bool]  # the span lies in no other
    batches: list[int]
    rows: list[int]
    unmarked: dict[str, list[Sighting]]  # the places of each string that recurs outside the spans
    # What a rule makes of a string with a label, by the rule's id, the string and the label.
    outcomes: Earliest[tuple[str, str, str], str]


class Conflict(NamedTuple):
    """A string with several variants."""

    kind: str
    text: str
    variants: dict[Variant, int]  # with their counts, the commonest first
    sightings: Mapping[Variant, Sequence[Sighting]]

    @property
    def at_stake(self) -> int:
        """The occurrences that disagree with the commonest variant."""
        return sum(self.variants.values()) - max(self.variants.values())


def list_strings(
    corpus: Corpus, beyond: Mapping[bool, Beyond], moves: Sequence[Move], batch: int
) -> Strings:
    """The corpus's spans must have no whitespace at their edges."""
    rows = np.flatnonzero((corpus.spans.label != DROPPED) & (corpus.spans.end > corpus.spans.start))
    spans = corpus.spans[rows]
    unmarked = defaultdict[str, list[Sighting]](list)
    for document, start, end in unmarked_mentions(corpus, spans):
        text = _folded(corpus.text[start:end].decode())
        unmarked[text].append(Unmarked(batch, document, start, end))
    outcomes = Earliest[tuple[str, str, str], str]()
    for rule_id, _, before, after in moves:
        keys = zip(repeat(rule_id), _folded_mentions(corpus, before), before.names())
        outcomes.add_all(keys, _folded_mentions(corpus, after))
    return Strings(
        texts=_folded_mentions(corpus, spans),
        labels=spans.names(),
        lefts=_spelt_out(beyond[False], rows, "{} "),
        rights=_spelt_out(beyond[True], rows, " {}"),
        stand_alone=stand_alone(spans).tolist(),
        batches=[batch] * len(rows),
        rows=rows.tolist(),
        unmarked=dict(unmarked),
        outcomes=outcomes,
    )


def _folded_mentions(corpus: Corpus, spans: Spans) -> list[str]:
    """Equal mentions share one string, which saves memory and time between processes."""
    mentions = corpus.mentions(spans)
    folded = {mention: _folded(mention) for mention in dict.fromkeys(mentions)}
    return list(map(folded.__getitem__, mentions))


def _folded(text: str) -> str:
    text = " ".join(text.split())
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def _spelt_out(beyond: Beyond, rows: Ints, spaced_form: str) -> list[str]:
    """The item beside each of some spans, with the space between the two."""
    codes, table = beyond.items
    forms = np.array([(item, item and spaced_form.format(item)) for item in table], object)
    spelt: list[str] = forms[codes[rows], beyond.is_spaced[rows].astype(int)].tolist()
    return spelt


def conflicts(strings: Strings) -> list[Conflict]:
    """Every string whose variants disagree, those with most at stake first."""
    narrower = _by_string(strings, _narrower_variants(strings))
    label_counts = _rival_labels(strings)
    disputed = {*narrower, *label_counts, *strings.unmarked}
    indices = compress(count(), map(disputed.__contains__, strings.texts))
    whole = _by_string(
        strings,
        (
            (index, Variant("", strings.texts[index], "", strings.labels[index]))
            for index in indices
        ),
    )

    found = [_conflict("boundaries", text, whole[text] | own) for text, own in narrower.items()]
    for text, by_label in label_counts.items():
        counts = {Variant("", text, "", label): times for label, times in by_label.items()}
        found.append(Conflict("labels", text, _ranked(counts), whole[text]))
    for text, places in strings.unmarked.items():
        found.append(_conflict("unmarked", text, whole[text] | {Variant.unmarked(text): places}))
    return sorted(found, key=lambda own: (-own.at_stake, own.text))


def _narrower_variants(strings: Strings) -> Iterator[tuple[int, Variant]]:
    """The spans that, with the item beyond one edge, make a string that is marked elsewhere."""
    texts, labels, lefts, rights = strings.texts, strings.labels, strings.lefts, strings.rights
    is_marked = set(texts).__contains__
    for index in compress(count(), map(is_marked, map(add, lefts, texts))):
        if lefts[index]:
            yield index, Variant(lefts[index], texts[index], "", labels[index])
    for index in compress(count(), map(is_marked, map(add, texts, rights))):
        if rights[index]:
            yield index, Variant("", texts[index], rights[index], labels[index])


def _rival_labels(strings: Strings) -> dict[str, Counter[str]]:
    """How often each label is given, for the strings that have several.

    A part of a name may well have another label than the same string has by itself.
    """
    marks = list(compress(zip(strings.texts, strings.labels, strict=True), strings.stand_alone))
    last_label = dict(marks)
    counts = {text: Counter[str]() for text, label in marks if label != last_label[text]}
    for text, label in marks if counts else ():
        if text in counts:
            counts[text][label] += 1
    return counts


def _by_string(
    strings: Strings, variants: Iterable[tuple[int, Variant]]
) -> dict[str, dict[Variant, list[Sighting]]]:
    """Where each variant of each string occurs, given the variants of some spans."""
    places = defaultdict[Variant, list[Sighting]](list)
    for index, variant in variants:
        places[variant].append(Marked(strings.batches[index], strings.rows[index]))
    by_string = defaultdict[str, dict[Variant, list[Sighting]]](dict)
    for variant, own in places.items():
        by_string[variant.text][variant] = own
    return by_string


def _conflict(kind: str, text: str, sightings: Mapping[Variant, Sequence[Sighting]]) -> Conflict:
    counts = {variant: len(own) for variant, own in sightings.items()}
    return Conflict(kind, text, _ranked(counts), sightings)


def _ranked(counts: Mapping[Variant, int]) -> dict[Variant, int]:
    ranked = sorted(counts, key=lambda variant: (-counts[variant], variant))
    return {variant: counts[variant] for variant in ranked}


def settling_rule(conflict: Conflict, strings: Strings, rules: Sequence[Rule]) -> str | None:
    """For a conflict of boundaries, the first rule that makes all of its variants the same."""
    for rule in rules if conflict.kind == "boundaries" else ():
        outcomes = {
            strings.outcomes.get((rule.id, variant.marked, variant.label), variant.marked)
            for variant in conflict.variants
        }
        if len(outcomes) == 1:
            return rule.id
    return None
