"""Checks of what no schema can see."""
