"""Strangers' files, limits, and writes that are cut short."""

import errno
import json
import os
import resource
import shutil
import socket
import subprocess
import sys

import pytest
from conftest import SAMPLES, files_in, xml

COMMAND = [sys.executable, "-m", "normalizer"]
SECRET = "the-secret-text"


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/x.dtd"
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize("size", [0, 2**21])
@pytest.mark.parametrize(
    "template",
    [
        '<!DOCTYPE p [<!ENTITY x SYSTEM "{}">]><p><a>&x;</a>',
        '<!DOCTYPE p [<!ENTITY % x SYSTEM "{}"> %x;]><p><a>&y;</a>',
        '<!DOCTYPE p SYSTEM "{}"><p><a>&y;</a>',
        '<p xmlns:xi="http://www.w3.org/2001/XInclude"><a><xi:include href="{}" parse="text"/></a>',
    ],
)
def test_a_submission_opens_nothing(annonorm, write, tmp_path, server, template, size):
    secret = write("secret.ent", f'<!ENTITY y "{SECRET}">')
    os.mkfifo(tmp_path / "pipe")  # opening it would hang the test
    for address in (secret.as_uri(), (tmp_path / "pipe").as_uri(), server):
        path = write("run/a.xml", template.format(address) + "x" * size + "</p>")
        for arguments in (
            ["validate", path],
            ["validate", path, "--task", "patent"],
            ["score", path, path, "--errors"],
        ):
            assert SECRET not in "".join(annonorm(*arguments)[1:])


def test_links_in_a_folder_are_not_followed(annonorm, write):
    folder = write("run/a.txt", "<a>x</a>").parent
    secret = write("private/secret.txt", f"<a>{SECRET} </a>")
    (folder / "b.txt").symlink_to(secret)
    (folder / "sub").symlink_to(secret.parent)
    outcome = annonorm("validate", folder)
    assert "links are not followed: b.txt, sub" in outcome.err and "1 file" in outcome.out
    write("run/c.ann", "T1\ta 0 3\tx\n")
    (folder / "c.txt").symlink_to(secret)
    for path in (folder, folder / "c.ann"):
        outcome = annonorm("validate", path)
        assert outcome.status == 2 and "c.txt is a link" in outcome.err


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(10))


@pytest.mark.parametrize(
    "content",
    [
        f"<!DOCTYPE p [{LAUGHS}]><p>&e10;</p>",
        f'<!DOCTYPE p [<!ENTITY e "{"x" * 50_000}">]><p>{"&e;" * 50_000}</p>',
        xml("<a>" * 100_000 + "x" + "</a>" * 100_000),
        None,
    ],
    ids=["nested entities", "repeated entity", "depth", "size"],
)
def test_limits_are_refused_under_a_cap(write, content):
    path = write("a.xml", content or xml(""))
    if content is None:
        os.truncate(path, 2**32)
    done = subprocess.run(
        [*COMMAND, "score", path, path], capture_output=True, text=True, preexec_fn=capped
    )
    assert done.returncode == 2 and "limit-exceeded" in done.stderr


def test_an_output_that_is_an_input_is_refused(annonorm, tmp_path):
    folder = shutil.copytree(SAMPLES / "patent/reference", tmp_path / "in")
    file, link = folder / "sensor.xml", tmp_path / "link.xml"
    link.symlink_to(file)
    for arguments in (
        ["normalize", file, "-o", link],
        ["normalize", file, "-o", folder],
        ["normalize", folder, "-o", folder / "out"],
        ["normalize", file, "--check", "--log", file],
        ["convert", file, "--to", "jsonl", "-o", file],
        ["combine", file, file, "-o", link],
        ["score", folder, folder, "--report", link],
        ["suggest", file, file, "-o", file],
    ):
        assert annonorm(*arguments).status == 2, arguments
    assert files_in(folder) == files_in(SAMPLES / "patent/reference")


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EROFS])
@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_a_failed_write_leaves_the_old_file(annonorm, write, monkeypatch, call, number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    path = write("in/a.txt", "<a>x,</a>")
    monkeypatch.setattr(os, call, fail)
    outcome = annonorm("normalize", path, "--in-place")
    assert outcome.status == 2 and os.strerror(number) in outcome.err
    assert list(files_in(path.parent).values()) == [b"<a>x,</a>"]


def test_permissions_are_kept(annonorm, write):
    path = write("a.txt", "<a>x,</a>")
    path.chmod(0o640)
    annonorm("normalize", path, "--in-place")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("<a>x</a>,", 0o640)


@pytest.mark.parametrize("command", ["validate", "audit"])
def test_a_closed_pipe_ends_quietly(write, command):
    reading, writing = os.pipe()
    os.close(reading)
    path = write("a.txt", "<a>x </a>" * 5_000)
    done = subprocess.run([*COMMAND, command, path], stdout=writing, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (141, b"")


def test_colour_needs_a_terminal_and_honours_no_color(write):
    def coloured(**variables):
        environment = {"PATH": os.environ["PATH"], "TERM": "xterm", **variables}
        done = subprocess.run(
            [*COMMAND, "validate", write("a.txt", "<a></a>")], capture_output=True, env=environment
        )
        return b"31m" in done.stdout

    assert [coloured(), coloured(FORCE_COLOR="1"), coloured(FORCE_COLOR="1", NO_COLOR="1")] == [
        False,
        True,
        False,
    ]


def test_workers_and_the_progress_bar_on_a_terminal(annonorm):
    slow_batches = """
import time
from normalizer.running import sides
from normalizer.model import thresholds
thresholds.BATCH_BYTES, work = 1, sides.Fingerprint.of
sides.Fingerprint.of = lambda *given: time.sleep(0.8) or work(*given)
from normalizer.cli import run
run()"""
    paths = [SAMPLES / "patent" / name for name in ("reference", "tagger")]
    screen, terminal = os.openpty()
    command = [
        sys.executable,
        "-c",
        slow_batches,
        "score",
        *paths,
        "--jobs",
        "2",
        "--format",
        "json",
    ]
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    )
    assert json.loads(done.stdout) == annonorm.json("score", *paths)
    os.set_blocking(screen, False)
    assert b"0:00:0" in os.read(screen, 2**16)
