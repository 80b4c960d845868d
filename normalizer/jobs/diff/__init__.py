"""Compare two annotations of the same texts."""
