"""Inputs on which a careless method grows faster than they do. Each gives its files' texts."""

import json
import random
from collections.abc import Sequence
from itertools import accumulate

_WORD_ERRORS = 0.2
_WORDS_IN_LINE = 20
_LETTERS = "abcdefghijklmnopqrstuvwxyz"


def _drawn(vocabulary: Sequence[str], count: int, chance: random.Random) -> list[str]:
    """Words that are as unevenly frequent as a language's."""
    weights = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    return chance.choices(vocabulary, cum_weights=weights, k=count)


def _english(count: int) -> list[str]:
    chance = random.Random(1)
    vocabulary = ["".join(chance.choices(_LETTERS, k=chance.randint(2, 8))) for _ in range(20_000)]
    return _drawn(vocabulary, count, chance)


def _misheard(words: Sequence[str]) -> list[str]:
    """For each word, what a recogniser makes of it: the word, another, both or none."""
    chance = random.Random(2)
    heard = list(words)
    for at in chance.sample(range(len(words)), int(len(words) * _WORD_ERRORS)):
        other = chance.choice(words)
        heard[at] = chance.choice([other, other, f"{words[at]} {other}", ""])
    return heard


def _tagged(words: Sequence[str]) -> str:
    """Lines that each hold one entity of three words."""
    lines = []
    for start in range(0, len(words), _WORDS_IN_LINE):
        line = words[start : start + _WORDS_IN_LINE]
        parts = [*line[:5], f"<pers>{' '.join(line[5:8])}</pers>", *line[8:]]
        lines.append(" ".join(parts) + "\n")
    return "".join(lines)


def long_transcript(size: int) -> list[str]:
    """For `score --align`, as `.txt`: one document of `size` words, and a noisy copy."""
    words = _english(size)
    return [_tagged(words), _tagged(_misheard(words))]


def transcript_with_gap(size: int) -> list[str]:
    """Likewise, but the copy lacks the second quarter."""
    words = _english(size)
    heard = _misheard(words)
    quarter = size // 4 // _WORDS_IN_LINE * _WORDS_IN_LINE
    return [_tagged(words), _tagged(heard[:quarter] + heard[2 * quarter :])]


def repetitive_transcript(size: int) -> list[str]:
    """Likewise, but the document says the same thousand words over and over."""
    words = _english(1_000) * (size // 1_000)
    return [_tagged(words), _tagged(_misheard(words))]


def chinese_transcript(size: int) -> list[str]:
    """Likewise, with `size` characters on one line, so that no equal word divides the work."""
    characters = _drawn([chr(0x4E00 + number) for number in range(3_000)], size, random.Random(1))
    return ["".join(_tagged(side).split()) for side in (characters, _misheard(characters))]


def record_with_tokens(size: int) -> list[str]:
    """For `normalize`, as `.jsonl`: a record of `size` tokens, whose spans take in a comma."""
    tokens = ["as", "said", "by", "Ada", "Ruiz", ",", "it", "works", "well", "."] * (size // 10)
    tags = ["O", "O", "O", "B-PER", "I-PER", "I-PER", "O", "O", "O", "O"] * (size // 10)
    return [json.dumps({"tokens": tokens, "ner_tags": tags}) + "\n"]


def stacked_spans(size: int) -> list[str]:
    """For any job, as `.jsonl`: `size` spans on one character. They are refused."""
    spans = [[start, size + 1, "PER"] for start in range(size)]
    return [json.dumps({"text": "x" * size + ",", "label": spans}) + "\n"]
