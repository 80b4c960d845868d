"""The evidence that a proposed rule carries: counts of what it did, and real examples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from normalizer.formats.inline.vocabulary import Vocabulary
from normalizer.jobs.suggest.trials import Trial
from normalizer.model.arrays import Ints
from normalizer.model.corpus import Corpus
from normalizer.model.mentions import Mention, mentions_in_context
from normalizer.rules.engine import Engine
from normalizer.rules.examples import EXAMPLE_TASK, try_example
from normalizer.rules.rule import Example, Rule

_MOST_EXAMPLES = 3
_SPANS_TRIED = 50  # as examples, from each group of changed spans
_CONTEXT_CHARACTERS = 16


class _Sightings(NamedTuple):
    """Some spans of a corpus that a rule changed."""

    corpus: Corpus
    engine: Engine
    rows: Ints


class _Effect(NamedTuple):
    """What one rule, among all the others, did to one system's spans."""

    changed: _Sightings
    fixed: _Sightings
    broken: int


class Support:
    """What the rules did in some trials, and what the settling ones do to the reference."""

    def __init__(self, trials: Sequence[Trial], engine: Engine, settling: Sequence[Rule]) -> None:
        self._trials = trials
        self._engine = engine  # the reference's
        self._on_both_sides = [rule for rule in settling if rule.side == "both"]
        self._on_reference = engine.run(self._on_both_sides)

    def added_to(self, rule: Rule) -> Rule:
        """A rule with what it did to all the systems' spans, and with real examples."""
        effects = [_effect(rule, trial) for trial in self._trials]
        reference = self._trials[0].system.pairing.reference
        in_reference = _Sightings(reference, self._engine, self._on_reference.changed_by(rule))
        support = {
            "changed": sum(len(effect.changed.rows) for effect in effects),
            "fixed": sum(len(effect.fixed.rows) for effect in effects),
            "broken": sum(effect.broken for effect in effects),
        }
        if rule in self._on_both_sides:
            support["reference_changed"] = len(in_reference.rows)
        fixed = [effect.fixed for effect in reversed(effects)]
        changed = [effect.changed for effect in effects]
        examples = _varied_examples(rule, [*fixed, in_reference, *changed])
        return replace(rule, support=support, examples=examples)


def _effect(rule: Rule, trial: Trial) -> _Effect:
    system = trial.system
    changed = trial.run.changed_by(rule)
    was_right = trial.was_right[changed]
    is_right = trial.is_right[changed]
    return _Effect(
        changed=_Sightings(system.corpus, system.engine, changed),
        fixed=_Sightings(system.corpus, system.engine, changed[is_right & ~was_right]),
        broken=int(np.count_nonzero(was_right & ~is_right)),
    )


def _varied_examples(rule: Rule, best_first: Sequence[_Sightings]) -> list[Example]:
    """The first examples that pass, of which no two move a boundary over the same text."""
    by_difference: dict[str, Example] = {}
    for sightings in best_first:
        for old, new in _changes_alone(rule, sightings):
            difference = _difference(old.text, new.text)
            if old == new or difference in by_difference:
                continue
            for example in _examples(old, new):
                if try_example(rule, example).passed:
                    by_difference[difference] = example
                    break
            if len(by_difference) == _MOST_EXAMPLES:
                return list(by_difference.values())
    return list(by_difference.values())


def _changes_alone(rule: Rule, sightings: _Sightings) -> Iterator[tuple[Mention, Mention]]:
    """Some of the spans, before and after the rule has run by itself."""
    corpus = sightings.corpus
    rows = sightings.rows[:_SPANS_TRIED]
    run = sightings.engine.run([rule], rows)
    before = mentions_in_context(corpus, corpus.spans[rows])
    after = mentions_in_context(corpus, run.spans[rows])
    return zip(before, after, strict=True)


def _difference(old: str, new: str) -> str:
    """The text that a boundary moved over."""
    longer = max(old, new, key=len)
    shorter = min(old, new, key=len)
    return longer.replace(shorter, "")


def _examples(old: Mention, new: Mention) -> Iterator[Example]:
    """Two versions of a span as tagged text, in a few words of context that they share.

    A second example also marks the new mention by itself, for a rule that needs such evidence.
    """
    first = min(old, new, key=lambda mention: mention.start)
    last = max(old, new, key=lambda mention: mention.end)
    # The outermost word on either side may have been cut.
    _, _, left = first.left[-_CONTEXT_CHARACTERS:].partition(" ")
    right, _, _ = last.right[:_CONTEXT_CHARACTERS].rpartition(" ")
    vocabulary = Vocabulary(EXAMPLE_TASK, is_xml=False)

    def tagged(mention: Mention) -> str:
        left_out_before = first.text[: mention.start - first.start]
        left_out_after = last.text[len(last.text) - (last.end - mention.end) :]
        opening, closing = vocabulary.markers(mention.label)
        text = f"{left}{left_out_before}{opening}{mention.text}{closing}{left_out_after}{right}"
        return " ".join(text.split())

    yield Example(before=tagged(old), after=tagged(new))
    opening, closing = vocabulary.markers(new.label)
    elsewhere = f" … {opening}{' '.join(new.text.split())}{closing}"
    yield Example(before=tagged(old) + elsewhere, after=tagged(new) + elsewhere)
