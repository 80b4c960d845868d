"""Formats with one token a row: CoNLL and its kin, and lists of tags."""
