"""Candidate rules that the observations suggest: by word, symbol, word shape and phrase."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import regex

from normalizer.jobs.audit.items import DOTTED
from normalizer.jobs.suggest.observations import SUBSTANCE, SYMBOL, Direction, Observation
from normalizer.rules.actions.extend import Extend
from normalizer.rules.actions.trim import Trim
from normalizer.rules.patterns import Edge
from normalizer.rules.rule import Rule

# An item enters a list if moving over it helps this often, and over twice as often as it harms.
_FEWEST_HELPED = 2
_LIST_RATIO = 2
_SHAPE_RATIO = 1.5  # of help to harm, among a shape's items that were seen once
# An ending is excepted from a shape if this many of its words, and this share, are harmful.
_ENDING_LETTERS = 2
_FEWEST_HARMFUL_WORDS = 3
_HARMFUL_SHARE = 0.6
_WEIGHT_DECIMALS = 6  # so that the shares of one weight add up to a whole

_LISTED = r"\L<>"  # stands for any item of a candidate's own list
_OUTSIDE_WORD = r"(?!(?<=\w)\w)"
_WORD = regex.compile(rf"\w+|{DOTTED}")
_LONE_SYMBOL = rf"^(?=\S{{3}})\S*(?:{SYMBOL})\S*$"


class _Shape(NamedTuple):
    """A class of items. `kind` goes into a rule's id, and `description` into its reason."""

    kind: str
    description: str
    pattern: str


_WORD_SHAPES = [
    _Shape("lower-case-word", "a word in lower case", r"\p{Ll}+"),
    _Shape("capitalised-word", "a capitalised word", r"\p{Lu}\p{Ll}+"),
    _Shape("upper-case-word", "a word in capitals", r"\p{Lu}+"),
    _Shape("number", "a number", r"\d+"),
]
_AFFIX_SHAPES = [
    _Shape("lower-case-affix", "a hyphenated part in lower case", r"(?:-\p{Ll}{2,}|\p{Ll}{2,}-)"),
    _Shape("upper-case-affix", "a hyphenated part in capitals", r"(?:-\p{Lu}+|\p{Lu}+-)"),
]


class _Phrase(NamedTuple):
    """A trim of more than one item, and what it must leave."""

    edge: Edge
    shape: _Shape
    leaves: str = SUBSTANCE


_PHRASES = [
    _Phrase(
        "start",
        _Shape("description", "a description before a symbol", r"(?s:.*\s)?\p{Ll}+\s"),
        leaves=_LONE_SYMBOL,
    ),
    _Phrase(
        "end",
        _Shape("description", "a description after a symbol", r"\s\p{Ll}+(?s:\s.*)?"),
        leaves=_LONE_SYMBOL,
    ),
    _Phrase(
        "start",
        _Shape("open-bracket", "all up to a bracket that stays open", r"[^(]*\s\((?=[^)]*$)"),
    ),
    _Phrase(
        "end",
        _Shape("open-bracket", "a bracket that stays open, and what follows", r"\s\([^()]*"),
    ),
    _Phrase("end", _Shape("bracketed", "a remark in brackets", r"\s\([^()]*\)")),
]


class _Effect(NamedTuple):
    """The weights of the pairs in which moving over an item helped, and harmed."""

    helped: float
    harmed: float

    @property
    def is_harmful(self) -> bool:
        """Whether the move harmed at least as much as it helped."""
        return self.harmed >= self.helped


class _Template(NamedTuple):
    """A rule but for its pattern: which way an edge moves, and in which spans."""

    direction: Direction
    label: str | None  # None for every label
    leaves_symbol: bool = False  # only where a name-like word is left

    def covers(self, observation: Observation) -> bool:
        """Whether a rule of this template could make an observed move."""
        return (
            observation.direction == self.direction
            and self.label in (None, observation.label)
            and (observation.leaves_symbol or not self.leaves_symbol)
        )

    def over_item(self, item: str, *, is_word: bool) -> str:
        """The pattern that moves the edge over one item. A word must stand between spaces."""
        if self.direction.inwards:
            near = ""
            far = r"\s" if is_word else ""
            moves_right = self.direction.edge == "start"
        else:
            near = r"\s+" if is_word else r"\s*"
            far = _OUTSIDE_WORD
            moves_right = self.direction.edge == "end"
        return near + item + far if moves_right else far + item + near

    def rule(self, shape: _Shape, listed: Sequence[str] = (), leaves: str = SUBSTANCE) -> Rule:
        """The rule that moves the edge over a shape, whose pattern may refer to listed items."""
        action = Trim if self.direction.inwards else Extend
        rule_id = self._rule_id(action.name, shape.kind)
        table = {
            "id": rule_id,
            "why": self._reason(shape.description),
            "labels": [self.label] if self.label else [],
            "action": action.name,
            "edge": self.direction.edge,
            "pattern": shape.pattern.replace(_LISTED, rf"\L<{rule_id}>"),
        }
        if self.direction.inwards:
            table["leaves"] = SYMBOL if self.leaves_symbol else leaves
        return Rule.from_table(table, {rule_id: listed})

    def _rule_id(self, action: str, kind: str) -> str:
        parts = [action, self.direction.edge, kind]
        if self.label:
            parts.append(regex.sub(r"[^\w.-]", "-", self.label))
        if self.leaves_symbol:
            parts.append("by-symbol")
        return "-".join(parts)

    def _reason(self, description: str) -> str:
        verb = "leaves out" if self.direction.inwards else "takes in"
        proviso = ", if the rest holds a name-like symbol" if self.leaves_symbol else ""
        return (
            f"At its {self.direction.edge}, the reference {verb} {description} "
            f"where the systems do not{proviso}."
        )


def candidates(observed: Mapping[Observation, float], edges: Sequence[Edge]) -> Iterator[Rule]:
    """Rules for some edges, given the weight of each observation.

    The safest come first: lists before shapes, shapes before phrases, every label before one.
    """
    templates = list(_templates(observed, edges))
    effects = {template: _effects(observed, template) for template in templates}
    widest_first = sorted(templates, key=lambda each: (each.label is not None, each.leaves_symbol))
    for template in widest_first:
        yield from _by_list(template, effects[template])
    for template in templates:
        for shape in _WORD_SHAPES:
            yield from _by_shape(template, effects[template], shape, is_word=True)
        for shape in _AFFIX_SHAPES:
            yield from _by_shape(template, effects[template], shape, is_word=False)
    for template in templates:
        yield from _by_phrase(template)


def _templates(observed: Mapping[Observation, float], edges: Sequence[Edge]) -> Iterator[_Template]:
    helped_labels = {observation.label for observation in observed if observation.helps}
    labels: list[str | None] = [None]
    if len(helped_labels) > 1:
        labels += sorted(helped_labels)
    trims = [Direction(edge, inwards=True) for edge in edges]
    extensions = [Direction(edge, inwards=False) for edge in edges]
    for label in labels:
        for direction in trims:
            yield _Template(direction, label, leaves_symbol=True)
        for direction in trims + extensions:
            yield _Template(direction, label)


def _effects(observed: Mapping[Observation, float], template: _Template) -> dict[str, _Effect]:
    """The effect of a template's move over each item, in the order of the items."""
    helped = defaultdict[str, float](float)
    harmed = defaultdict[str, float](float)
    for observation, weight in observed.items():
        if template.covers(observation):
            totals = helped if observation.helps else harmed
            totals[observation.item] += weight
    return {
        item: _Effect(round(helped[item], _WEIGHT_DECIMALS), round(harmed[item], _WEIGHT_DECIMALS))
        for item in sorted({*helped, *harmed})
    }


def _by_list(template: _Template, effects: Mapping[str, _Effect]) -> Iterator[Rule]:
    """A rule for the words that surely help, and one for such symbols."""
    helpful = [
        item
        for item, effect in effects.items()
        if effect.helped >= _FEWEST_HELPED and effect.helped > _LIST_RATIO * effect.harmed
    ]
    if words := [item for item in helpful if _WORD.fullmatch(item)]:
        pattern = template.over_item(_LISTED, is_word=True)
        yield template.rule(_Shape("words", "these words", pattern), words)
    if symbols := [item for item in helpful if not _WORD.fullmatch(item)]:
        pattern = template.over_item(_LISTED, is_word=False)
        yield template.rule(_Shape("symbols", "these symbols", pattern), symbols)


def _by_shape(
    template: _Template, effects: Mapping[str, _Effect], shape: _Shape, *, is_word: bool
) -> Iterator[Rule]:
    """A rule for all items of a shape but the harmful ones, if new items are likely to help."""
    has_shape = regex.compile(shape.pattern).fullmatch
    effects = {item: effect for item, effect in effects.items() if has_shape(item)}
    if not _unseen_items_should_help(effects):
        return
    description = shape.description
    pattern = shape.pattern
    exceptions = [item for item, effect in effects.items() if effect.is_harmful]
    if endings := _harmful_endings(effects):
        description += f" that does not end in -{' or -'.join(endings)}"
        pattern += f"(?<!{'|'.join(map(regex.escape, endings))})"
        exceptions = [item for item in exceptions if not item.endswith(endings)]
    if exceptions:
        description += ", other than those listed,"
        pattern = f"(?!{_LISTED}{_OUTSIDE_WORD}){pattern}"
    pattern = template.over_item(pattern, is_word=is_word)
    yield template.rule(_Shape(shape.kind, description, pattern), exceptions)


def _unseen_items_should_help(effects: Mapping[str, _Effect]) -> bool:
    """Items seen once show what to expect of those that were never seen."""
    seen_once = [effect for effect in effects.values() if effect.helped + effect.harmed <= 1]
    helped = sum(effect.helped for effect in seen_once)
    harmed = sum(effect.harmed for effect in seen_once)
    return helped > _SHAPE_RATIO * harmed


def _harmful_endings(effects: Mapping[str, _Effect]) -> tuple[str, ...]:
    """Endings, such as an enzyme's -ase, that several words share and that speak against a move."""
    by_ending = defaultdict(list)
    for item, effect in effects.items():
        if len(item) > 2 * _ENDING_LETTERS:
            by_ending[item[-_ENDING_LETTERS:]].append(effect)
    endings = []
    for ending, of_words in sorted(by_ending.items()):
        harmful = sum(effect.is_harmful for effect in of_words)
        if harmful >= _FEWEST_HARMFUL_WORDS and harmful >= _HARMFUL_SHARE * len(of_words):
            endings.append(ending)
    return tuple(endings)


def _by_phrase(template: _Template) -> Iterator[Rule]:
    """The longer trims at a template's edge. Each has its own test of what is left."""
    if template.direction.inwards and not template.leaves_symbol:
        for phrase in _PHRASES:
            if phrase.edge == template.direction.edge:
                yield template.rule(phrase.shape, leaves=phrase.leaves)
