"""Each array kernel against plain Python, on seeded random input.

Every test runs twice: with the real thresholds, and with ones so small that short input is
divided into blocks and parts, and shared among threads.
"""

import hashlib
import random
import re
import struct
import threading
import unicodedata
import zlib
from bisect import bisect_right
from collections import Counter
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import pytest

from normalizer.measures.signature import Fingerprint, signature
from normalizer.model import arrays, threads, thresholds, utf8
from normalizer.model.arrays import ints
from normalizer.model.brackets import BRACKETS, Pairs, SymbolIndex
from normalizer.model.corpus import Corpus
from normalizer.model.details import NO_DETAILS, Details
from normalizer.model.document import Document
from normalizer.model.ink import Ink
from normalizer.model.spans import DROPPED, Spans, encode_labels, label_among, top_level
from normalizer.model.splice import Splice
from normalizer.version import VERSION

pytestmark = pytest.mark.one_size

TRIALS = 100
TINY = {"BLOCK_BYTES": 8, "RANGES_AT_ONCE": 3, "EDITS_AT_ONCE": 2, "PARTS_THAT_PAY": 2}

# Characters of one to four bytes, with the first and last of each size, and spaces of three sizes.
CHARACTERS = "ab1.\x7f\x80é\u07ff\u0800語\uffff\U00010000\U0010ffff \n\u00a0\u3000"
# What a reader takes for one character: some compose, some do not, and some are whitespace.
CLUSTERS = [
    *"ab.é語😀 \n\t\u00a0\u3000",
    "e\u0301",
    "a\u0302\u0323",
    "q\u0301",
    "\u1112\u1161\u11ab",  # a Hangul syllable in three parts
    "\u212b",  # the angstrom sign, which becomes a shorter letter
    "\u0958",  # a Devanagari letter that becomes two
]
LABELS = ("pers", "Org", "loc")


@pytest.fixture(autouse=True, params=["default", "tiny"])
def sizes(request, monkeypatch):
    if request.param == "tiny":
        for name, size in TINY.items():
            monkeypatch.setattr(thresholds, name, size)


def trials():
    """A seeded source of chance for each trial."""
    return map(random.Random, range(TRIALS))


def some(chance, population, most=30):
    return chance.choices(population, k=chance.randint(0, most))


def some_text(chance, alphabet=CHARACTERS):
    return "".join(some(chance, alphabet))


def some_ranges(chance, places, most=12):
    """Ranges, which may be empty or overlap, whose edges are among the given places."""
    return [tuple(sorted(chance.choices(places, k=2))) for _ in range(chance.randint(0, most))]


def columns(ranges):
    return ints(start for start, _ in ranges), ints(end for _, end in ranges)


def byte_offsets(pieces):
    """Where each of some strings starts in their UTF-8, and where the last ends."""
    return [0, *accumulate(len(piece.encode()) for piece in pieces)]


# Arrays


def test_offsets_and_ranges():
    for chance in trials():
        sizes = some(chance, range(4))
        starts = [chance.randrange(50) for _ in sizes]
        expected = []
        for start, size in zip(starts, sizes, strict=True):
            expected += range(start, start + size)
        assert arrays.offsets(ints(sizes)).tolist() == [0, *accumulate(sizes)]
        assert arrays.ranges(ints(starts), ints(sizes)).tolist() == expected


def test_interleave_changes_and_mask():
    for chance in trials():
        values = some(chance, range(4), most=6)
        array = ints(values)
        changed = [i == 0 or value != values[i - 1] for i, value in enumerate(values)]
        assert arrays.interleave(array[0::2], array[1::2]).tolist() == values
        assert arrays.changes(array).tolist() == changed
        assert arrays.is_increasing(array) == (values == sorted(set(values)))
        assert arrays.mask(5, array).tolist() == [i in values for i in range(5)]


def test_distinct_factorize_and_among():
    for chance in trials():
        values = some(chance, range(-5, 15))
        others = sorted(some(chance, range(10), most=5))
        codes, table = arrays.factorize(ints(values))
        assert arrays.distinct(ints(values)).tolist() == sorted(set(values))
        assert table.tolist() == sorted(set(values))
        assert table[codes].tolist() == values
        assert arrays.among(ints(values), ints(others)).tolist() == [v in others for v in values]


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_piece_of_and_covered(dtype):
    positions = range(-1, 22)
    for chance in trials():
        ranges = sorted(some_ranges(chance, range(20)))
        starts, ends = columns(ranges)
        starts = starts.astype(dtype)
        pieces = [bisect_right(starts.tolist(), at) - 1 for at in positions]
        depths = [sum(start <= at < end for start, end in ranges) for at in positions]
        assert arrays.piece_of(starts, ints(positions)).tolist() == pieces
        assert arrays.covered(starts, ends, ints(positions)).tolist() == depths


# UTF-8


def test_blocks_and_where():
    for chance in trials():
        data = some_text(chance).encode()
        blocks = list(utf8.blocks(data))
        assert b"".join(block.tobytes() for _, block in blocks) == data
        assert all(data.startswith(block.tobytes(), start) for start, block in blocks)
        expected = [at for at, byte in enumerate(data) if 0x80 <= byte < 0xC0]
        assert utf8.where(data, utf8.is_continuation).tolist() == expected


@pytest.mark.parametrize("needle", ["a", "aa", "ab", "é", "aéb", "aaaaaaaa"])
def test_find_and_starts_with(needle):
    needle = needle.encode()
    for chance in trials():
        data = some_text(chance, "aaaabé").encode()
        positions = range(len(data) + 1)
        stands = [data.startswith(needle, at) for at in positions]
        assert utf8.starts_with(data, ints(positions), needle).tolist() == stands
        assert utf8.find(data, needle).tolist() == [at for at in positions if stands[at]]


def test_words_and_bytes_at_positions():
    for chance in trials():
        data = chance.randbytes(chance.randrange(20))
        positions = range(len(data) + 10)
        words = [int.from_bytes(data[at : at + 8], "little") for at in positions]
        assert utf8.words(data, ints(positions)).tolist() == words
        expected = [data[0], *data, data[-1]] if data else [0, 0]
        assert utf8.byte_at(data, np.arange(-1, len(data) + 1)).tolist() == expected


@pytest.mark.parametrize("most", [8, 24])
def test_skip(most):
    run = re.compile(b"[ab]{0,%d}" % most)
    for chance in trials():
        data = some_text(chance, ["a", "b", "ababababa", " ", "é"]).encode()
        positions = range(len(data) + 1)
        reached = utf8.skip(data, ints(positions), utf8.one_of(b"ab"), most)
        assert reached.tolist() == [run.match(data, at).end() for at in positions]


def test_slices_and_strings():
    for chance in trials():
        data = some_text(chance).encode()
        ranges = some_ranges(chance, range(len(data) + 1))
        slices = [data[start:end] for start, end in ranges]
        strings = [piece.decode(errors="ignore") for piece in slices]
        assert utf8.slices(data, *columns(ranges)) == slices
        assert utf8.strings(data, *columns(ranges)) == strings


def test_intern_tells_texts_apart_by_any_byte_and_by_size():
    for chance in trials():
        size = chance.randrange(40)
        similar = ["a" * size, "a" * (size + 1), "a" * size + "\0", ""]
        similar += ["a" * at + "b" + "a" * (size - at - 1) for at in range(size)]
        texts = some(chance, similar, most=60)
        bounds = ints(byte_offsets(texts))
        codes, table = utf8.intern("".join(texts).encode(), bounds[:-1], bounds[1:])
        assert [table[code] for code in codes] == texts
        assert sorted(table) == sorted(set(texts))


def test_the_edges_of_characters():
    for chance in trials():
        text = some_text(chance)
        data = text.encode()
        bounds = ints(byte_offsets(text))
        assert utf8.character_end(data, bounds[:-1]).tolist() == bounds[1:].tolist()
        assert utf8.character_start(data, bounds[1:]).tolist() == bounds[:-1].tolist()
        assert utf8.character_end(data, bounds[-1:]).tolist() == [len(data)]
        assert utf8.character_start(data, bounds[:1]).tolist() == [0]


@pytest.mark.parametrize("test", [str.isspace, str.isalpha])
def test_characters_pass(test):
    for chance in trials():
        text = some_text(chance)
        passes = utf8.characters_pass(text.encode(), ints(byte_offsets(text)), test)
        assert passes.tolist() == [*map(test, text), False]


def test_code_points():
    for chance in trials():
        text = some_text(chance, chance.choice([CHARACTERS, "ascii"]))
        code_points = utf8.CodePoints(text.encode())
        in_bytes = byte_offsets(text)
        in_code_points = list(range(len(text) + 1))
        assert code_points.from_bytes(ints(in_bytes)).tolist() == in_code_points
        assert code_points.to_bytes(ints(in_code_points)).tolist() == in_bytes


# Splices. The data is of distinct bytes below 128 and edits insert others, so each can be traced.

INSERTIONS = [b"", b"", b"\xf0", b"\xf1\xf2\xf3"]


def some_edits(chance):
    """Data, and sorted, disjoint edits of it."""
    data = bytes(range(chance.randrange(40)))
    edges = sorted(chance.choices(range(len(data) + 1), k=2 * chance.randrange(9)))
    ranges = zip(edges[0::2], edges[1::2], strict=True)
    return data, [(start, end, chance.choice(INSERTIONS)) for start, end in ranges]


def edited(data, edits):
    for start, end, text in reversed(edits):
        data = data[:start] + text + data[end:]
    return data


def test_a_splice_makes_its_edits():
    for chance in trials():
        data, edits = some_edits(chance)
        # Backwards, but for the edits of one range, whose order counts.
        listed = sorted(edits, key=lambda edit: edit[:2], reverse=True)
        assert Splice.of(listed).apply(data) == edited(data, edits)


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_a_coded_splice_makes_its_edits(dtype):
    for chance in trials():
        data, edits = some_edits(chance)
        starts, ends = columns([edit[:2] for edit in edits])
        codes = ints(INSERTIONS.index(text) for _, _, text in edits)
        splice = Splice.coded(starts.astype(dtype), ends.astype(dtype), codes, INSERTIONS)
        new_starts = [len(edited(data[:start], edits[:i])) for i, start in enumerate(starts)]
        assert splice.apply(data) == edited(data, edits)
        assert splice.new_starts().tolist() == new_starts


def test_offsets_go_forward_through_a_splice():
    for chance in trials():
        data, edits = some_edits(chance)
        expected = []
        for at in range(len(data) + 1):
            stop = next((start for start, end, _ in edits if start < at < end), at)
            passed = [(start, end, text) for start, end, text in edits if end <= at]
            expected.append(len(edited(data[:stop], passed)))
        assert Splice.of(edits).forward(np.arange(len(data) + 1)).tolist() == expected


def test_the_edges_of_a_kept_byte_go_back_to_it():
    for chance in trials():
        data, edits = some_edits(chance)
        splice = Splice.of(edits)
        result = utf8.view(edited(data, edits))
        kept = np.flatnonzero(result < 128)
        assert splice.backward(kept, late=True).tolist() == result[kept].tolist()
        assert splice.backward(kept + 1, late=False).tolist() == (result[kept] + 1).tolist()


# Ink


def plain_ink(text):
    return "".join(unicodedata.normalize("NFC", text).split()).encode()


def ink_of(*documents):
    return Ink("".join(documents).encode(), ints(byte_offsets(documents)))


def test_ink_and_offsets_in_it():
    for chance in trials():
        clusters = some(chance, CLUSTERS, most=80)
        ink = ink_of("".join(clusters))
        expected = [0, *accumulate(len(plain_ink(cluster)) for cluster in clusters)]
        assert ink.data == plain_ink("".join(clusters))
        assert ink.offsets(ints(byte_offsets(clusters))).tolist() == expected


@pytest.mark.parametrize("size", [0, 1, 56, 57, 63, 64, 65, 128])
def test_the_end_of_a_text_has_an_offset_in_its_ink(size):
    assert ink_of("x" * size).offsets(ints([size])).tolist() == [size]


def test_a_range_of_ink_goes_back_to_its_text_without_outer_whitespace():
    for chance in trials():
        clusters = some(chance, CLUSTERS)
        data = "".join(clusters).encode()
        ink = ink_of("".join(clusters))
        starts, ends = columns(some_ranges(chance, byte_offsets(clusters)))
        tight = ink.text_range(ink.offsets(starts), ink.offsets(ends))
        expected = [mention.strip() for mention in utf8.strings(data, starts, ends)]
        assert utf8.strings(data, *tight) == expected


def test_an_accent_joins_neither_the_previous_document_nor_a_space():
    assert ink_of("e\u0301").data == "é".encode()
    assert ink_of("e", "\u0301").data == "e\u0301".encode()
    assert ink_of("e \u0301").data == "e\u0301".encode()


# Brackets


def test_a_symbol_index_doubts_all_but_side_by_side_pairs():
    pairs = Pairs([*BRACKETS, "«»"])
    plainly_balanced = re.compile(r"(x+(\(x*\)x*|\[x*\]x*|«x*»x*)*)?")
    for chance in trials():
        text = some_text(chance, [*"xxxx()[]«»", "()", "[x]", "«»"])
        ranges = some_ranges(chance, range(len(text) + 1), most=40)
        in_bytes = ints(byte_offsets(text))
        starts, ends = columns(ranges)
        doubtful = SymbolIndex(text.encode(), pairs).doubtful(in_bytes[starts], in_bytes[ends])
        for (start, end), is_doubtful in zip(ranges, doubtful, strict=True):
            mention = text[start:end]
            assert is_doubtful == (not plainly_balanced.fullmatch(mention))
            assert is_doubtful or pairs.balance(mention) == ([], [], False)


@pytest.mark.parametrize(
    ("text", "openers", "closers", "wrapped"),
    [
        ("(a [b])", [], [], True),
        ("(a) (b)", [], [], False),
        ("a) (b", [3], [1], False),
        ("(a]", [0], [2], False),
        ("'l'eau'", [], [], True),
        ("a' b", [], [1], False),
        ("a 'b", [2], [], False),
        ("a ' b ' c", [], [], False),
        ("a '", [], [2], False),
        ("('a').", [], [], False),
    ],
)
def test_balance(text, openers, closers, wrapped):
    assert Pairs([*BRACKETS, "''"]).balance(text) == (openers, closers, wrapped)


# Spans


class Row(NamedTuple):
    """A span in plain Python. A dropped one has an empty label."""

    start: int
    end: int
    label: str
    details: Details


def some_spans(chance, places=range(8)):
    """Spans of one document in any order, some dropped, each with details of its own."""
    starts, ends = columns(some_ranges(chance, places))
    count = len(starts)
    return Spans(
        start=starts,
        end=ends,
        label=ints(chance.choices([DROPPED, *range(len(LABELS))], k=count)),
        document=np.zeros(count, np.int64),
        labels=LABELS,
        detail=ints(chance.sample(range(count), count)),
        details=[Details(id=f"T{number}") for number in range(count)],
    )


def rows_of(spans):
    return list(map(Row, spans.start, spans.end, spans.names(), spans.each_details()))


def test_indexing_spans():
    for chance in trials():
        spans = some_spans(chance)
        rows = rows_of(spans)
        picked = chance.choices(range(len(rows)), k=len(rows))
        alive = [row for row in rows if row.label]
        assert [row.details.id for row in rows] == [f"T{number}" for number in spans.detail]
        assert rows_of(spans[ints(picked)]) == [rows[index] for index in picked]
        assert rows_of(spans[1:4]) == rows[1:4]
        assert rows_of(spans[spans.label != DROPPED]) == alive
        assert rows_of(spans[spans.alive]) == alive
        bare = replace(spans, detail=None, details=())
        assert bare[ints(picked)].each_details() == [NO_DETAILS] * len(picked)


def test_the_labels_of_spans():
    for chance in trials():
        spans = some_spans(chance)
        names = spans.names()
        codes, table = encode_labels(names)
        assert [table[code] for code in codes] == names
        assert table == tuple(dict.fromkeys(names))
        assert spans.labels_used() == Counter(filter(None, names))
        passes = spans.label_passes(lambda label: label != "Org")
        assert passes.tolist() == [name in ("pers", "loc") for name in names]


def test_renaming_and_dropping_spans():
    for chance in trials():
        spans = some_spans(chance)
        rows = rows_of(spans)
        new_name = {label: chance.choice(["x", "y", "loc", None]) for label in LABELS}
        renamed = spans.renamed(new_name.get, first=["y", "z"])
        expected = [row._replace(label=new_name.get(row.label) or "") for row in rows]
        assert rows_of(renamed) == expected
        assert renamed.labels[:2] == ("y", "z")
        assert len(set(renamed.labels)) == len(renamed.labels)
        assert rows_of(spans.dropped()) == [row._replace(label="") for row in rows]


@pytest.mark.parametrize("column", ["start", "end", "label"])
def test_which_spans_differ(column):
    for chance in trials():
        spans = some_spans(chance)
        is_changed = [chance.random() < 0.5 for _ in range(len(spans))]
        changed = replace(spans, **{column: getattr(spans, column) + ints(is_changed)})
        assert changed.differs_from(spans).tolist() == is_changed


def test_ordering_spans():
    for chance in trials():
        spans = some_spans(chance, places=range(chance.choice([3, 50])))
        rows = sorted(rows_of(spans), key=lambda row: (row.start, -row.end, row.label.casefold()))
        assert rows_of(spans[spans.reading_order()]) == rows
        assert rows_of(spans.in_order()) == [row for row in rows if row.label]


def test_an_empty_span_at_a_documents_end_precedes_the_next_document():
    spans = Spans(ints([3, 3]), ints([5, 3]), ints([0, 0]), document=ints([1, 0]), labels=LABELS)
    assert spans.in_order().document.tolist() == [0, 1]


def test_stripping_spans():
    for chance in trials():
        text = some_text(chance)
        data = text.encode()
        spans = some_spans(chance, byte_offsets(text))
        rows = rows_of(spans)
        expected = []
        for row in rows:
            mention = data[row.start : row.end].decode()
            start = row.end - len(mention.lstrip().encode())
            end = start + len(mention.strip().encode())
            expected.append(row._replace(start=start, end=end))
        assert rows_of(spans.stripped(data)) == expected
        assert rows_of(spans) == rows


def test_dotted_subtypes():
    assert [top_level(label) for label in ("pers.hum.x", "pers", ".x")] == ["pers", "pers", ".x"]
    assert label_among("Pers.hum", ["loc", "PERS"])
    assert not label_among("person", ["pers"])
    assert not label_among("pers", ["pers.hum"])


# Threads


@pytest.mark.parametrize("count", [0, 1, 5, 40])
def test_threads_give_results_in_the_order_of_the_parts(count):
    assert threads.in_threads(str, range(count)) == [str(part) for part in range(count)]


def test_threads_keep_the_order_when_the_first_part_ends_last(monkeypatch):
    monkeypatch.setattr(threads, "cores", lambda: 2)
    parts = range(thresholds.PARTS_THAT_PAY)
    last_is_done = threading.Event()

    def work(part):
        if part == parts[0]:
            assert last_is_done.wait(timeout=10)
        if part == parts[-1]:
            last_is_done.set()
        return part

    assert threads.in_threads(work, parts) == list(parts)


def test_an_error_in_a_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        threads.in_threads(lambda part: 1 / part, range(-20, 20))


# Corpora and their fingerprints


def some_documents(chance):
    documents = []
    for number in range(chance.randint(1, 5)):
        clusters = some(chance, CLUSTERS)
        places = [0, *accumulate(map(len, clusters))]
        ranges = some_ranges(chance, places, most=4)
        spans = [(start, end, chance.choice(LABELS)) for start, end in ranges]
        documents.append(Document(f"d{number}", "".join(clusters), spans))
    return documents


def plain_hash(document):
    def ink_before(offset):
        return len(plain_ink(document.text[:offset]))

    spans = [
        (ink_before(start), ink_before(end), label.casefold())
        for start, end, label in document.spans
    ]
    content = plain_ink(document.text) + b"\0"
    for start, end, label in sorted(spans, key=lambda span: (span[0], -span[1], span[2])):
        content += struct.pack("<III", start, end, zlib.crc32(label.encode()))
    return int.from_bytes(hashlib.sha256(content).digest())


def test_documents_come_back_from_a_corpus():
    for chance in trials():
        documents = some_documents(chance)
        for given, back in zip(documents, Corpus.of(documents).documents(), strict=True):
            assert (back.id, back.text) == (given.id, given.text)
            assert sorted(back.spans) == sorted(given.spans)


def test_a_fingerprint_is_the_sum_of_its_documents_hashes():
    for chance in trials():
        documents = some_documents(chance)
        expected = Fingerprint(sum(map(plain_hash, documents)))
        assert str(Fingerprint.of(Corpus.of(documents))) == str(expected)


def test_a_signature_shows_the_first_digits_of_the_fingerprints_sum():
    total = Fingerprint(2**256 - 1)
    total += Fingerprint((0x0ABC << 240) + 1)
    expected = f"annonorm:{VERSION}|costs:half|ref:0abc00000000"
    assert signature(total, {"costs": "half", "rules": ""}) == expected
