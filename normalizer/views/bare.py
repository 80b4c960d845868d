"""A span as the cells of a table that a program reads."""

from normalizer.model.mentions import Mention
from normalizer.views.page import count


def bare_headings(side: str) -> list[str]:
    """The headings over one side's `bare_cells`."""
    return [f"{side} label", f"{side} start", f"{side} end", side]


def bare_cells(mention: Mention | None) -> list[str]:
    """A span's label, offsets and text. They are blank if it is absent or dropped."""
    if mention is None or not mention.label:
        return ["", "", "", ""]
    return [mention.label, count(mention.start), count(mention.end), mention.text]
