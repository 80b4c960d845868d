"""Keeping corpus text and names as text, wherever they are shown."""

import re

_UNPRINTABLE = re.compile(
    "["
    "\0-\x1f\x7f-\x9f"  # control characters
    "\u2028\u2029"  # line separators
    "\u202a-\u202e\u2066-\u2069"  # overrides of the writing direction
    "\ud800-\udfff"  # undecodable bytes
    "]"
)
_STAND_INS = {"\n": "↵", "\r": "", "\t": " "}
_OTHER_STAND_IN = "�"

_FORMULA_STARTS = ("=", "+", "-", "@")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|&~$#!]")
_LATEX_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "Δ": r"$\Delta$",
        "→": r"$\rightarrow$",
    }
)


def printable(text: str) -> str:
    """A text that is safe in a terminal. One character stands for each, so that columns line up."""
    return _UNPRINTABLE.sub(_stand_in, text)


def for_spreadsheet(text: str) -> str:
    """A printable text that no spreadsheet takes for a formula."""
    text = printable(text)
    if text.lstrip().startswith(_FORMULA_STARTS):
        return f"'{text}"
    return text


def for_markdown(text: str) -> str:
    """A printable text with Markdown's syntax escaped."""
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", printable(text))


def for_latex(text: str) -> str:
    """A printable text with LaTeX's syntax escaped."""
    return printable(text).translate(_LATEX_ESCAPES)


def _stand_in(found: re.Match[str]) -> str:
    return _STAND_INS.get(found.group(), _OTHER_STAND_IN)
