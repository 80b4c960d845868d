"""Archives, compressed files and streams, which read as the plain files do."""

import bz2
import gzip
import io
import json
import lzma
import os
import stat
import subprocess
import sys
import tarfile
import threading
import zipfile

import pytest
from conftest import SAMPLES, files_in

import normalizer
from normalizer.model import limits

REFERENCE = SAMPLES / "patent/reference"
RUN = SAMPLES / "patent/tagger"
COMPRESSORS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}
BRAT = {"a.txt": b"Rome, and Oslo", "a.ann": b"T1\tloc 0 5\tRome,\n"}


def pack(path, members):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return path
    compression = {".tar": "", ".tgz": "gz"}.get(path.suffix, path.suffix[1:])
    with tarfile.open(path, f"w:{compression}") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return path


def members_of(folder, prefix=""):
    return {f"{prefix}{name}": content for name, content in files_in(folder).items()}


def scores(annonorm, *arguments):
    result = annonorm.json("score", *arguments, "--by", "document")
    (system,) = result["systems"]
    return result["signature"], system["counts"], system["by_document"]


@pytest.fixture
def pipe(tmp_path):
    def pipe(content, name="pipe"):
        path = tmp_path / name
        os.mkfifo(path)
        threading.Thread(target=path.write_bytes, args=[content], daemon=True).start()
        return path

    return pipe


@pytest.mark.parametrize("prefix", ["", "./", "run/", "team/run 1/", "team\\"])
@pytest.mark.parametrize("suffix", [".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz"])
def test_a_run_scores_the_same_in_any_archive(annonorm, tmp_path, suffix, prefix):
    litter = {"__MACOSX/run/._sensor.xml": b"\0\5\26\7", f"{prefix}.DS_Store": b"\0"}
    archive = pack(tmp_path / f"run{suffix}", members_of(RUN, prefix) | litter)
    assert scores(annonorm, REFERENCE, archive) == scores(annonorm, REFERENCE, RUN)
    assert annonorm.json("score", REFERENCE, archive)["systems"][0]["name"] == "run"


def test_workers_read_both_sides_from_archives(annonorm, tmp_path, monkeypatch):
    monkeypatch.setattr("normalizer.model.thresholds.BATCH_BYTES", 1)
    reference = pack(tmp_path / "gold.tar.gz", members_of(REFERENCE, "gold/"))
    run = pack(tmp_path / "run.zip", members_of(RUN, "a/b/"))
    assert scores(annonorm, reference, run, "--jobs", 2) == scores(annonorm, REFERENCE, RUN)


def test_an_archive_of_one_subfolder_keeps_its_place(annonorm, write, tmp_path):
    write("gold/news/a.txt", "<a>x</a>")
    write("gold/talk/a.txt", "<a>y</a>")
    run = pack(tmp_path / "run.zip", {"run/news/a.txt": b"<a>x</a>"})
    assert annonorm.counts(tmp_path / "gold", run, "--missing", "deletions") == {"C": 1, "D": 1}


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_compressed_files_are_read_alone_and_in_folders(annonorm, write, tmp_path, suffix):
    for name, content in members_of(RUN).items():
        write(f"run/{name}{suffix}", COMPRESSORS[suffix](content))
    assert scores(annonorm, REFERENCE, tmp_path / "run") == scores(annonorm, REFERENCE, RUN)
    reference = REFERENCE / "sensor.xml"
    packed = tmp_path / f"run/sensor.xml{suffix}"
    assert scores(annonorm, reference, packed) == scores(annonorm, reference, RUN / "sensor.xml")


def test_a_compressed_brat_pair_is_found_from_either_file(write):
    paths = [write(f"{name}.gz", gzip.compress(content)) for name, content in BRAT.items()]
    for path in paths:
        assert normalizer.load(path)[0].spans == ((0, 5, "loc"),)


def test_a_compressed_copy_beside_its_file_is_not_counted_twice(annonorm, write):
    write("in/a.txt.gz", gzip.compress(b"<a>old</a>"))
    outcome = annonorm("validate", write("in/a.txt", "<a>x</a>").parent)
    assert "in 1 file" in outcome.out and "a.txt.gz" in outcome.err


@pytest.mark.parametrize(
    "path",
    [
        "gene/tagger.xml",
        "patent/tagger/sensor.xml",
        "patent-epo/tagger.xml",
        "oldpress/tagger.txt",
        "ester2/reference.stm",
        "ester2/tagger.ctm",
        "ester2/grammar.trs",
    ],
)
def test_a_stream_shows_its_format_without_a_name(annonorm, pipe, path):
    path = SAMPLES / path
    content = path.read_bytes()
    expected = [(document.text, document.spans) for document in normalizer.load(path)]
    for stream in (pipe(content), io.BytesIO(gzip.compress(content))):
        assert [(document.text, document.spans) for document in normalizer.load(stream)] == expected
    assert scores(annonorm, path, pipe(content, "run")) == scores(annonorm, path, path)


@pytest.mark.parametrize("format", ["conll", "jsonl", "tagged", "xml"])
def test_each_written_format_reads_back_from_a_stream(tmp_path, format):
    document = normalizer.Document("d", "in Rome now\n", [(3, 7, "loc")])
    (path,) = normalizer.convert(document, to=format, output=tmp_path).written
    with open(path, "rb") as stream:
        assert normalizer.load(stream) == normalizer.load(path)


@pytest.mark.parametrize("suffix", [".zip", ".tar.gz"])
def test_standard_input_may_be_an_archive(annonorm, tmp_path, suffix):
    content = pack(tmp_path / f"run{suffix}", members_of(RUN, "run/")).read_bytes()
    command = [sys.executable, "-m", "normalizer", "score", REFERENCE, "-", "--format", "json"]
    done = subprocess.run(command, input=content, capture_output=True, check=True)
    (system,) = json.loads(done.stdout)["systems"]
    assert system["counts"] == annonorm.json("score", REFERENCE, RUN)["systems"][0]["counts"]


def test_jobs_that_look_twice_read_a_pipe_once(annonorm, pipe):
    assert annonorm.counts(pipe(b"Rome B-loc B-loc\nOslo B-loc O\n")) == {"C": 1, "D": 1}
    audited = annonorm.json("audit", pipe(b"<a>Rome</a> and Rome", "audited"))
    assert audited["totals"]["unmarked"] == 1


def test_rules_tasks_and_categories_come_through_pipes(annonorm, write, pipe):
    path = write("a.txt", "<a>x</a> <b>y</b>")
    rules = pipe(b"version = 1\n[[rule]]\nid='r'\nwhy='x'\naction='drop'\nlabels=['a']", "rules")
    task = pipe(b"version = 1\ncosts = 'full'", "task")
    categories = pipe(b"a news", "categories")
    result = annonorm.json(
        "impact", path, path, "--rules", rules, "--task", task, "--categories", categories
    )
    assert (result["costs"], result["reference_changed"]) == ("full", 1)
    assert list(result["systems"][0]["after"]["by_category"]) == ["news"]


def test_a_finding_names_the_archive_and_the_member(annonorm, tmp_path):
    archive = pack(tmp_path / "run.zip", {"run/é.xml": b"<?xml version='1.0'?>\n<p><a></p>"})
    finding = annonorm.json("validate", archive)["findings"][0]
    assert (finding["path"], finding["line"]) == (f"{archive}/run/é.xml", 2)


def test_normalizing_an_archive_gives_the_folder_that_its_files_would(annonorm, tmp_path):
    archive = pack(tmp_path / "gold.zip", members_of(REFERENCE, "gold/") | {"gold/x.pdf": b"%"})
    for given, output in [(archive, "packed"), (REFERENCE, "plain")]:
        assert annonorm("normalize", given, "-o", tmp_path / output).status == 0
    assert files_in(tmp_path / "packed") == files_in(tmp_path / "plain") != files_in(REFERENCE)


def test_an_output_is_compressed_as_its_name_says(annonorm, write, tmp_path):
    path = write("in/a.txt.gz", gzip.compress(b"<a>x,</a>"))
    for output in ("out/", "plain.txt", "packed.txt.xz"):
        assert annonorm("normalize", path, "-o", f"{tmp_path}/{output}").status == 0
    assert gzip.decompress((tmp_path / "out/a.txt.gz").read_bytes()) == b"<a>x</a>,"
    assert (tmp_path / "plain.txt").read_bytes() == b"<a>x</a>,"
    assert lzma.decompress((tmp_path / "packed.txt.xz").read_bytes()) == b"<a>x</a>,"


def test_only_plain_files_change_in_place(annonorm, write, tmp_path, pipe):
    packed = write("in/a.txt.gz", gzip.compress(b"<a>x,</a>"))
    for path in (pack(tmp_path / "a.zip", BRAT), packed, packed.parent, pipe(b"<a>x,</a>")):
        outcome = annonorm("normalize", path, "--in-place")
        assert outcome.status == 2 and "-o OUT" in " ".join(outcome.err.split())
    assert gzip.decompress(packed.read_bytes()) == b"<a>x,</a>"


@pytest.mark.parametrize("output", ["out.zip", "out.tar.gz", "-", "/dev/stdout"])
def test_an_archive_or_a_stream_is_no_output(output, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(normalizer.AnnonormError, match="Cannot write"):
        normalizer.normalize(REFERENCE, output=output)
    assert not os.listdir()


@pytest.mark.parametrize("suffix", [".zip", ".tar.gz"])
@pytest.mark.parametrize("name", ["../a.txt", "run/../../a.txt", "/a.txt", "C:/a.txt", "..\\a.txt"])
def test_a_path_that_leaves_the_archive_is_refused(tmp_path, suffix, name):
    archive = pack(tmp_path / f"run{suffix}", {"b.txt": b"<a>x</a>", name: b"<a>x</a>"})
    with pytest.raises(normalizer.AnnonormError, match="leads out of it"):
        normalizer.normalize(archive, output=tmp_path / "out/deep")
    assert os.listdir(tmp_path) == [archive.name]


def test_links_and_devices_are_refused(tmp_path):
    link = zipfile.ZipInfo("a.txt")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with pytest.raises(normalizer.AnnonormError, match="is a link"):
        normalizer.load(pack(tmp_path / "a.zip", {link: b"elsewhere"}))
    kinds = {tarfile.SYMTYPE: "a link", tarfile.LNKTYPE: "a link", tarfile.FIFOTYPE: "no plain"}
    for kind, reason in kinds.items():
        info = tarfile.TarInfo("a.txt")
        info.type = kind
        with tarfile.open(tmp_path / "a.tar", "w") as archive:
            archive.addfile(info)
        with pytest.raises(normalizer.AnnonormError, match=reason):
            normalizer.load(tmp_path / "a.tar")


def test_a_member_that_is_there_twice_is_refused(tmp_path):
    with pytest.raises(normalizer.AnnonormError, match="twice"):
        normalizer.load(pack(tmp_path / "a.zip", {"a.txt": b"x", "./a.txt": b"y"}))


@pytest.mark.parametrize("suffix", [".zip", ".tar", ".tar.gz", ".tar.bz2", ".tar.xz"])
def test_an_archive_that_is_cut_short_is_never_read_in_part(tmp_path, suffix):
    archive = pack(tmp_path / f"run{suffix}", members_of(RUN))
    whole = archive.read_bytes().rstrip(b"\0")
    for size in range(512 if suffix == ".tar" else 40, len(whole) - 30, 256):
        archive.write_bytes(whole[:size])
        with pytest.raises(normalizer.AnnonormError, match="cannot be unpacked"):
            normalizer.load(archive)


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz", "a.txt.gz"])
@pytest.mark.parametrize(
    ("limit", "reason"),
    [("UNPACKED_BYTES", "holds more than"), ("UNPACKED_BYTES_ALWAYS_ALLOWED", "times its size")],
)
def test_the_unpacked_size_has_a_limit(write, tmp_path, monkeypatch, name, limit, reason):
    text = b" " * 2**20
    if name == "a.txt.gz":
        path = write(name, gzip.compress(text))
    else:
        path = pack(tmp_path / name, {"a.txt": text})
    monkeypatch.setattr(limits, limit, 2**19)
    with pytest.raises(normalizer.AnnonormError, match=reason):
        normalizer.load(path)


def test_a_damaged_submission_does_not_stop_the_others(annonorm, write):
    result = annonorm.json("score", REFERENCE, write("bad.zip", b"PK\3\4"), RUN)
    assert [system["name"] for system in result["systems"]] == ["tagger"]
    assert "damaged" in result["failures"][0]["message"]


def test_a_run_pairs_with_a_reference_that_has_a_folder_too_many(annonorm, write, tmp_path):
    write("gold/v2/a.txt", "<a>x</a>")
    write("gold/v2/b.txt", "<a>y</a>")
    run = pack(tmp_path / "run.zip", {"a.txt": b"<a>x</a>", "b.txt": b"y"})
    assert annonorm.counts(tmp_path / "gold", run) == {"C": 1, "D": 1}


def test_an_encrypted_member_is_refused(tmp_path):
    archive = pack(tmp_path / "a.zip", BRAT)
    content = bytearray(archive.read_bytes())
    flags = content.index(b"PK\1\2") + 8  # of the first member, in the central directory
    content[flags] |= 1
    archive.write_bytes(content)
    with pytest.raises(normalizer.AnnonormError, match="is encrypted"):
        normalizer.load(archive)


@pytest.mark.parametrize("name", ["a.zip", "a.tar"])
def test_the_members_have_a_limit(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "ARCHIVE_MEMBERS", 1)
    with pytest.raises(normalizer.AnnonormError, match="members, which is the limit"):
        normalizer.load(pack(tmp_path / name, BRAT))


@pytest.mark.parametrize("spelling", ["é".encode(), "aé".encode("cp437")])
def test_a_name_is_read_even_if_the_zip_does_not_state_its_encoding(tmp_path, spelling):
    archive = pack(tmp_path / "a.zip", {"__.txt": b"<a>x</a>"})
    archive.write_bytes(archive.read_bytes().replace(b"__.txt", spelling + b".txt"))
    assert normalizer.load(archive)[0].id.endswith("é")


def test_an_archive_in_a_folder_is_passed_over(annonorm, write):
    folder = write("in/a.txt", "text without entities").parent
    pack(folder / "old.zip", BRAT)
    outcome = annonorm("validate", folder)
    assert outcome.status == 0 and "in 1 file" in outcome.out and "old.zip" in outcome.err
