"""Sizes past which input is refused. All lie far above real use."""

FILE_BYTES = 2**31 - 1
NESTING_DEPTH = 256  # of elements, and of the spans that cover one character
ENTITY_EXPANSION_BYTES = 10_000_000
# Overlapping reference and hypothesis spans: a fixed allowance, and more for each span.
CANDIDATE_PAIRS = 1_000_000
CANDIDATE_PAIRS_PER_SPAN = 20
READINGS_OF_AN_ALTERNATIVE = 1_024  # which its own alternations and optional words multiply
PATTERN_SECONDS = 1.0
PATTERN_CHARACTERS = 100_000  # of a text, for which a task's pattern gets that time once more
RULE_ROUNDS = 1_000
DECISION_TRIALS = 500  # of rewriting a batch, to find the accepted changes that would spoil it
# What one archive, stream or folder of compressed files may unpack to. Past the size that is always
# allowed, it may be only so many times its packed size: text packs to about a fifth, a bomb to a
# thousandth.
UNPACKED_BYTES = 2**32
UNPACKED_BYTES_ALWAYS_ALLOWED = 2**28
PACKING_RATIO = 200
ARCHIVE_MEMBERS = 1_000_000
