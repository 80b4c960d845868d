"""How a training corpus uses each word."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from normalizer.taggers.tokens import Annotated

_FREQUENT = 4  # occurrences


def usages_in(corpus: Iterable[Annotated]) -> dict[str, str]:
    """For each word in lower case, a class that it shares with words that are used alike.

    A class tells the word's commonest label, whether it is seldom, often or mostly in a span,
    whether it is ever written in lower case, and whether it is frequent.
    """
    spellings: Counter[str] = Counter()
    labels: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for _, tokens, matches in corpus:
        spellings.update(tokens.words)
        for covered, label in matches:
            for position in covered:
                labels[tokens.words[position].lower()][label] += 1
    counts: Counter[str] = Counter()
    for spelling, count in spellings.items():
        counts[spelling.lower()] += count

    usages = {}
    for word, count in sorted(counts.items()):
        label = labels[word].most_common(1)[0][0] if labels[word] else ""
        thirds_marked = min(3 * labels[word].total() // count, 2)
        is_common_word = word.islower() and word in spellings
        usages[word] = f"{thirds_marked}{is_common_word:d}{count >= _FREQUENT:d}{label}"
    return usages
