"""Formats that list spans apart from the text: brat, PubTator, JSON lines, Nerwip, CTM."""
