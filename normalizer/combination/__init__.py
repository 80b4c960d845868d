"""Merging several systems' spans into one set."""
