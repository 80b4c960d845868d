"""A file that is read in pieces gives all that it gives whole: figures, places and bytes."""

import gzip
import json
import random
import re
import shutil
from functools import partial

import pytest
from conftest import files_in, with_damage

import normalizer
from benchmarks.corpora import IN_ONE_FILE
from benchmarks.generate import SIDES, sentences
from normalizer.formats.registry import format_named
from normalizer.model import thresholds

pytestmark = pytest.mark.one_size

FORMATS = ["xml", "tagged", "conll", "jsonl", "pubtator", "bioc", "bioc-json", "webanno"]
FORMATS += ["stm", "ctm", "json array", "bioc collection"]
WITHOUT_IDS = ["conll", "webanno"]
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
    ["combine", *SIDES, "--rules", "patent", "--allow-loss", "-o", "out/", *JSON],
    ["tag", "first", "--method", "patterns", "-o", "out/", *JSON],
]


def documents_of(side, seed):
    lines = [(own.text, own.spans[SIDES.index(side)]) for own in sentences(4 * DOCUMENTS, seed, 4)]
    return [(f"d{number}", lines[4 * number : 4 * number + 4]) for number in range(DOCUMENTS)]


def label_studio_task(record):
    """Its inner objects start just as it does."""
    results = [
        {"id": str(number), "value": {"start": start, "end": end, "labels": [label]}}
        for number, (start, end, label) in enumerate(record["label"])
    ]
    annotations = [{"id": 1, "result": results}]
    return {"id": record["id"], "annotations": annotations, "data": {"text": record["text"]}}


def collection_of(documents):
    return {"date": "", "documents": documents, "infons": {}, "key": "", "source": "PubTator"}


# The format of some lines, and how their records are put into one value.
IN_ONE_VALUE = {
    "json array": ("jsonl", lambda records: json.dumps(list(map(label_studio_task, records)))),
    "bioc collection": ("bioc-json", lambda own: json.dumps(collection_of(own), indent=2) + "\n"),
}


def records_in(lines):
    return list(map(json.loads, lines.splitlines()))


def text_of(format, documents):
    if format in IN_ONE_VALUE:
        of_lines, write = IN_ONE_VALUE[format]
        return write(records_in(text_of(of_lines, documents)))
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
    return READING + WRITING if is_editable(format) else READING


def is_editable(format):
    of_lines, _ = IN_ONE_VALUE.get(format, (format, None))
    return format_named(of_lines.removesuffix("-json")).is_editable


def suffix_of(format):
    return ".json" if format in IN_ONE_VALUE else IN_ONE_FILE[format][0]


@pytest.mark.parametrize("format", FORMATS)
def test_every_job(twice, format):
    contents, suffix = clean(format), suffix_of(format)
    assert twice.check(contents, suffix, commands_for(format)) <= {0, 1}
    batches = partial(twice.batches, contents, suffix, task="patent")
    for job in (normalizer.score, normalizer.impact, normalizer.diff):
        assert batches(job, "reference", "first") > 1
    assert batches(normalizer.validate, "first") > 1
    if is_editable(format):
        assert batches(normalizer.combine, "reference", "first", allow_loss=True) > 1
        assert batches(normalizer.normalize, "first") > 1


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


@pytest.mark.parametrize("format", [own for own in FORMATS if own not in WITHOUT_IDS])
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


def changed(format, change):
    return {side: change(own.decode()).encode() for side, own in clean(format).items()}


def pairs_of(lines):
    return [[own["text"] + ' \\"}], [{\\', {"entities": own["label"]}] for own in records_in(lines)]


def in_two_collections(lines):
    documents = records_in(lines)
    return "".join(json.dumps({"PubTator3": own}) + "\n" for own in (documents[:5], documents[5:]))


def with_header(content):
    header = '<source>PubTator</source><date/><key>BioC.key</key><infon key="a">é</infon>'
    content = content.replace("<collection>", '<!DOCTYPE collection SYSTEM "BioC.dtd"><collection>')
    return content.replace("<source/><date/><key/>", header)


def with_second_blocks(content):
    block = r"\1|t|Again\n\1|a|EP 1234567, too\n\1\t6\t17\tEP 1234567,\tpatcit\n\n"
    return re.sub(r"(?m)^(d\d+)\t.*\n\n", rf"\g<0>{block}", content)


def unscored_at_first(content):
    return re.sub(r"(?m)^(d\d+ 1 s 0.0 0.9 <o>|d[46] 1 s \S+ \S+ <o>).*", rf"\1 {IGNORED}", content)


IGNORED = "ignore_time_segment_in_scoring"
SHAPES_THAT_ARE_CUT = {
    "indented pairs": ("jsonl", lambda own: json.dumps(pairs_of(own), indent=1)),
    "a pair on each line": ("jsonl", lambda own: "\n".join(map(json.dumps, pairs_of(own)))),
    "skipped texts": ("jsonl", lambda own: "[null,\n" + own.replace("\n", ", null,\n") + "null]"),
    "an array of documents": ("bioc-json", lambda own: json.dumps(records_in(own))),
    "a listed collection": ("bioc-json", lambda own: json.dumps([collection_of(records_in(own))])),
    "two collections": ("bioc-json", in_two_collections),
    "a header": ("bioc", with_header),
    "a late untyped span": ("bioc", lambda own: 'key="kind"'.join(own.rsplit('key="type"', 1))),
    "articles in blocks": ("pubtator", with_second_blocks),
    "comments": ("stm", lambda own: own.replace("\n", "\n;; d0 2\n")),
    "unscored segments": ("stm", unscored_at_first),
}


@pytest.mark.parametrize("shape", SHAPES_THAT_ARE_CUT)
def test_shapes_of_other_formats(twice, shape):
    format, change = SHAPES_THAT_ARE_CUT[shape]
    contents, suffix = changed(format, change), suffix_of(format)
    twice.check(contents, suffix, commands_for(format))
    assert twice.batches(contents, suffix, normalizer.score, "reference", "first") > 1


SHAPES_THAT_ARE_NOT_CUT = {
    "a show that comes back": ("stm", lambda own: own.replace("d9 1", "d1 2")),
    "two channels": ("ctm", lambda own: own.replace("d5 1", "d4 2")),
    "an article twice": ("pubtator", lambda own: re.sub(r"(?s)d5\|t.*?\n\n", r"\g<0>\g<0>", own)),
    "an array on each line": ("json array", lambda own: f"{own}\n{own}"),
    "a last comma": ("json array", lambda own: own.removesuffix("]") + ",]"),
}


@pytest.mark.parametrize("shape", SHAPES_THAT_ARE_NOT_CUT)
def test_shapes_that_need_the_whole_file(twice, shape):
    format, change = SHAPES_THAT_ARE_NOT_CUT[shape]
    contents, suffix = changed(format, change), suffix_of(format)
    twice.check(contents, suffix, commands_for(format))
    assert twice.batches(contents, suffix, normalizer.validate, "first") == 1


def test_a_run_loses_its_words_in_the_unscored_times_of_each_piece(twice, tmp_path):
    (tmp_path / "run.ctm").write_text(text_of("ctm", documents_of("first", 0)[::-1]))
    command = ["score", "reference", "run.ctm", "--errors", *JSON]
    assert twice.check(changed("stm", unscored_at_first), ".stm", [command]) == {0}


def test_a_document_that_does_not_show_its_counting_follows_the_whole_file(twice):
    def document(id, offset, mention):
        span = {"infons": {"type": "patcit"}, "locations": [{"offset": offset, "length": 2}]}
        passage = {"offset": 0, "text": "éé EP a " * 100, "annotations": [span | mention]}
        return json.dumps({"id": id, "infons": {}, "passages": [passage]}) + "\n"

    in_bytes = [document(id, 5, {"text": "EP"}) for id in "abcd"]
    silent = [document(id, 5, {}) for id in "efgh"]
    contents = {"first": "".join(in_bytes + silent).encode()}
    assert twice.check(contents, ".json", [["convert", "first", "--to", "xml", "-o", "out/"]]) == {
        0
    }


@pytest.mark.parametrize("later", [[], [{"type": "nplcit", "end": 3, "start": 0, "text": "See"}]])
def test_new_entries_are_spelt_like_the_first_of_the_whole_file(twice, later):
    text = "See EP 1234567 A1. " * 20
    first = {"text": text, "entities": [{"start": 0, "end": 3, "type": "nplcit"}]}
    records = [first, *[{"text": text}, {"text": text, "entities": later}] * 7]
    assert twice.check({"first": json.dumps(records).encode()}, ".json", [WRITING[4]]) == {0}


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


def test_a_lost_link_in_one_piece_has_the_whole_file_written_anew(twice):
    spans = [{"id": 1, "start_offset": 0, "end_offset": 3, "label": "PER"}]
    spans += [{"id": 2, "start_offset": 7, "end_offset": 11, "label": "LOC"}]
    record = {"text": "Ann in Rome", "entities": spans, "relations": [], "source": "kept"}
    records = [record | {"id": number} for number in range(40)]
    records[30]["relations"] = [{"id": 1, "from_id": 1, "to_id": 2, "type": "in"}]
    content = "".join(json.dumps(own) + "\n" for own in records).encode()
    command = ["convert", "first", "--to", "jsonl", "--labels", "PER", "--allow-loss", "-o", "out/"]
    assert twice.check({"first": content}, ".jsonl", [command], options=()) == {0}
