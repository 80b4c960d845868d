"""A tagger that marks the names of a list."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from normalizer.model.document import Document, Span
from normalizer.taggers.spelling import Speller
from normalizer.taggers.tokens import BREAK, Annotated, Match, tokenize


@dataclass(slots=True)
class _Node:
    """A place in a tree of names, word by word. It has a label if a name ends there."""

    label: str | None = None
    following: dict[str, "_Node"] = field(default_factory=dict)


class Dictionary:
    """Names with their labels. If `tolerant`, a long word of a name may have one wrong letter."""

    def __init__(self, names: Mapping[str, str], tolerant: bool = False) -> None:
        self.names = dict(names)
        self.tolerant = tolerant
        self._root = _Node()
        vocabulary: list[str] = []
        for name, label in self.names.items():
            words = _words_of(name)
            vocabulary += words
            node = self._root
            for word in words:
                node = node.following.setdefault(word, _Node())
            node.label = label
        self._speller = Speller(vocabulary) if tolerant else None

    def __reduce__(self) -> tuple[type[Self], tuple[dict[str, str], bool]]:
        # The tree of a long name is too deep to pickle.
        return type(self), (self.names, self.tolerant)

    @classmethod
    def learnt(cls, documents: Sequence[Document], tolerant: bool = False) -> Self:
        """The names that the documents mark more often than not, with their commonest label."""
        return cls(names_in(map(Annotated.of, documents)), tolerant)

    def __call__(self, text: str) -> list[Span]:
        """The longest names in a text, in order and without overlaps."""
        tokens = tokenize(text)
        return list(map(tokens.span, self.matches(tokens.words)))

    def matches(self, words: Sequence[str]) -> Iterator[Match]:
        """The longest names among some words."""
        if self._speller:
            words = self._speller.corrected(words)
        free = 0
        for first, word in enumerate(words):
            if word in self._root.following and first >= free:
                longest = self._longest_from(first, words)
                if longest:
                    free = longest.covered.stop
                    yield longest

    def _longest_from(self, first: int, words: Sequence[str]) -> Match | None:
        longest = None
        node = self._root
        for last in range(first, len(words)):
            if words[last] not in node.following:
                break
            node = node.following[words[last]]
            if node.label is not None:
                longest = Match(range(first, last + 1), node.label)
        return longest


def names_in(corpus: Iterable[Annotated]) -> dict[str, str]:
    """The names that a corpus marks more often than not, with their commonest label."""
    labels: defaultdict[str, Counter[str]] = defaultdict(Counter)
    spellings: dict[tuple[str, ...], str] = {}  # names that differ only in spacing are one
    unmarked_runs = []
    for text, tokens, matches in corpus:
        free = 0
        for match in matches:
            words = tuple(tokens.words[position] for position in match.covered)
            if BREAK not in words:
                start, end, label = tokens.span(match)
                name = spellings.setdefault(words, " ".join(text[start:end].split()))
                labels[name][label] += 1
            unmarked_runs.append(tokens.words[free : match.covered.start])
            free = match.covered.stop
        unmarked_runs.append(tokens.words[free:])

    finder = Dictionary({name: name for name in labels})
    unmarked = Counter(name for run in unmarked_runs for _, name in finder.matches(run))
    return {
        name: counts.most_common(1)[0][0]
        for name, counts in sorted(labels.items())
        if counts.total() > unmarked[name]
    }


def _words_of(name: str) -> list[str]:
    return [word for word in tokenize(name).words if word != BREAK]
