"""Adding a format or an option takes what docs/architecture.md says."""

import sys
from dataclasses import dataclass, replace
from types import SimpleNamespace

import pytest
from conftest import SMALL_THRESHOLDS

import normalizer
from normalizer.formats import registry
from normalizer.formats.format import Capacity, Format
from normalizer.jobs.audit import command as audit_command
from normalizer.jobs.audit.job import AuditSettings
from normalizer.model import thresholds
from normalizer.model.corpus import Corpus
from normalizer.model.origin import Origin
from normalizer.settings import Flag, option


class Starred(Format):
    """One document a file, whose first line is `starred` and whose entities are starred words."""

    name = "starred"
    capacity = Capacity(nested_spans=False)
    written_suffixes = (".star",)

    def recognises(self, head):
        return head.first_line == "starred"

    def read(self, source, reading):
        documents = []
        for file in range(len(source.files)):
            text = ""
            spans = []
            body = source.content(file).decode().removeprefix("starred\n")
            for number, piece in enumerate(body.split("*")):
                if number % 2:
                    spans.append((len(text), len(text + piece), "star"))
                text += piece
            documents.append(normalizer.Document(None, text, spans))
        corpus = Corpus.of(documents)
        origin = Origin(source=source, pieces=(corpus.bounds[:-1], source.starts))
        return replace(corpus, anchors=source.starts, origin=origin)

    def write(self, name, drafts):
        (draft,) = drafts
        text = draft.document.text
        for start, end, _ in reversed(draft.document.spans):
            text = f"{text[:start]}*{text[start:end]}*{text[end:]}"
        return [f"starred\n{text}"]


def test_a_format_is_one_module_and_one_line(annonorm, write, monkeypatch):
    module = SimpleNamespace(FORMAT=Starred(), __spec__=None)
    monkeypatch.setitem(sys.modules, "normalizer.formats.starred", module)
    monkeypatch.setitem(registry.FORMATS, "starred", "starred")
    path = write("a.star", "starred\nin *Rome,* and Oslo")
    tagged = write("a.txt", "in <star>Rome</star>, and <star>Oslo</star>")

    assert annonorm.json("validate", path)["format"] == "starred"
    assert annonorm.counts(tagged, path, "--hypothesis-from", "starred") == {"F": 1, "D": 1}
    assert annonorm.json("impact", tagged, path)["systems"][0]["fixed"] == 1
    assert annonorm.json("audit", path)["entities"] == 1
    assert "only read" in annonorm("normalize", path, "--in-place").err

    output = path.with_name("out.star")
    normalizer.convert(tagged, to="starred", output=output)
    assert output.read_text() == "starred\nin *Rome*, and *Oslo*"
    with pytest.raises(normalizer.AnnonormError, match="nested"):
        normalizer.convert(
            write("b.txt", "<star><star>x</star> y</star>"), to="starred", output=output
        )


@dataclass(frozen=True, kw_only=True)
class WithDepth(AuditSettings):
    search_depth: int = option(1, Flag("how far to look", "N", parse=int, least=1))


def test_an_option_is_one_declaration(annonorm, monkeypatch):
    calls = []
    command = replace(audit_command.COMMAND, settings=WithDepth, run=calls.append)
    monkeypatch.setattr(audit_command, "COMMAND", command)
    assert "how far to look" in annonorm("audit", "--help").out
    annonorm("audit", "a.txt", "--search-depth", 3)
    assert calls[0].options == {"search_depth": 3}
    assert WithDepth.keywords({"search-depth": 2, "from": "xml"}) == {
        "search_depth": 2,
        "format": "xml",
    }
    with pytest.raises(normalizer.AnnonormError, match="--search-depth must be at least 1"):
        WithDepth(search_depth=0)


def test_later_layers_win_and_none_overrides_nothing():
    from_file = {"search_depth": 2, "top": 5, "encoding": "latin-1"}
    settings = WithDepth.layered(from_file, {"search_depth": 3, "top": None})
    assert (settings.search_depth, settings.top, settings.jobs) == (3, 5, None)
    with pytest.raises(TypeError, match="Did you mean 'labels'"):
        normalizer.load("a.txt", label=["x"])


def test_the_second_run_shrinks_every_threshold():
    # Starting processes for every small job would only be slow; other tests ask for them.
    sizes = {name for name in vars(thresholds) if name.isupper()} - {"BATCHES_THAT_PAY"}
    assert sizes == set(SMALL_THRESHOLDS)
