"""The formats by name. A format's module is imported when it is first needed."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from normalizer.formats.format import Format

# Each format's module. Where two would claim a file, the earlier one has it.
FORMATS = {
    "nerwip": "standoff.nerwip",
    "brat": "standoff.brat",
    "bioc": "standoff.bioc",
    "webanno": "columns.webanno",
    "trs": "inline.trs",
    "xml": "inline.xml",
    "jsonl": "standoff.jsonl",
    "tokens": "standoff.jsonl.tokens",
    "pubtator": "standoff.pubtator",
    "biocreative": "standoff.biocreative",
    "stm": "inline.stm",
    "ctm": "standoff.ctm",
    "conll": "columns.conll",
    "tagged": "inline.tagged",
}


@cache
def format_named(name: str) -> "Format":
    """The format with one of the names in `FORMATS`."""
    format: Format = import_module(f"normalizer.formats.{FORMATS[name]}").FORMAT
    return format


def all_formats() -> list["Format"]:
    """Every format, in the registry's order."""
    return [format_named(name) for name in FORMATS]


def written_formats() -> list[str]:
    """The names of the formats in which new files can be made."""
    return sorted(format.name for format in all_formats() if format.written_suffixes)
