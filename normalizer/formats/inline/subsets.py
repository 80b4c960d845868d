"""The attributes of start tags, with the defaults and the entities of their document's DOCTYPE."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from normalizer.formats.inline.lexer import attributes
from normalizer.model import utf8
from normalizer.model.arrays import NONE, Ints, factorize, piece_of


class TagAttributes(NamedTuple):
    """For some start tags, a code each. It indexes the distinct tags, and their attributes."""

    code: Ints
    tags: Sequence[str]
    values: Sequence[Mapping[str, str]]  # by their names in lower case


class Subsets(NamedTuple):
    """The prologs whose internal subsets bear on attributes."""

    bounds: Ints  # where each document starts in the source
    code: Ints  # each document's index into `prologs`
    prologs: Sequence[bytes]  # the first is empty, for the documents without such a subset

    def attributes_of(self, data: bytes, starts: Ints, ends: Ints) -> TagAttributes:
        """The attributes of the start tags in some ranges of the source."""
        spelling, spellings = utf8.intern(data, starts, ends)
        if len(self.prologs) == 1:
            return TagAttributes(spelling, spellings, [attributes(tag) for tag in spellings])
        prolog = self.code[piece_of(self.bounds, starts)]
        code, pairs = factorize(prolog * len(spellings) + spelling)
        tags: list[str] = []
        values: list[Mapping[str, str]] = []
        first_pairs = np.searchsorted(pairs, np.arange(1, len(self.prologs)) * len(spellings))
        for own_prolog, own_pairs in zip(self.prologs, np.split(pairs, first_pairs), strict=True):
            own_tags = [spellings[pair % len(spellings)] for pair in own_pairs.tolist()]
            tags += own_tags
            values += _attributes_under(own_prolog, own_tags)
        return TagAttributes(code, tags, values)


NO_SUBSETS = Subsets(NONE, NONE, [b""])


def _attributes_under(prolog: bytes, tags: Sequence[str]) -> list[dict[str, str]]:
    """Expat applies an internal subset without opening the external one, which libxml2 cannot."""
    if not prolog or not tags:
        return [attributes(tag) for tag in tags]
    from xml.parsers import expat  # 2 ms that few files need

    found: list[dict[str, str]] = []

    def note(_: str, values: dict[str, str]) -> None:
        found.append({name.lower(): value for name, value in values.items()})

    parser = expat.ParserCreate("utf-8")
    parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_ALWAYS)
    parser.StartElementHandler = note
    empty_tags = "".join(tag.removesuffix(">").removesuffix("/") + "/>" for tag in tags)
    try:
        parser.Parse(prolog + f"<probe>{empty_tags}</probe>".encode(), True)
    except expat.ExpatError:  # the check of well-formedness reports it
        return [attributes(tag) for tag in tags]
    return found[1:]
