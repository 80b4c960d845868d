"""How a corpus's words stand: with a period after them, or without.

Only the text is counted, so these figures are the same before and after any rule.
"""

import io
import string
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from normalizer.model import thresholds, utf8
from normalizer.model.corpus import Corpus
from normalizer.model.sums import Partial

WORD = r"[\p{L}\p{M}\p{N}]+"
ENDING_LETTERS = 3

_WORD_AND_PERIOD = regex.compile(rf"({WORD})(\.?)")
_LONGEST_WORD = 40  # a longer run of letters is a clause in a script without spaces
_PLAIN_ENDING_RATIO = 2
# Numbers would swell the table, so every digit becomes a zero, and words with one are left out.
_PARTING = string.punctuation.replace(".", "")
_SIMPLIFIED = bytes.maketrans(
    (_PARTING + string.digits).encode(), b" " * len(_PARTING) + b"0" * len(string.digits)
)


class Uses(NamedTuple):
    """How often a word stands with a period after it, and without."""

    dotted: int = 0
    bare: int = 0


class Lexicon(NamedTuple):
    """What the words of a whole corpus show. It is small enough to send with each batch."""

    size: int  # of the corpus, in words
    uses: Mapping[str, Uses]  # of the words that ever have a period
    plain_endings: frozenset[str]  # in lower case: those that mostly end words without a period
    openers: frozenset[str]  # capitalised words that are mostly written in lower case


@dataclass
class WordCounts(Partial):
    """The words of some batches."""

    dotted: Counter[str] = field(default_factory=Counter)
    bare: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, corpus: Corpus) -> "WordCounts":
        """A period counts also where it is a token of its own."""
        # Splitting at spaces is many times quicker than a pattern, which then sees each piece once.
        pieces = Counter[bytes]()
        for block in _blocks(corpus):
            pieces.update(block.replace(b" .", b".").translate(_SIMPLIFIED).split())
        counts = cls()
        for piece, count in pieces.items():
            composed = unicodedata.normalize("NFC", piece.decode(errors="ignore"))
            for word, period in _WORD_AND_PERIOD.findall(composed):
                if "0" not in word and len(word) <= _LONGEST_WORD:
                    table = counts.dotted if period else counts.bare
                    table[word] += count
        return counts

    def lexicon(self) -> Lexicon:
        """What the counts show, once they cover the whole corpus."""
        bare = self.bare
        return Lexicon(
            size=self.dotted.total() + bare.total(),
            uses={word: Uses(count, bare[word]) for word, count in self.dotted.items()},
            plain_endings=self._plain_endings(),
            openers=frozenset(
                word.capitalize()
                for word, count in bare.items()
                if word.islower() and count > bare[word.capitalize()]
            ),
        )

    def _plain_endings(self) -> frozenset[str]:
        """Each distinct word has one vote, so that a frequent one does not speak for its ending."""
        bare = Counter(map(ending_of, self.bare))
        only_dotted = Counter(map(ending_of, self.dotted.keys() - self.bare.keys()))
        return frozenset(
            ending
            for ending, count in bare.items()
            if count > _PLAIN_ENDING_RATIO * only_dotted[ending]
        )


def ending_of(word: str) -> str:
    """A word's last letters, in lower case."""
    return word[-ENDING_LETTERS:].lower()


def _blocks(corpus: Corpus) -> Iterator[bytes]:
    """The text in whole lines, with each document on lines of its own."""
    documents = utf8.slices(corpus.text, corpus.bounds[:-1], corpus.bounds[1:])
    stream = io.BytesIO(b"\n".join(documents))
    while lines := stream.readlines(thresholds.BLOCK_BYTES):
        yield b"".join(lines)
