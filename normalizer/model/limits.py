"""Sizes past which input is refused. All lie far above real use."""

FILE_BYTES = 2**31 - 1
NESTING_DEPTH = 256
ENTITY_EXPANSION_BYTES = 10_000_000
# Overlapping reference and hypothesis spans: a fixed allowance, and more for each span.
CANDIDATE_PAIRS = 1_000_000
CANDIDATE_PAIRS_PER_SPAN = 20
PATTERN_SECONDS = 1.0
RULE_ROUNDS = 1_000
