"""Candidate rules that the observations suggest: by word, symbol, word shape and phrase."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

import regex

from normalizer.jobs.audit.items import COMPOUND, DOTTED, LETTER
from normalizer.jobs.suggest import names
from normalizer.jobs.suggest.observations import Direction, Observation
from normalizer.jobs.suggest.templates import LISTED, OUTSIDE_WORD, Shape, Template
from normalizer.rules.patterns import Edge, Pattern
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

_WORD = regex.compile(rf"{LETTER}+|{COMPOUND}|{DOTTED}")
_PART_OF_COMPOUND = regex.compile(r"[-/]\w+|\w+[-/]")
_ENDS_IN_DESIGNATOR = Pattern(names.ENDS_IN_DESIGNATOR, names.LISTS)
_SYMBOLIC = Pattern(names.SYMBOLIC, names.LISTS)

_LOWER_CASE = Shape("lower-case-word", "words in lower case", names.COMMON_WORD)
_CAPITALISED = Shape("capitalised-word", "capitalised words", r"\p{Lu}\p{Ll}{2,}")
_EXTENDED_WORDS = [
    _LOWER_CASE,
    _CAPITALISED,
    Shape("upper-case-word", "words in capitals", r"\p{Lu}+"),
    Shape("number", "numbers", r"\d+"),
]
_EXTENDED_AFFIXES = [
    Shape("lower-case-affix", "a hyphenated part in lower case", r"(?:-\p{Ll}{2,}|\p{Ll}{2,}-)"),
    Shape("upper-case-affix", "a hyphenated part in capitals", r"(?:-\p{Lu}+|\p{Lu}+-)"),
]


class _Phrase(NamedTuple):
    """A trim of more than one item, and what it must leave."""

    edge: Edge
    shape: Shape
    leaves: str = names.SUBSTANCE
    needs_mark: bool = False


_DESCRIPTION = Shape("description", "a description before a symbol", r"(?s:.*)\s")
_PHRASES = [
    _Phrase("start", _DESCRIPTION, leaves=names.LONE_SYMBOL, needs_mark=True),
    _Phrase(
        "start",
        Shape("open-bracket", "all up to a bracket that stays open", r"[^(]*\s\((?=[^)]*$)"),
    ),
    _Phrase(
        "end",
        Shape("open-bracket", "a bracket that stays open, and what follows", r"\s\([^()]*"),
    ),
    _Phrase("end", Shape("bracketed", "a remark in brackets", r"\s\([^()]*\)")),
]


class _Effect(NamedTuple):
    """The weights of the pairs in which moving over an item helped, and harmed."""

    helped: float
    harmed: float

    @property
    def is_harmful(self) -> bool:
        """Whether the move harmed at least as much as it helped."""
        return self.harmed >= self.helped


def candidates(
    observed: Mapping[Observation, float], edges: Sequence[Edge], marked: Set[str]
) -> Iterator[Rule]:
    """Rules for some edges, given the weight of each observation and the reference's mentions.

    The safest come first: lists before shapes, shapes before phrases, every label before one.
    """
    templates = list(_templates(observed, edges))
    effects = {template: _effects(observed, template) for template in templates}
    for template in templates:
        by_symbol = effects.get(template._replace(leaves_symbol=True), {})
        yield from _by_list(template, effects[template], marked, by_symbol)
    for template in templates:
        yield from _by_shapes(template, effects[template])
    for template in templates:
        yield from _by_phrase(template)


def _templates(observed: Mapping[Observation, float], edges: Sequence[Edge]) -> Iterator[Template]:
    helped_labels = {observation.label for observation in observed if observation.helps}
    labels: list[str | None] = [None]
    if len(helped_labels) > 1:
        labels += sorted(helped_labels)
    trims = [Direction(edge, inwards=True) for edge in edges]
    extensions = [Direction(edge, inwards=False) for edge in edges]
    for label in labels:
        for direction in trims + extensions:
            yield Template(direction, label)
        for direction in trims:
            yield Template(direction, label, leaves_symbol=True)


def _effects(observed: Mapping[Observation, float], template: Template) -> dict[str, _Effect]:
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


def _by_list(
    template: Template,
    effects: Mapping[str, _Effect],
    marked: Set[str],
    by_symbol: Mapping[str, _Effect],
) -> Iterator[Rule]:
    """A rule for the words that surely help, and one for such symbols.

    `by_symbol` has the effects of the same move where it leaves a symbol.
    """
    helpful = [
        item
        for item, effect in effects.items()
        if effect.helped >= _FEWEST_HELPED and effect.helped > _LIST_RATIO * effect.harmed
    ]
    if template.direction.inwards:
        edge = template.direction.edge
        helpful = [item for item in helpful if item not in marked and _may_go(item, edge)]
    # What has never done harm next to a symbol either may go from any name, such as McKay.
    is_harmless = not any(by_symbol[item].harmed for item in helpful if item in by_symbol)
    leaves = names.SUBSTANCE if is_harmless and not template.leaves_symbol else ""
    if words := [item for item in helpful if _WORD.fullmatch(item)]:
        pattern = template.over_item(LISTED, is_word=True)
        yield template.rule(Shape("words", "these words", pattern), words, leaves)
    if symbols := [item for item in helpful if not _WORD.fullmatch(item)]:
        pattern = template.over_item(LISTED, is_word=False)
        yield template.rule(Shape("symbols", "these marks", pattern), symbols, leaves)


def _may_go(item: str, edge: Edge) -> bool:
    """No evidence justifies cutting a compound, or taking a name's symbol, letter or number."""
    if not _WORD.fullmatch(item):
        return not _PART_OF_COMPOUND.fullmatch(item)
    part_of_name = _ENDS_IN_DESIGNATOR if edge == "end" else _SYMBOLIC
    return not part_of_name.compiled.search(item)


def _by_shapes(template: Template, effects: Mapping[str, _Effect]) -> Iterator[Rule]:
    """A trim of words that were never seen needs a symbol or a mark to show where the name is."""
    if not template.direction.inwards:
        for shape in _EXTENDED_WORDS:
            yield from _by_shape(template, effects, shape, is_word=True)
        for shape in _EXTENDED_AFFIXES:
            yield from _by_shape(template, effects, shape, is_word=False)
        return
    variants = [template._replace(needs_mark=True)]
    if template.leaves_symbol:
        variants.append(template)
    for variant in variants:
        for shape in (_LOWER_CASE, _CAPITALISED):
            yield from _by_shape(variant, effects, shape, is_word=True)


def _by_shape(
    template: Template, effects: Mapping[str, _Effect], shape: Shape, *, is_word: bool
) -> Iterator[Rule]:
    """A rule for all items of a shape but the harmful ones, if new items are likely to help."""
    has_shape = Pattern(shape.pattern, names.LISTS).compiled.fullmatch
    effects = {item: effect for item, effect in effects.items() if has_shape(item)}
    if not (template.needs_mark or _unseen_items_should_help(effects)):
        return
    description = shape.description
    pattern = shape.pattern
    exceptions = [item for item, effect in effects.items() if effect.is_harmful]
    if endings := _harmful_endings(effects):
        description += f" that do not end in -{' or -'.join(endings)}"
        pattern += f"(?<!{'|'.join(map(regex.escape, endings))})"
        exceptions = [item for item in exceptions if not item.endswith(endings)]
    if exceptions:
        description += ", other than those listed,"
        pattern = f"(?!{LISTED}{OUTSIDE_WORD}){pattern}"
    pattern = template.over_item(pattern, is_word=is_word)
    yield template.rule(Shape(shape.kind, description, pattern), exceptions)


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


def _by_phrase(template: Template) -> Iterator[Rule]:
    """The longer trims at a template's edge. Each has its own test of what is left."""
    if template.direction.inwards and not template.leaves_symbol:
        for phrase in _PHRASES:
            if phrase.edge == template.direction.edge:
                variant = template._replace(needs_mark=phrase.needs_mark)
                yield variant.rule(phrase.shape, leaves=phrase.leaves)
