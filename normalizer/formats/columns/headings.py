"""What the headings of a column file say of its columns."""

import re
from collections.abc import Sequence

CONLLU = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")

# These are compared with a heading's `plain` form.
TOKEN = re.compile(r"(token|word|form)s?( text)?")
TEXT = re.compile(r"text")  # a token or a whole sentence
ENTITY = re.compile(r"(ner?|bio|iob2?|entity|named ?entity)( (tag|label)s?)?")
TAG = re.compile(r"(tag|label)s?")  # of entities, or of anything else
MAIN_ENTITY = re.compile(r"ne coarse lit")  # the column that HIPE scores first
LINK = re.compile(r"(nel|links?|qid|kb ?id|wiki\w*|entity (id|link))( .*)?")
FEATURES = re.compile(r"misc")
SENTENCE = re.compile(r"sent(ence)? ?(id|idx|index|no|nr|num|number)?")
DOCUMENT = re.compile(r"doc(ument)? ?(id|idx|index|no|nr|num|number)?")
START = re.compile(r"(\w+ )?(start|begin) ?(offset|char|index|idx|pos|position)?")
END = re.compile(r"(\w+ )?(end|stop) ?(offset|char|index|idx|pos|position)?")
NUMBERING = re.compile(r"|id|idx|index|unnamed 0|(token|word) ?(id|idx|index|no|nr|num|number)")
GRAMMAR = re.compile(r"lemma|[ux]?pos( ?tags?)?|chunk( ?tags?)?|feats|head|deprel|deps")

_NAMESPACE = re.compile(r"^\w+:(?=\w)")
_WORD = re.compile(r"[^\W_]+")


def plain(heading: str) -> str:
    """A heading as words in lower case, without any namespace: `CONLL:NER_Tag` is `ner tag`."""
    return " ".join(_WORD.findall(_NAMESPACE.sub("", heading).casefold()))


def columns_headed(headings: Sequence[str], *kinds: re.Pattern[str]) -> list[int]:
    """The columns whose plain heading is of one of some kinds, kind by kind."""
    return [
        column
        for kind in kinds
        for column, heading in enumerate(headings)
        if kind.fullmatch(heading)
    ]
