"""Bringing a hypothesis and its reference onto one text, so that their spans can be compared."""
