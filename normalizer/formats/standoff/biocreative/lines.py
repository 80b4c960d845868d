"""The two kinds of line in BioCreative II's gene mention files."""

import re

from normalizer.formats.standoff.countings import Counting

SENTENCES_SUFFIX = ".in"
MENTIONS_SUFFIX = ".eval"
LABEL = "gene"  # the files name none

SENTENCE = re.compile(r"\s*(?P<id>[^\s|]+)(?:\s(?P<text>.*))?")
MENTION = re.compile(
    r"\s*(?P<id>[^\s|]+)\|(?P<start>\d{1,15})[ \t]+(?P<end>\d{1,15})[ \t]*(?:\|(?P<rest>.*))?"
)
# What tells a sentence's line from any other text.
ID_BEFORE_TEXT = re.compile(r"(?=\S*\d)[\w.:-]{6,}(?=\s+\S)")
WITHOUT_SPACES = Counting(
    "without-spaces", "skip whitespace", re.compile(r"\s+"), lambda _: 0, has_inclusive_end=True
)
