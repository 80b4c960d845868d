"""Time annonorm beside its peers, on generated corpora, and print the ratios."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import product
from pathlib import Path

from benchmarks.corpora import FORMATS, SHAPES, has_shape, write_corpus
from benchmarks.growth import growth
from benchmarks.in_memory import in_memory
from benchmarks.timing import Timing, measure
from normalizer.formats.registry import format_named
from normalizer.tasks.task import load_task

COMMANDS = (
    "score",
    "api",
    "validate",
    "normalize",
    "impact",
    "diff",
    "convert",
    "combine",
    "audit",
    "suggest",
    "tag",
)
EXTRAS = ("memory", "growth")
_API = "import sys, normalizer; normalizer.score(*sys.argv[1:], task='patent')"
# What ne-scoring-gen asks of its configuration: the labels, and half-point costs.
_PEER_CONFIGURATION = """
function get_all_tags() return {"patcit", "nplcit"} end
function get_miss_cost(span) return 1, span.hyp and "fa" or "miss" end
function get_substitution_cost(a, b)
  local faults = {}
  if a.spos ~= b.spos or a.epos ~= b.epos then table.insert(faults, "frontier") end
  if a.type ~= b.type then table.insert(faults, "type") end
  return #faults / 2, faults
end
"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("--entities", type=int, nargs="*", default=[20_000, 1_000_000])
    add("--formats", nargs="*", choices=FORMATS, default=FORMATS)
    add("--shapes", nargs="+", choices=SHAPES, default=SHAPES)
    add("--commands", nargs="+", choices=COMMANDS, default=COMMANDS)
    add(
        "--extras",
        nargs="*",
        choices=EXTRAS,
        default=EXTRAS,
        help="lists in memory; awkward inputs",
    )
    add("--ne-scoring-gen", type=Path, metavar="BINARY", help="LNE's scorer, to time against")
    add("--folder", type=Path, help="keep the corpora here for later runs")
    add("--runs", type=int, default=5, help="of each quick command; the best counts")
    add("--seed", type=int, default=1)
    return parser.parse_args()


def command_line(name: str, format: str, sides: list[Path], output: Path) -> list[object] | None:
    reference, first, second = sides
    is_writable = format_named(format).is_editable
    arguments = {
        "score": [reference, first],
        "validate": [reference],
        "normalize": [reference, *(["-o", output] if is_writable else ["--check"])],
        "impact": [reference, first],
        "diff": [reference, first],
        "convert": [reference, "--to", "xml" if format == "jsonl" else "jsonl", "-o", output],
        "combine": [*sides, "-o", output] if is_writable else None,
        "audit": [reference],
        "suggest": [reference, first, second, "-o", output],
        "tag": [reference, "--method", "patterns", "-o", output] if is_writable else None,
    }
    if name == "api":
        return [sys.executable, "-c", _API, reference, first]
    own = arguments[name]
    return own and [sys.executable, "-m", "normalizer", name, *own, "--task", "patent"]


def peers(
    format: str, shape: str, sides: list[Path], options: argparse.Namespace, scratch: Path
) -> Iterator[tuple[str, str, list[object]]]:
    """Each peer's name, the command that it is compared with, and its command line."""
    if shape == "files":
        return
    if format == "xml" and shutil.which("xmllint"):
        yield "xmllint --stream", "score", ["xmllint", "--noout", "--stream", *sides[:2]]
        # xmllint finds the DTD by the DOCTYPE alone.
        declaration, body = sides[0].read_bytes().split(b"\n", 1)
        doctype = f'\n<!DOCTYPE patents SYSTEM "{load_task("patent").schema}">\n'.encode()
        (scratch / "doctype.xml").write_bytes(declaration + doctype + body)
        yield (
            "xmllint --valid",
            "validate",
            ["xmllint", "--noout", "--valid", scratch / "doctype.xml"],
        )
    if format in ("xml", "tagged") and options.ne_scoring_gen:
        (scratch / "peer.lua").write_text(_PEER_CONFIGURATION)
        yield (
            "ne-scoring-gen",
            "score",
            [options.ne_scoring_gen, scratch / "peer.lua", *sides[:2], "-s"],
        )
    if format == "conll" and find_spec("conlleval"):
        with (
            sides[0].open("rb") as gold,
            sides[1].open("rb") as run,
            (scratch / "both").open("wb") as both,
        ):
            both.writelines(a.rstrip() + b[b.find(b" ") :] for a, b in zip(gold, run, strict=True))
        yield "conlleval", "score", [sys.executable, "-m", "conlleval", scratch / "both"]


def print_row(case: str, job: str, timing: Timing, ratio: str) -> None:
    memory = f"{timing.megabytes:,.0f}" if timing.megabytes else ""
    print(f"{case:27} {job:22} {timing.seconds:8.2f} {memory:>6}  {ratio}", flush=True)


def against(ours: Timing, peer: Timing, name: str) -> str:
    memory = f", {ours.megabytes / peer.megabytes:.2f}x the memory" if peer.megabytes else ""
    share = ours.seconds / peer.seconds
    return f"{name}: {share:.2f}x the time ({1 / share:.1f}x the speed){memory}"


def run_case(
    format: str, shape: str, entities: int, options: argparse.Namespace, scratch: Path
) -> None:
    case = f"{format} {shape} {entities:,}"
    sides = write_corpus(options.folder or scratch, format, shape, entities, options.seed)
    timings: dict[str, Timing] = {}
    for name in options.commands:
        if command := command_line(name, format, sides, scratch / name):
            timings[name] = timing = measure(
                command, 1 if "-o" in command and shape == "files" else options.runs
            )
            ratio = (
                f"{timing.seconds / timings['score'].seconds:.1f}x score"
                if "score" in timings
                else ""
            )
            print_row(case, name, timing, ratio * (name != "score"))
    for peer, name, command in peers(format, shape, sides, options, scratch):
        if name in timings:
            timing = measure(command, options.runs)
            print_row(case, peer, timing, against(timings[name], timing, name))


def main() -> None:
    options = parse_arguments()
    print(f"{'Corpus':27} {'Job':22} {'Seconds':>8} {'MB':>6}  Ratio")
    for entities in options.entities:
        for format, shape in product(options.formats, options.shapes):
            if has_shape(format, shape):
                with tempfile.TemporaryDirectory() as scratch:
                    run_case(format, shape, entities, options, Path(scratch))
        timings = (
            in_memory(entities, options.seed, options.runs) if "memory" in options.extras else {}
        )
        for name, timing in timings.items():
            ratio = (
                against(timings["score_tags"], timing, "score_tags") if name == "seqeval" else ""
            )
            print_row(f"memory {entities:,}", name, timing, ratio)
    with tempfile.TemporaryDirectory() as scratch:
        cases = growth(Path(scratch), options.runs) if "growth" in options.extras else ()
        for case, name, small, large in cases:
            print_row(case, name, large, against(large, small, "against a tenth of it"))


if __name__ == "__main__":
    main()
