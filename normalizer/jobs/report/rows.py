"""The rows of the page's browser: two versions of a span, one over the other."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from normalizer.jobs.impact.effects import Effect
from normalizer.jobs.impact.job import SystemImpact
from normalizer.measures.mistakes import Mistake
from normalizer.measures.scenes import Scene, Sight
from normalizer.measures.scores import SystemScore
from normalizer.model.document import Document, Span
from normalizer.model.mentions import Mention
from normalizer.views.excerpts import stretches
from normalizer.views.page import Located

ERROR_NAMES = {
    "T": "wrong type",
    "F": "wrong boundaries",
    "TF": "wrong type and boundaries",
    "I": "insertion",
    "D": "deletion",
}
# In the order in which they need a look.
EFFECT_NAMES = {
    "broken": "broke a correct pair",
    "blocked": "blocked",
    "doubt": "doubt",
    "fixed": "fixed an error",
    "neutral": "no effect",
}
_NOTICES = ("doubt", "blocked")


@dataclass(kw_only=True, slots=True)
class Row:
    """An error or a change. What does not apply to it is empty."""

    kind: str
    outcome: str
    place: Located
    captions: tuple[str, str]
    scene: Scene
    system: str = ""
    side: str = ""
    rule: str = ""
    note: str = ""
    # For a change to the reference, which all systems share: its outcome where it has an effect.
    effects: dict[str, str] = field(default_factory=dict)
    record: Mapping[str, Any] | None = None  # of a change that awaits a decision


def error_rows(systems: Sequence[SystemScore]) -> Iterator[Row]:
    """A row for each error of each system."""
    for system in systems:
        for error in system.errors:
            yield Row(
                kind="error",
                outcome=ERROR_NAMES[error.outcome],
                place=error,
                captions=("reference", "system"),
                scene=error.scene or _excerpts_of_error(error),
                system=system.name,
            )


def effect_rows(systems: Sequence[SystemImpact]) -> list[Row]:
    """A row for each change, doubt and blocked change. One in the reference is listed once."""
    # Every system lists the same effects on the reference, in the same order.
    by_system = [_effects(system, "reference") for system in systems]
    ranked = []
    for effects in zip(*by_system, strict=True):
        row = _effect_row(effects[0], system="")
        if row.kind == "change":
            row.outcome = EFFECT_NAMES["neutral"]
            for system, effect in zip(systems, effects, strict=True):
                if effect.outcome != "neutral":
                    row.effects[system.name] = EFFECT_NAMES[effect.outcome]
        ranked.append((min(map(_urgency, effects)), row))
    for system in systems:
        for effect in _effects(system, "hypothesis"):
            ranked.append((_urgency(effect), _effect_row(effect, system.name)))
    return [row for _, row in sorted(ranked, key=lambda pair: pair[0])]


def _effects(system: SystemImpact, side: str) -> list[Effect]:
    return [effect for effect in system.changes + system.notices if effect.side == side]


def _urgency(effect: Effect) -> int:
    return list(EFFECT_NAMES).index(effect.outcome)


def _effect_row(effect: Effect, system: str) -> Row:
    assert effect.scene is not None
    side = "system" if system else "reference"
    is_notice = effect.outcome in _NOTICES
    return Row(
        kind=effect.outcome if is_notice else "change",
        outcome="" if is_notice else EFFECT_NAMES[effect.outcome],
        place=effect.change,
        captions=("before", "after"),
        scene=effect.scene,
        system=system,
        side=side,
        rule=effect.change.rule,
        note=effect.change.evidence,
    )


def _excerpts_of_error(error: Mistake) -> Scene:
    """The scene of an error whose document was not kept, from the context of its mentions."""
    wanted = error.reference
    given = error.hypothesis
    if wanted and given:
        return _excerpt(wanted, given), _excerpt(given, wanted)
    mention = wanted or given
    assert mention is not None
    marked = _excerpt(mention, None)
    unmarked = Sight(replace(marked.document, spans=()), marked.span._replace(label=""))
    return (marked, unmarked) if wanted else (unmarked, marked)


def _excerpt(mention: Mention, other: Mention | None) -> Sight:
    """A mention in a document that is just its context, and so has no name."""
    pieces = stretches(mention, other)
    leading = takewhile(lambda piece: not piece.is_inside, pieces[:-1])
    start = sum(len(piece.text) for piece in leading)
    span = Span(start, start + len(mention.text), mention.label)
    text = "".join(piece.text for piece in pieces)
    return Sight(Document(None, text, [span]), span)
