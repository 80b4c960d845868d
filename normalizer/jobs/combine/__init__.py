"""Merge several systems' outputs into one submission."""
