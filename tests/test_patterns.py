"""The pattern tagger, a task's `patterns` key, and the built-in pattern for patent numbers."""

import json
import pickle
import re

import pytest

from normalizer.model import limits
from normalizer.model.document import Span
from normalizer.model.errors import AnnonormError
from normalizer.taggers.patterns import Patterns
from normalizer.tasks.task import built_in_tasks, load_task

CITATIONS = """\
See ⟦US 7,123,456⟧, ⟦US7123456B2⟧ and ⟦USP 7,123,457⟧.
See ⟦US 2009/0123456 A1⟧ or ⟦US-A-7 123 456⟧ (⟦U.S. 7,123,456⟧).
See ⟦U.S. Pat. No. 10,123,456⟧ to Ames, and ⟦U.S. Pat. No. Re. 39,123⟧.
See ⟦U.S. Patent Nos. 7,123,456, 7,234,567, and 7,345,678⟧, all of which leak.
See ⟦United States Patents 7,123,456 to Ames et al.; 7,234,567 (Bell) and 812,345⟧ to Cole.
See ⟦U.S. Provisional Patent Application Ser. No. 61/123,456⟧, filed on 3 May 2009.
See ⟦U.S. Patent Application Publication No. 2009/0123456⟧ and ⟦USSN 12/123,456⟧.
See ⟦application Ser. No. 12/123,456⟧, now ⟦Patent No. 7,123,456⟧.
See the European application ⟦EP 2 123 456 A1⟧, ⟦EP-B1-2123456⟧ and ⟦EP 09123456.7⟧.
See ⟦European Patent Application No. 09 123 456.7⟧.
See ⟦WO 09/12345⟧, ⟦WO2009/012345A2⟧, ⟦WO-A-2009/012345⟧ and ⟦PCT/FR2009/050123⟧.
See ⟦International Application No. PCT/GB09/01234⟧.
See ⟦JP-A-10-123456⟧, ⟦JP 2009-123456 A⟧, ⟦JP H10-123456⟧ and ⟦JP-A No. 123456/1998⟧.
See ⟦Japanese Unexamined Patent Publication (Kokai) Nos. Hei 10-123456 and 11-23456⟧.
See ⟦Japanese Laid-Open Patent Application No. 2009-123456⟧.
See ⟦GB 2,412,345⟧, ⟦CN 101234567 A⟧, ⟦KR 10-2009-0012345⟧ and ⟦CA 2,512,345⟧.
See ⟦Chinese Patent Application No. 200910123456.X⟧.
Voir le brevet ⟦FR-A-2.912.345⟧ et le ⟦brevet français n° 2 912 346⟧.
Voir les ⟦demandes de brevet européen nos 2 123 456 et 2 123 457⟧.
Voir le brevet ⟦US n° 7 123 456⟧.
Aus der ⟦DE 10 2009 012 345 A1⟧, der ⟦DE-OS 39 12 345⟧ und der ⟦US-PS 7 123 456⟧ bekannt.
Aus der ⟦deutschen Offenlegungsschrift Nr. 39 12 345⟧ und der ⟦AT 512 345 B⟧ bekannt.
In ⟦US 7,123,456⟧, 10,000 pumps leak.
In ⟦US 7,123,456⟧, 100, 200 and 300 are valves.
In ⟦EP 2123456⟧ 20 pumps leak, as in ⟦EP 2123457⟧, 12.03.2009.
It went to Elmtown, CA 91234 and to Oakville, DE 19123-4567.
It cost US$ 123,456 in the UK 1990-1995.
IT LEAKED IN 123456 CASES, AS SEQ ID NO 123456 DID.
The application 12 has 123456 users, and patent 3 has none.
""".splitlines()


@pytest.fixture(scope="module")
def patents():
    return Patterns(load_task("patent").patterns)


def tagger(**patterns):
    return Patterns([{"label": label, "pattern": pattern} for label, pattern in patterns.items()])


def task_of(folder, text):
    path = folder / "mine.toml"
    path.write_text(f"version = 1\n{text}", encoding="utf-8")
    return load_task(path)


@pytest.mark.parametrize("marked", CITATIONS)
def test_patent_numbers(patents, marked):
    text = re.sub("[⟦⟧]", "", marked)
    assert [text[start:end] for start, end, _ in patents(text)] == re.findall("⟦(.*?)⟧", marked)


def test_a_number_takes_nothing_from_the_next_line(patents):
    assert patents("EP 2 123 456\nA pump\nEP 2 123 457\n12 valves") == [
        Span(0, 12, "patcit"),
        Span(20, 32, "patcit"),
    ]


@pytest.mark.parametrize(
    "part", ["7,123,456, ", "1 ", "1-", "Patent ", "US ", " ", "7,123,456 of A "]
)
def test_the_patent_pattern_gets_through_repetitive_text(patents, part):
    assert len(patents("U.S. Patent " + part * 2_000)) <= 1


def test_every_patent_task_has_the_pattern():
    tasks = {task.name for task in built_in_tasks() if task.patterns}
    assert tasks == {"patent", "patent-epo", "patent-grobid", "patent-uspto"}


def test_no_patterns_find_nothing():
    assert Patterns(())("US 7,123,456") == []


def test_the_longest_match_wins_and_then_the_earliest_table():
    found = tagger(short="a b|e", long="b c d", late="e")("😀 e a b c d")
    assert found == [Span(2, 3, "short"), Span(6, 11, "long")]


def test_a_span_group_marks_each_member_of_a_list():
    found = tagger(rfc=r"RFCs(?: (?<span>\d+))*")("RFCs 1 22, RFCs")
    assert found == [Span(5, 6, "rfc"), Span(7, 9, "rfc")]


def test_white_space_and_empty_matches_are_not_marked():
    assert tagger(x=r"\s*x*\s*")("a x b c") == [Span(2, 3, "x")]


def test_it_survives_pickle_and_json(patents):
    copies = pickle.loads(pickle.dumps(patents)), Patterns(json.loads(json.dumps(patents.tables)))
    assert [copy("EP 2123456") for copy in copies] == [[Span(0, 10, "patcit")]] * 2


@pytest.mark.parametrize("pattern", ["(", "a{2,1}", r"\p{Nothing}", r"\L<absent>"])
def test_a_bad_pattern_is_named(pattern):
    with pytest.raises(AnnonormError, match="pattern 2, for 'bad', is no regular expression"):
        tagger(good="a", bad=pattern)


@pytest.mark.parametrize("table", [{}, {"label": "x", "pattern": 1}, "x", None])
def test_a_table_needs_a_label_and_a_pattern(table):
    with pytest.raises(AnnonormError, match="needs a 'label' and a 'pattern'"):
        Patterns([table])


def test_a_runaway_pattern_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "PATTERN_SECONDS", 0.02)
    with pytest.raises(AnnonormError, match="nested repeats"):
        tagger(x="(a|aa)+$")("a" * 80 + "b")


def test_own_patterns_come_before_inherited_ones(tmp_path):
    task = task_of(tmp_path, 'extends = "patent-epo"\npatterns = [{label="nplcit", pattern="x"}]')
    assert [table["label"] for table in task.patterns] == ["nplcit", "patcit"]


def test_patterns_for_other_labels_are_not_inherited(tmp_path):
    assert task_of(tmp_path, 'extends = "patent"\nlabels = ["nplcit"]').patterns == ()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('{label="patcitt", pattern="x"}', "Did you mean 'patcit'"),
        ('{label="patcit"}', "'pattern' is a required property"),
    ],
)
def test_a_bad_table_is_refused_with_its_file(tmp_path, table, message):
    with pytest.raises(AnnonormError, match=rf"mine\.toml: key 'patterns.*{message}"):
        task_of(tmp_path, f'extends = "patent"\npatterns = [{table}]')
