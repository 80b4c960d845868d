"""Learn a rule set from a reference and systems."""
