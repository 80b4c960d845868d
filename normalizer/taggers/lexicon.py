"""How a training corpus uses each word."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Self

from normalizer.taggers.tokens import Annotated
from normalizer.taggers.traits import Traits, hashed

_FREQUENT = 4  # occurrences


class Lexicon(NamedTuple):
    """Each word's usage, as it is written and in any letter case.

    A usage tells whether the word is seldom, often or mostly in a span, whether it is frequent,
    and its commonest label. What is learnt of one word thus holds for all that are used alike.
    """

    cased: Mapping[str, str]
    caseless: Mapping[str, str]

    @classmethod
    def learnt(cls, corpus: Sequence[Annotated]) -> Self:
        """The usages of a corpus's words."""
        return cls(cased=_usages(corpus, str), caseless=_usages(corpus, str.lower))

    def traits(self, words: Sequence[str]) -> Traits:
        """What the corpus tells of each word."""
        lowered = list(map(str.lower, words))
        return {
            "usage": [hashed(self.caseless.get(word, "")) for word in lowered],
            "cased_usage": [hashed(self.cased.get(word, "")) for word in words],
            "common": [word.islower() and word in self.cased for word in lowered],
        }


def _usages(corpus: Sequence[Annotated], spelt: Callable[[str], str]) -> dict[str, str]:
    counts: Counter[str] = Counter()
    labels: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for _, tokens, matches in corpus:
        words = list(map(spelt, tokens.words))
        counts.update(words)
        for covered, label in matches:
            for position in covered:
                labels[words[position]][label] += 1
    return {word: _usage(count, labels.get(word)) for word, count in counts.items()}


def _usage(count: int, labels: Counter[str] | None) -> str:
    frequency = "+" if count >= _FREQUENT else "-"
    if not labels:
        return frequency
    thirds_marked = min(3 * labels.total() // count, 2)
    commonest, _ = labels.most_common(1)[0]
    return f"{frequency}{thirds_marked}{commonest}"
