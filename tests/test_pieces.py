"""A file that is read in pieces gives all that it gives whole: figures, places and bytes."""

import gzip
import random
import re
import shutil

import pytest
from conftest import files_in, with_damage

import normalizer
from benchmarks.corpora import IN_ONE_FILE
from benchmarks.generate import SIDES, sentences
from normalizer.formats.registry import format_named
from normalizer.model import thresholds

pytestmark = pytest.mark.one_size

FORMATS = ["xml", "tagged", "conll", "jsonl", "pubtator"]
DOCUMENTS = 12
TINY = {"UNCUT_BYTES": 1, "BATCH_BYTES": 1_500, "SAMPLED_BYTES": 1, "SCANNED_BYTES_AT_ONCE": 700}
JSON = "--format", "json"
READING = [
    ["score", "reference", "first", "second", "--measures", "all", "--seed", "1", *JSON],
    ["score", "reference", "first", "--errors", "--by", "document,length", *JSON],
    ["score", "reference", "first", "--missing", "deletions", "--alternatives", "second", *JSON],
    ["validate", "first", "--all"],
    ["validate", "first", "--against", "reference", *JSON],
    ["impact", "reference", "first", *JSON],
    ["diff", "reference", "first", "--log", "out/log.jsonl", *JSON],
    ["audit", "reference", "--log", "out/log.jsonl", *JSON],
    *(["convert", "first", "--to", to, "-o", "out/"] for to in ("xml", "conll", "tokens", "brat")),
]
WRITING = [
    ["normalize", "first", "-o", "out/copy.gz", "--log", "out/log.jsonl", "--doubts", *JSON],
    ["normalize", "first", "--in-place", *JSON],
    ["normalize", "first", "--in-place", "--rules", "none"],
    ["combine", "reference", "first", "second", "--rules", "patent", "-o", "out/", *JSON],
    ["tag", "first", "--method", "patterns", "-o", "out/", *JSON],
]


def documents_of(side, seed):
    lines = [(own.text, own.spans[SIDES.index(side)]) for own in sentences(4 * DOCUMENTS, seed, 4)]
    return [(f"d{number}", lines[4 * number : 4 * number + 4]) for number in range(DOCUMENTS)]


def text_of(format, documents):
    _, write, wrapper = IN_ONE_FILE[format]
    return wrapper.replace("{}", "".join(write(*document) for document in documents))


def clean(format, seed=0):
    return {side: text_of(format, documents_of(side, seed)).encode() for side in SIDES}


class Twice:
    """Runs commands on some files, first whole and then in tiny pieces."""

    def __init__(self, annonorm, folder, monkeypatch):
        self._annonorm, self._folder, self._monkeypatch = annonorm, folder, monkeypatch
        monkeypatch.chdir(folder)

    def _lay_out(self, contents, suffix):
        shutil.rmtree(self._folder / "out", ignore_errors=True)
        for side, content in contents.items():
            (self._folder / f"{side}{suffix}").write_bytes(content)
        return {side: f"{side}{suffix}" for side in contents}

    def _outcome(self, contents, suffix, command, sizes):
        paths = self._lay_out(contents, suffix)
        with self._monkeypatch.context() as patch:
            for name, size in sizes.items():
                patch.setattr(thresholds, name, size)
            arguments = [paths.get(own, own) for own in command]
            return self._annonorm(*arguments, "--jobs", 1), files_in(self._folder)

    def check(self, contents, suffix, commands, options=("--task", "patent")):
        """Gives the exit statuses."""
        statuses = set()
        for command in commands:
            whole = self._outcome(contents, suffix, [*command, *options], {})
            assert self._outcome(contents, suffix, [*command, *options], TINY) == whole, command
            statuses.add(whole[0].status)
        return statuses

    def batches(self, contents, suffix, job, *sides, **options):
        """In how many batches a job of the API ends up."""
        paths = self._lay_out(contents, suffix)
        totals = []
        with self._monkeypatch.context() as patch:
            for name, size in TINY.items():
                patch.setattr(thresholds, name, size)
            job(*map(paths.get, sides), progress=lambda _, total: totals.append(total), **options)
        return totals[-1]


@pytest.fixture
def twice(annonorm, tmp_path, monkeypatch):
    return Twice(annonorm, tmp_path, monkeypatch)


def commands_for(format):
    return READING + WRITING if format_named(format).is_editable else READING


def suffix_of(format):
    return IN_ONE_FILE[format][0]


@pytest.mark.parametrize("format", FORMATS)
def test_every_job(twice, format):
    contents, suffix = clean(format), suffix_of(format)
    assert twice.check(contents, suffix, commands_for(format)) <= {0, 1}
    for job in (normalizer.score, normalizer.impact, normalizer.diff, normalizer.combine):
        assert twice.batches(contents, suffix, job, "reference", "first", task="patent") > 1
    for job in (normalizer.validate, normalizer.normalize):
        assert twice.batches(contents, suffix, job, "first", task="patent") > 1


AS_SAVED = {
    "windows": lambda content: b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"),
    "no last line end": bytes.rstrip,
    "latin-1": lambda content: content.decode().replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "compressed": gzip.compress,
}


@pytest.mark.parametrize("way", AS_SAVED)
@pytest.mark.parametrize("format", FORMATS)
def test_files_as_people_save_them(twice, format, way):
    contents = {side: AS_SAVED[way](own) for side, own in clean(format, seed=3).items()}
    suffix = suffix_of(format) + ".gz" * (way == "compressed")
    encoding = "latin-1" if way == "latin-1" else "utf-8"
    commands = [READING[1], READING[3], WRITING[0], WRITING[1]]
    twice.check(contents, suffix, commands, ["--task", "patent", "--encoding", encoding])
    sides = "reference", "first"
    assert twice.batches(contents, suffix, normalizer.score, *sides, encoding=encoding) > 1


@pytest.mark.parametrize("format", [own for own in FORMATS if own != "conll"])
@pytest.mark.parametrize("kept", [DOCUMENTS, 7, 2])
def test_documents_in_another_order_or_missing(twice, format, kept):
    contents, suffix = clean(format), suffix_of(format)
    for side in SIDES[1:]:
        shuffled = random.Random(side).sample(documents_of(side, 0), kept)
        contents[side] = text_of(format, shuffled).encode()
    missing = [*READING[1], "--missing", "deletions"]
    twice.check(contents, suffix, [*READING[:3], missing, *READING[4:7], WRITING[3]])
    sides = "reference", "first"
    assert twice.batches(contents, suffix, normalizer.score, *sides, missing="deletions") > 1


def test_the_sides_may_differ_in_format(twice, tmp_path):
    run = text_of("jsonl", documents_of("first", 0)[::-1])
    (tmp_path / "run.jsonl").write_text(run)
    twice.check(clean("xml"), ".xml", [["score", "reference", "run.jsonl", "--errors", *JSON]])


def end_to_end(content):
    declaration = '<?xml version="1.0"?>\n<!DOCTYPE patent SYSTEM "absent.dtd">\n'
    return "".join(
        declaration + own + "\n" for own in re.findall("(?s)<patent .*?</patent>", content)
    )


XML_SHAPES = {
    "one line": lambda content: content.replace("\n", ""),
    "indented": lambda content: content.replace("\n<p", "\n  <p"),
    "without ids": lambda content: re.sub(' id="d.+?"', "", content),
    "an id twice": lambda content: content.replace('"d9"', '"d1"'),
    "invalid elements": lambda content: content.replace('num="0002"', 'unknown="é"'),
    "end to end": end_to_end,
}


@pytest.mark.parametrize("shape", XML_SHAPES)
def test_shapes_of_xml(twice, shape):
    contents = {
        side: XML_SHAPES[shape](own.decode()).encode() for side, own in clean("xml").items()
    }
    twice.check(contents, ".xml", READING + WRITING)
    assert twice.batches(contents, ".xml", normalizer.validate, "first", task="patent") > 1


def test_a_missing_dtd_is_one_warning(twice):
    content = end_to_end(clean("xml")["first"].decode()).replace("<patent ", "<doc ")
    content = content.replace("</patent>", "</doc>").encode()
    twice.check({"first": content}, ".xml", [READING[3]], ["--labels", "patcit,nplcit"])


@pytest.mark.parametrize(
    "dtd",
    [
        "<!ELEMENT r (doc, doc, doc?)><!ATTLIST doc id CDATA #IMPLIED>",
        "<!ELEMENT r (doc*)><!ATTLIST doc id ID #IMPLIED>",
    ],
)
def test_validity_that_spans_documents_is_checked_whole(twice, tmp_path, dtd):
    (tmp_path / "r.dtd").write_text(f"{dtd}<!ELEMENT doc (#PCDATA)>")
    documents = "".join(f'<doc id="{id}">{"word " * 200}</doc>' for id in "abcdea")
    contents = {"first": f'<?xml version="1.0"?><r>{documents}</r>'.encode()}
    twice.check(contents, ".xml", [["validate", "first", "--schema", "r.dtd"]], [])


COLUMN_SHAPES = {
    "no documents": lambda content: content.replace("-DOCSTART- O\n\n", ""),
    "one marker": lambda content: "# doc_id = a\n" + content.replace("-DOCSTART- O\n\n", ""),
    "a header": lambda content: "TOKEN\tTAG\n" + content.replace(" ", "\t"),
    "illegal tags": lambda content: content.replace("EP B-", "EP I-"),
}


@pytest.mark.parametrize("shape", COLUMN_SHAPES)
def test_shapes_of_column_files(twice, shape):
    change = COLUMN_SHAPES[shape]
    contents = {side: change(own.decode()).encode() for side, own in clean("conll").items()}
    twice.check(contents, ".conll", READING + WRITING)
    assert twice.batches(contents, ".conll", normalizer.validate, "first") > 1
    assert twice.batches(contents, ".conll", normalizer.score, "reference", "first") > 1


def test_a_scheme_that_shows_late_holds_for_the_whole_file(twice):
    contents = clean("conll")
    contents["first"] += b"-DOCSTART- O\n\nEP S-patcit\n"
    twice.check(contents, ".conll", [READING[3], WRITING[0], WRITING[4]])


SCRAPS = [
    b"",
    b"\n",
    b"\n\n",
    b"<!--",
    b"-->",
    b"<x>",
    b"</patcit>",
    b"\xff",
    b'"',
    b"\t",
    b"(",
    b"x",
]


@pytest.mark.parametrize("format", FORMATS)
def test_damaged_files(twice, format):
    chance = random.Random(format)
    for _ in range(8):
        contents = clean(format)
        damage = [(chance.random(), chance.choice([0, 1, 9, 900]), chance.choice(SCRAPS))]
        contents["first"] = with_damage(contents["first"], damage)
        commands = [READING[1], READING[3], READING[4], WRITING[1]]
        twice.check(contents, suffix_of(format), commands)


def test_workers_take_pieces_of_a_stream(twice, tmp_path, monkeypatch):
    contents = clean("xml")
    for side in SIDES[:2]:
        (tmp_path / f"{side}.xml.gz").write_bytes(gzip.compress(contents[side]))
    whole = normalizer.score("reference.xml.gz", "first.xml.gz", errors=True)
    for name, size in TINY.items():
        monkeypatch.setattr(thresholds, name, size)
    assert normalizer.score("reference.xml.gz", "first.xml.gz", errors=True, jobs=2) == whole


@pytest.mark.parametrize("shown", ["text", "json", "csv", "markdown", "latex"])
def test_changes_that_wait_on_disk_are_shown_alike(annonorm, tmp_path, monkeypatch, shown):
    monkeypatch.chdir(tmp_path)
    for side, content in clean("xml").items():
        (tmp_path / f"{side}.xml").write_bytes(content)
    command = "diff", "reference.xml", "first.xml", "--format", shown
    in_memory = annonorm(*command)
    for name, size in (TINY | {"RECORDS_IN_MEMORY": 3}).items():
        monkeypatch.setattr(thresholds, name, size)
    assert annonorm(*command, "--jobs", 1) == annonorm(*command, "--jobs", 2) == in_memory


def test_changes_on_disk_are_a_sequence(tmp_path, monkeypatch):
    for side, content in clean("jsonl").items():
        (tmp_path / f"{side}.jsonl").write_bytes(content)
    sides = tmp_path / "reference.jsonl", tmp_path / "first.jsonl"
    listed = normalizer.diff(*sides).changes
    for name, size in (TINY | {"RECORDS_IN_MEMORY": 3}).items():
        monkeypatch.setattr(thresholds, name, size)
    result = normalizer.diff(*sides, changes_on_disk=True)
    changes = result.changes
    assert len(changes) == len(listed) == len(result.records("changes")) > 10
    assert (list(changes), changes[-1], changes[2:9]) == (listed, listed[-1], listed[2:9])
