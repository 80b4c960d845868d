"""Rules that the observations suggest: by word, by symbol and by word shape."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import regex

from normalizer.jobs.audit.items import DOTTED
from normalizer.jobs.suggest.observations import SUBSTANCE, SYMBOL, Observation
from normalizer.rules.rule import Rule
from normalizer.rules.ruleset import make_rule

_FEWEST = 2  # helpful sightings of an item, for it to enter a list
_ENDING = 2  # letters
_SHAPES = {
    "lower-case-word": ("a word in lower case", r"\p{Ll}+"),
    "capitalised-word": ("a capitalised word", r"\p{Lu}\p{Ll}+"),
    "upper-case-word": ("a word in capitals", r"\p{Lu}+"),
    "number": ("a number", r"\d+"),
    "lower-case-affix": ("a hyphenated part in lower case", r"(?:-\p{Ll}{2,}|\p{Ll}{2,}-)"),
    "upper-case-affix": ("a hyphenated part in capitals", r"(?:-\p{Lu}+|\p{Lu}+-)"),
}
_LONE_SYMBOL = rf"^(?=\S{{3}})\S*(?:{SYMBOL})\S*$"
# Longer trims, at the start and at the end: what they are, their pattern and what they must leave.
_PHRASES = {
    (False, "description"): ("a description before a symbol", r"(?s:.*\s)?\p{Ll}+\s", _LONE_SYMBOL),
    (True, "description"): ("a description after a symbol", r"\s\p{Ll}+(?s:\s.*)?", _LONE_SYMBOL),
    (False, "open-bracket"): ("all up to a bracket that stays open", r"[^(]*\s\((?=[^)]*$)", None),
    (True, "open-bracket"): ("a bracket that stays open, and what follows", r"\s\([^()]*", None),
    (True, "bracketed"): ("a remark in brackets", r"\s\([^()]*\)", None),
}
_VERBS = {"trim": "leaves out", "extend": "takes in"}
Tally = Mapping[str, float]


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

    def over_item(self, body: str, *, is_word: bool) -> str:
        """The pattern that moves the edge over one item. A word must stand between spaces."""
        near, far = (r"\s+" if is_word else r"\s*"), r"(?!(?<=\w)\w)"
        if self.action == "trim":
            near, far = "", r"\s" * is_word
        return near + body + far if self.at_end == (self.action == "extend") else far + body + near

    def candidate(
        self,
        kind: str,
        what: str,
        pattern: str,
        listed: Sequence[str] = (),
        leaves: str | None = None,
    ) -> Candidate:
        r"""`\L<>` in the pattern stands for the listed items."""
        edge = "end" if self.at_end else "start"
        label = self.label and regex.sub(r"[^\w.-]", "-", self.label)
        name = "-".join(
            filter(None, [self.action, edge, kind, label, "by-symbol" * self.leaves_symbol])
        )
        why = f"At its {edge}, the reference {_VERBS[self.action]} {what} where the systems do not"
        table = {
            "id": name,
            "why": f"{why}, if the rest holds a name-like symbol."
            if self.leaves_symbol
            else f"{why}.",
            "labels": [self.label] if self.label else [],
            "action": self.action,
            "edge": edge,
            "pattern": pattern.replace(r"\L<>", rf"\L<{name}>"),
        }
        if self.action == "trim":
            table["leaves"] = leaves or (SYMBOL if self.leaves_symbol else SUBSTANCE)
        lists = {name: listed} if listed else {}
        return Candidate(make_rule(table, lists), lists)


def candidates(observed: Mapping[Observation, float], edges: set[bool]) -> Iterator[Candidate]:
    """The safest first: lists before shapes, shapes before phrases, every label before one."""
    labels = sorted({seen.label for seen in observed if seen.helps})
    moves = [
        Move(action, at_end, label, leaves_symbol)
        for label in [None, *labels * (len(labels) > 1)]
        for action, leaves_symbol in [("trim", True), ("trim", False), ("extend", False)]
        for at_end in sorted(edges)
    ]
    tallies = {move: _tally(observed, move) for move in moves}
    for move in sorted(moves, key=lambda move: (move.label is not None, move.leaves_symbol)):
        yield from _by_list(move, *tallies[move])
    for move in moves:
        yield from _by_shape(move, *tallies[move])
    for move in moves:
        for (at_end, kind), (what, pattern, leaves) in _PHRASES.items():
            if move == Move("trim", at_end, move.label, leaves_symbol=False):
                yield move.candidate(kind, what, pattern, leaves=leaves)


def _by_list(move: Move, good: Tally, bad: Tally) -> Iterator[Candidate]:
    sure = sorted(item for item, n in good.items() if n >= _FEWEST and n > 2 * bad.get(item, 0))
    for kind, is_word in [("words", True), ("symbols", False)]:
        if listed := [
            item for item in sure if bool(regex.fullmatch(rf"\w+|{DOTTED}", item)) == is_word
        ]:
            yield move.candidate(
                kind, f"these {kind}", move.over_item(r"\L<>", is_word=is_word), listed
            )


def _by_shape(move: Move, good: Tally, bad: Tally) -> Iterator[Candidate]:
    for kind, (what, shape) in _SHAPES.items():
        counts = {
            i: (good.get(i, 0), bad.get(i, 0)) for i in {*good, *bad} if regex.fullmatch(shape, i)
        }
        # Items seen once show what to expect of those that were never seen.
        once = [own for own in counts.values() if sum(own) <= 1]
        if sum(helped for helped, _ in once) <= 1.5 * sum(harmed for _, harmed in once):
            continue
        exceptions = sorted(item for item, (helped, harmed) in counts.items() if harmed >= helped)
        if endings := _harmful_endings(counts):
            what = f"{what} that does not end in -{' or -'.join(endings)}"
            shape += rf"(?<!{'|'.join(map(regex.escape, endings))})"
            exceptions = [item for item in exceptions if not item.endswith(tuple(endings))]
        if exceptions:
            what, shape = f"{what}, other than those listed,", rf"(?!\L<>(?!(?<=\w)\w)){shape}"
        yield move.candidate(
            kind, what, move.over_item(shape, is_word="affix" not in kind), exceptions
        )


def _harmful_endings(counts: Mapping[str, tuple[float, float]]) -> list[str]:
    """Endings, such as an enzyme's -ase, that several words share and that speak against a move."""
    words = defaultdict(list)
    for item, (helped, harmed) in counts.items():
        if len(item) > 2 * _ENDING:
            words[item[-_ENDING:]].append(harmed >= helped)
    return sorted(end for end, harms in words.items() if sum(harms) >= max(3, 0.6 * len(harms)))


def _tally(observed: Mapping[Observation, float], move: Move) -> tuple[Tally, Tally]:
    good, bad = defaultdict[str, float](float), defaultdict[str, float](float)
    for seen, weight in observed.items():
        if move.covers(seen):
            (good if seen.helps else bad)[seen.item] += weight
    return {i: round(n, 6) for i, n in good.items()}, {i: round(n, 6) for i, n in bad.items()}
