"""Baseline taggers: each finds the spans of one text, and knows nothing of files or tasks."""
