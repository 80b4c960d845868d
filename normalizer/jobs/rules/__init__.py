"""List, explain and test rules."""
