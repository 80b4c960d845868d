"""The formats by name. A format's module is imported when it is first needed."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from normalizer.model.errors import AnnonormError, suggestion

if TYPE_CHECKING:
    from normalizer.formats.format import Reading
    from normalizer.model.corpus import Corpus
    from normalizer.model.source import Source


class Format(NamedTuple):
    name: str
    module: str
    writable: bool = True
    suffix: str = ""  # of the files that `convert` makes; none if it cannot

    def read(self, source: "Source", reading: "Reading") -> "Corpus":
        reader = import_module(f"normalizer.formats.{self.module}")
        corpus: Corpus = reader.read(source, reading)
        return corpus


FORMATS = {
    format.name: format
    for format in (
        Format("xml", "inline.xml", suffix=".xml"),
        Format("tagged", "inline.tagged", suffix=".txt"),
        Format("stm", "inline.stm"),
        Format("trs", "inline.trs", writable=False),
        Format("ctm", "standoff.ctm", writable=False),
        Format("conll", "columns.conll", suffix=".conll"),
        Format("brat", "standoff.brat", suffix=".ann"),
        Format("pubtator", "standoff.pubtator"),
        Format("jsonl", "standoff.jsonl", suffix=".jsonl"),
        Format("nerwip", "standoff.nerwip", writable=False),
    )
}
TARGETS = [format.name for format in FORMATS.values() if format.suffix]


def format_named(name: str) -> Format:
    if name not in FORMATS:
        advice = suggestion(name, list(FORMATS)) or f"Known: {', '.join(FORMATS)}."
        raise AnnonormError(f"There is no format '{name}'. {advice}")
    return FORMATS[name]
