"""Pairing reference spans with hypothesis spans, one to one, at the least cost."""
