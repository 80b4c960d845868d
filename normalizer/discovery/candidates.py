"""Rules that the observations suggest: by word, by symbol and by word shape."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import regex

from normalizer.discovery.observations import SYMBOL, Observation
from normalizer.normalization.rule import Rule
from normalizer.normalization.ruleset import make_rule

_FEWEST = 2  # helpful sightings of an item, for it to enter a list
_SHAPES = {
    "lower-case-word": ("a word in lower case", r"\p{Ll}+"),
    "capitalised-word": ("a capitalised word", r"\p{Lu}\p{Ll}+"),
    "upper-case-word": ("a word in capitals", r"\p{Lu}+"),
    "number": ("a number", r"\d+"),
}
_VERBS = {"trim": "leaves out", "extend": "takes in"}


class Candidate(NamedTuple):
    rule: Rule
    lists: Mapping[str, Sequence[str]]


class Move(NamedTuple):
    """A kind of move, and the spans that it is for."""

    action: str
    at_end: bool
    label: str | None
    leaves_symbol: bool

    def covers(self, seen: Observation) -> bool:
        return (
            seen[:2] == self[:2]
            and self.label in (None, seen.label)
            and (seen.leaves_symbol or not self.leaves_symbol)
        )

    def candidate(
        self, kind: str, what: str, body: str, lists: Mapping[str, Sequence[str]], *, is_word: bool
    ) -> Candidate:
        """A rule that moves the edge over one item, whose pattern is `body`."""
        edge = "end" if self.at_end else "start"
        label = self.label and regex.sub(r"[^\w.-]", "-", self.label)
        name = "-".join(
            filter(None, [self.action, edge, kind, label, "by-symbol" * self.leaves_symbol])
        )
        body = body.replace("<>", f"<{name}>")
        # A word stands between spaces. Anything else needs only to be whole.
        if self.action == "trim":
            near, far = ("", r"\s") if is_word else ("", "")
        else:
            near, far = (r"\s+" if is_word else r"\s*"), (r"(?!(?<=\w)\w)")
        pattern = (
            near + body + far if self.at_end == (self.action == "extend") else far + body + near
        )
        why = f"At its {edge}, the reference {_VERBS[self.action]} {what} where the systems do not"
        table = {
            "id": name,
            "why": why + ", if the rest holds a name-like symbol."
            if self.leaves_symbol
            else why + ".",
            "action": self.action,
            "edge": edge,
            "pattern": pattern,
        }
        table |= {"leaves": SYMBOL} if self.leaves_symbol else {}
        named = {name: found for found in lists.values()}
        return Candidate(
            make_rule(table | {"labels": [self.label] if self.label else []}, named), named
        )


def candidates(observed: Counter[Observation], edges: set[bool]) -> Iterator[Candidate]:
    """The plainest first: lists before shapes, and every label before one."""
    labels = sorted({seen.label for seen in observed if seen.helps})
    moves = [
        Move(action, at_end, label, leaves_symbol)
        for label in [None, *labels * (len(labels) > 1)]
        for action, leaves_symbol in [("trim", False), ("trim", True), ("extend", False)]
        for at_end in sorted(edges)
    ]
    tallies = {move: _tally(observed, move) for move in moves}
    for move, (good, bad) in tallies.items():
        sure = [item for item, n in good.most_common() if n >= _FEWEST and n > 2 * bad[item]]
        for kind, is_word in [("words", True), ("symbols", False)]:
            if found := sorted(item for item in sure if item.isalnum() == is_word):
                yield move.candidate(kind, f"these {kind}", r"\L<>", {"": found}, is_word=is_word)
    for move, (good, bad) in tallies.items():
        for kind, (what, shape) in _SHAPES.items():
            alike = [item for item in {*good, *bad} if regex.fullmatch(shape, item)]
            exceptions = sorted(item for item in alike if bad[item] >= good[item])
            # Items seen once show what to expect of those that were never seen.
            rare = [item for item in alike if good[item] + bad[item] == 1]
            if sum(good[item] for item in rare) <= 1.5 * sum(bad[item] for item in rare):
                continue
            if exceptions:
                what, shape = f"{what}, other than those listed,", rf"(?!\L<>(?!\w)){shape}"
            yield move.candidate(
                kind, what, shape, {"": exceptions} if exceptions else {}, is_word=True
            )


def _tally(observed: Counter[Observation], move: Move) -> tuple[Counter[str], Counter[str]]:
    good, bad = Counter[str](), Counter[str]()
    for seen, count in observed.items():
        if move.covers(seen):
            (good if seen.helps else bad)[seen.item] += count
    return good, bad
