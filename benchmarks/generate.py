"""Seeded citations in sentences, as a reference and two systems would mark them."""

import random
import string
from collections.abc import Iterator
from typing import NamedTuple

SIDES = ("reference", "first", "second")
_WORDS = (  # noqa: SIM905
    "the a of method compound device is described in by as and with layer signal known from "
    "process shown example used which surface acid protein control unit first second"
).split()
_JOURNALS = ("Nature", "Science", "Cell", "Blood", "J. Biol. Chem.", "Phys. Rev.", "Angew. Chem.")

Span = tuple[int, int, str]


class Sentence(NamedTuple):
    text: str
    spans: tuple[list[Span], ...]  # for each side


def sentences(count: int, seed: int, words: int) -> Iterator[Sentence]:
    """Each holds one citation, and about `words` other words."""
    chance = random.Random(seed)
    letters = string.ascii_lowercase * 40 + "éöü"
    names = ["".join(chance.choices(letters, k=chance.randint(3, 9))).title() for _ in range(5000)]
    for _ in range(count):
        before = " ".join(chance.choices(_WORDS, k=chance.randint(1, words))).capitalize()
        after = " ".join(chance.choices(_WORDS, k=chance.randint(1, words)))
        if chance.random() < 0.5:
            label, number = "patcit", chance.randrange(10**6, 10**7)
            mention = chance.choice([f"US {number:,}", f"EP {number} A1", f"WO {number}"])
        else:
            label, year = "nplcit", chance.randint(1950, 2020)
            source = f"{chance.choice(_JOURNALS)} {chance.randint(1, 400)}"
            mention = f"{chance.choice(names)} et al., {source} ({year})"
        tail = chance.choice([" ", ", ", ". "])
        text = f"{before} {mention}{tail}{after.capitalize() if tail == '. ' else after}."
        start, end = len(before) + 1, len(before) + 1 + len(mention)
        sides = (_marked(chance, text, (start, end, label), side != "reference") for side in SIDES)
        yield Sentence(text, tuple(sides))


def _marked(chance: random.Random, text: str, span: Span, errs: bool) -> list[Span]:
    start, end, label = span
    # Every side is careless with final brackets and punctuation, as in the Quaero patents.
    luck = chance.random()
    if luck < 0.15 and text[end - 1] == ")":
        end -= 1
    elif luck > 0.9 and text[end] != " ":
        end += 1
    luck, space = chance.random() if errs else 1, text.index(" ", start)
    if luck < 0.08:
        return []
    if luck < 0.12:
        return [(start, space, label), (space + 1, end, label)]
    if luck < 0.17:
        return [(space + 1, end, label)]
    if luck < 0.20:
        return [(start, end, "nplcit" if label == "patcit" else "patcit")]
    if luck < 0.25:
        return [(0, text.index(" "), label), (start, end, label)]
    return [(start, end, label)]
