import tomllib
from dataclasses import dataclass, fields, replace
from itertools import product

import numpy as np
import pytest
import regex
from conftest import xml
from hypothesis import example, given, settings
from hypothesis import strategies as st

import normalizer
from normalizer import Document, Span
from normalizer.model.arrays import ints
from normalizer.model.corpus import Corpus
from normalizer.model.details import Details
from normalizer.rules.actions import ACTIONS
from normalizer.rules.actions.base import Action, Verdicts
from normalizer.rules.conditions import Conditions
from normalizer.rules.engine import Engine
from normalizer.rules.patterns import Pattern
from normalizer.rules.rule import Rule
from normalizer.rules.ruleset import RuleSet, built_in_rules
from normalizer.tasks.datafiles import RULE_SETS, TASKS, validator


def rule(id="mine", **keys):
    return f"[[rule]]\nid = '{id}'\nwhy = 'Because.'\n" + "".join(
        f"{k} = {v}\n" for k, v in keys.items()
    )


@pytest.fixture
def rules(write):
    return lambda *parts: ("--rules", write("mine.toml", "version = 1\n" + "\n".join(parts)))


@pytest.mark.parametrize("catalogue", [RULE_SETS, TASKS])
def test_the_built_in_files_follow_their_schemas(catalogue):
    assert catalogue.names()
    for name in catalogue.names():
        catalogue.check(tomllib.loads(catalogue.find(name).read_text("utf-8")), name)


def test_every_built_in_rule_has_examples_that_pass(annonorm):
    results = annonorm.json("rules", "--test")["examples"]
    assert all(result["passed"] for result in results)
    assert {result["rule"] for result in results} == {
        rule["id"] for rule in annonorm.json("rules")["rules"]
    }


def test_listing_and_explaining(annonorm):
    assert "gene-head-noun" in annonorm("rules", "gene").out
    assert "cotA gene" in annonorm("rules", "gene-head-noun").out
    assert {task["name"] for task in annonorm.json("tasks")["tasks"]} >= {
        "gene",
        "ester2",
        "patent-epo",
    }


def test_a_failing_example_is_shown(annonorm, rules):
    examples = "[{ before = '<a>x!</a>', after = '<a>x!</a>?' }]"
    _, path = rules(rule(action="'trim'", edge="'end'", pattern="'!'", examples=examples))
    outcome = annonorm("rules", path, "--test")
    assert outcome.status == 1 and "<a>x</a>!" in outcome.out


@pytest.mark.parametrize(
    ("keys", "after"),
    [
        (
            {"action": "'extend'", "edge": "'start'", "pattern": r"'St\s'"},
            "<a>St Gall</a> <c>Gall</c> AG",
        ),
        (
            {"action": "'relabel'", "to": "'org'", "followed_by": "' AG'"},
            "St <a>Gall</a> <org>Gall</org> AG",
        ),
        ({"action": "'drop'", "preceded_by": "'St '"}, "St Gall <c>Gall</c> AG"),
        ({"action": "'drop'", "labels": "['C']"}, "St <a>Gall</a> Gall AG"),
        ({"action": "'drop'", "exceptions": "['gall']"}, "St <a>Gall</a> <c>Gall</c> AG"),
        ({"action": "'report'", "pattern": "'all'"}, "St <a>Gall</a> <c>Gall</c> AG"),
    ],
)
def test_actions_and_conditions(normalized, rules, keys, after):
    assert normalized("a.txt", "St <a>Gall</a> <c>Gall</c> AG", *rules(rule(**keys))) == after


def test_another_convention_for_one_label(normalized, rules):
    options = rules(
        "extends = ['punctuation']\nlists.abbreviations = ['Laus']",
        "adjust.abbreviation-period.except_labels = ['pers']",
        rule(labels="['pers']", action="'trim'", edge="'end'", pattern=r"'\.'"),
    )
    before = "<pers>J.R.</pers> <org>U.N</org>. <loc>Laus.</loc> It"
    assert (
        normalized("a.txt", before, *options)
        == "<pers>J.R</pers>. <org>U.N.</org> <loc>Laus.</loc> It"
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"action": "'trim'", "edge": "'end'", "patern": "'x'"},
            "unknown key 'patern'. Did you mean 'pattern'?",
        ),
        ({"action": "'trim'", "edge": "'left'", "pattern": "'x'"}, "key 'edge'"),
        (
            {"action": "'trim'", "edge": "'end'", "pattern": "'(x'"},
            "key 'pattern': this is no regular",
        ),
        ({"action": "'drop'", "unless": r"'\L<nothing>'"}, "key 'unless': there is no list"),
        ({"action": "'drop'", "to": "'x'"}, "key 'to': this key has no meaning"),
    ],
)
def test_a_faulty_file_names_the_rule_and_the_key(annonorm, rules, keys, message):
    outcome = annonorm("rules", rules(rule(**keys))[1])
    assert outcome.status == 2 and "rule 'mine'" in outcome.err and message in outcome.err


def test_rules_that_fight_are_named(annonorm, write, rules):
    both = (rule(id, action=f"'{id}'", edge="'end'", pattern="'!'") for id in ("trim", "extend"))
    path = write("a.txt", "<a>x!</a>")
    outcome = annonorm("normalize", path, "--in-place", *rules(*both))
    assert outcome.status == 2 and "'trim' and 'extend' undo each other" in outcome.err
    assert path.read_text() == "<a>x!</a>"


def test_a_runaway_pattern_is_stopped(annonorm, write, rules, monkeypatch):
    monkeypatch.setattr("normalizer.model.limits.PATTERN_SECONDS", 0.05)
    options = rules(rule(action="'drop'", pattern="'(a|aa)+\\\\1b'".replace("\\\\", "\\")))
    outcome = annonorm("normalize", write("a.txt", f"<x>{'a' * 200}!b</x>"), "--check", *options)
    assert outcome.status == 2 and "Rule 'mine'" in outcome.err


def test_a_set_cannot_extend_itself(annonorm, rules):
    assert "extends itself" in annonorm("rules", rules("extends = ['mine.toml']")[1]).err


PATTERNS = [pattern for rule in built_in_rules().rules for pattern in rule.patterns.values()]
SHORT_TEXTS = ["".join(own) for size in (2, 3, 4) for own in product("ab' ", repeat=size)]
pieces = st.sampled_from(
    [*" \n.,;'’(aAé1-s", "e\u0301", "the", "la", "gene", "al", "Inc", "Dr", "mRNA"]
)


@given(st.lists(st.lists(pieces, max_size=5).map("".join), min_size=20, max_size=20))
def test_screening_never_hides_a_match(texts):
    data = "".join(texts).encode()
    ends = ints(len("".join(texts[: i + 1]).encode()) for i in range(len(texts)))
    starts = ends - ints(len(text.encode()) for text in texts)
    for pattern in PATTERNS:
        assert not (pattern.found(texts) & ~pattern.screen(data, starts, ends)).any(), (
            pattern.source
        )


fragments = st.sampled_from(
    [*"ab' ^$.?*|", "(?!", "(?<!", "(?=", "(?<=", "(?>", "(?:", ")", ")", "+", r"\Z", "[^a]", r"\s"]
)


@settings(max_examples=1500)
@given(st.lists(fragments, max_size=6).map("".join), st.sampled_from(["start", "end", None]))
@example("(?<!^)'a", "end")
@example("a'(?!$)", "start")
@example("ab(?!(?!a))", "start")
def test_screening_hides_no_match_of_a_users_pattern(written, edge):
    pattern = Pattern(written, {}, edge)
    try:
        matches = pattern.found(SHORT_TEXTS)
    except regex.error:
        return
    ends = np.cumsum([len(text) for text in SHORT_TEXTS])
    starts = np.append(0, ends[:-1])
    assert not (matches & ~pattern.screen("".join(SHORT_TEXTS).encode(), starts, ends)).any()


def trim(id="mine", edge="end", pattern="!", **keys):
    return rule(id, action="'trim'", edge=f"'{edge}'", pattern=f"'{pattern}'", **keys)


def extend(id="mine", edge="end", pattern="!", **keys):
    return rule(id, action="'extend'", edge=f"'{edge}'", pattern=f"'{pattern}'", **keys)


@pytest.mark.parametrize(
    ("name", "content", "only_rule", "reasons"),
    [
        pytest.param(
            "a.xml",
            xml("<i>St </i><gene>Gall</gene>"),
            extend(edge="start", pattern="St "),
            ["cross other markup"],
            id="a start passes markup on its left",
        ),
        pytest.param(
            "a.conll",
            "St O\n\nGall B-LOC\nis O\n",
            extend(edge="start", pattern=r"St\s+"),
            ["cross other markup"],
            id="a start enters the sentence before",
        ),
        pytest.param(
            "a.txt",
            '<a>a "x</a>"<c>y" b</c>',
            rule(action="'balance'", pairs="""['""']"""),
            ["run into another entity"] * 2,
            id="two spans want one character",
        ),
        pytest.param(
            "a.txt",
            "<org><loc>Oslo</loc></org>",
            rule(action="'relabel'", to="'ORG'", labels="['loc']"),
            ["duplicate another entity"],
            id="a duplicate in another letter case",
        ),
    ],
)
def test_a_blocked_change_says_why(annonorm, write, rules, name, content, only_rule, reasons):
    path = write(name, content)
    task = ["--task", "gene"] if name.endswith(".xml") else []
    result = annonorm.json("normalize", path, "--in-place", *task, *rules(only_rule))
    messages = [finding["message"] for finding in result["findings"]]
    assert messages == [f"mine left this span: it would {reason}." for reason in reasons]
    assert path.read_text() == content


@pytest.mark.parametrize(
    ("before", "parts", "after"),
    [
        pytest.param(
            "<a>x</a> <c>y z</c>",
            [extend("take", pattern=" y", labels="['a']"), trim("yield", "start", "y ")],
            "<a>x y</a> <c>z</c>",
            id="a change is tried again when the neighbour has moved",
        ),
        pytest.param(
            "<a>x</a> <c>y</c>",
            [rule("drop", action="'drop'", labels="['c']"), extend(pattern=" y")],
            "<a>x y</a>",
            id="a dropped span is in no one's way",
        ),
        pytest.param(
            "<a>Ruag</a> S.A. de C.V.",
            ["lists.forms = ['S.A.', 'S.A. de C.V.']", extend(pattern=r" \L<forms>")],
            "<a>Ruag S.A. de C.V.</a>",
            id="the longest item of a list wins",
        ),
        pytest.param(
            "<a>Flore cafe\u0301</a> <a>e\u0301te\u0301 Nord</a>",
            [trim("last", "end", " café"), trim("first", "start", "été ")],
            "<a>Flore</a> cafe\u0301 e\u0301te\u0301 <a>Nord</a>",
            id="a match is measured in the text's own accents",
        ),
        pytest.param(
            "<a><c>Oslo!</c></a>",
            [rule(action="'relabel'", to="'loc'", labels="['c']"), trim("trim")],
            "<a><loc>Oslo</loc></a>!",
            id="spans with one range keep their own labels",
        ),
    ],
)
def test_the_engines_choices(normalized, rules, before, parts, after):
    assert normalized("a.txt", before, *rules(*parts)) == after


def test_reports_give_the_reason_or_the_actions_own_words(annonorm, write, rules):
    options = rules(rule("look", action="'report'"), rule(action="'balance'", pairs="['()']"))
    result = annonorm.json("normalize", write("a.txt", "<a>x(y</a>"), "--check", *options)
    assert {finding["message"] for finding in result["findings"]} == {
        "look: Because.",
        "mine: a symbol here has no partner in the span or next to it.",
    }


def test_a_new_label_must_be_the_tasks(annonorm, write, rules):
    options = rules(rule(action="'relabel'", to="'drug'"))
    path = write("a.xml", xml("<gene>p53</gene>"))
    outcome = annonorm("normalize", path, "--check", "--task", "gene", *options)
    assert outcome.status == 2 and "Rule 'mine', key 'to': 'drug' is not a label" in outcome.err


def test_details_stay_with_their_spans_in_a_run_and_in_part_of_a_step():
    corpus = Corpus.of([Document("d", "a, b,", [Span(0, 2, "x"), Span(3, 5, "x")])])
    details = [Details(id="T1"), Details(id="T2")]
    corpus = corpus.with_spans(replace(corpus.spans, detail=np.arange(2), details=details))
    separators = normalizer.load_rules("separators").rules
    run = Engine(corpus, separators).run(separators)
    assert run.spans.each_details() == details

    second = run.steps[0].only(np.array([1]))
    assert (second.rule.id, second.rows.tolist()) == ("trailing-separator", [1])
    assert (corpus.mentions(second.before), corpus.mentions(second.after)) == (["b,"], ["b"])
    assert second.after.each_details() == [Details(id="T2")]


# Signatures that have been published hold these hashes.
@pytest.mark.parametrize(
    ("name", "published"),
    [("learnt-gene.toml", "27683fd7feaf"), ("learnt-sample.toml", "9109f9dc0dcd")],
)
def test_a_released_file_keeps_its_digest(shared, name, published):
    assert normalizer.load_rules(shared / "released" / name).digest == published


TRIM = {"action": "trim", "edge": "end", "pattern": r"\L<marks>", "unless": r"\L<names>"}
BALANCE = {"action": "balance", "pairs": ["()"]}
RELABEL = {"action": "relabel", "to": "org"}
LISTS = {"marks": ["!", "?"], "names": ["Yahoo!"]}


def digest(*tables, **lists):
    made = [Rule.from_table({"id": "a", "why": "So."} | keys, LISTS | lists) for keys in tables]
    return RuleSet("mine", tuple(made)).digest


def test_each_action_keeps_its_published_digest():
    others = [TRIM | {"action": "extend"}, {"action": "drop"}, {"action": "report"}]
    assert digest(TRIM, BALANCE, RELABEL, *others) == "4d31eab8ce59"


CHANGES_OF_BEHAVIOUR = [
    (TRIM, "action", "extend"),
    (TRIM, "edge", "start"),
    (TRIM, "pattern", "x"),
    (TRIM, "labels", ["x"]),
    (TRIM, "except_labels", ["x"]),
    (TRIM, "when", "x"),
    (TRIM, "unless", "x"),
    (TRIM, "leaves", "x"),
    (TRIM, "keeps_brackets", True),
    (TRIM, "evidence", [{"then": "apply"}]),
    (TRIM, "evidence", [{"then": "leave"}]),
    (TRIM, "evidence", [{"when": "x", "then": "apply"}]),
    (TRIM, "evidence", [{"labels": ["x"], "then": "apply"}]),
    (TRIM, "evidence", [{"corpus": "tiny", "then": "apply"}]),
    (TRIM, "preceded_by", "x"),
    (TRIM, "followed_by", "x"),
    (TRIM, "exceptions", ["x"]),
    (TRIM, "side", "hypothesis"),
    (BALANCE, "pairs", ["[]"]),
    (BALANCE, "gap", "x"),
    (BALANCE, "enumerator", "x"),
    (BALANCE, "unwrap", True),
    (BALANCE, "trim_strays", True),
    (RELABEL, "to", "x"),
    (RELABEL, "edge", "end"),
    (RELABEL, "pattern", "x"),
]
EXPLANATIONS = {
    "id": "other",
    "why": "For another reason.",
    "examples": [{"before": "<a>x!</a>"}],
    "support": {"changed": 3},
}
RULE_SCHEMA = validator("rules").schema["$defs"]["rule"]


def test_every_key_of_behaviour_changes_the_digest_in_its_own_way():
    changed = [table | {key: value} for table, key, value in CHANGES_OF_BEHAVIOUR]
    tables = [TRIM, BALANCE, RELABEL, *changed]
    assert len(set(map(digest, tables))) == len(tables)
    tried = {key for _, key, _ in CHANGES_OF_BEHAVIOUR}
    assert tried | set(EXPLANATIONS) == set(RULE_SCHEMA["properties"])


def test_used_lists_and_the_order_of_rules_change_the_digest():
    assert digest(TRIM, marks=["!"]) != digest(TRIM)
    assert digest(TRIM, names=["Jeopardy!"]) != digest(TRIM)
    assert digest(TRIM, BALANCE) != digest(BALANCE, TRIM)


def test_what_has_no_effect_leaves_the_digest():
    assert digest(TRIM | EXPLANATIONS) == digest(TRIM)
    assert digest(TRIM, marks=["?", "!"], unused=["x"]) == digest(TRIM)
    assert digest(BALANCE | {"unwrap": False, "labels": [], "side": "both"}) == digest(BALANCE)


@pytest.mark.parametrize("name", ACTIONS)
def test_the_schema_allows_an_action_its_own_keys_and_no_others(name):
    assert RULE_SCHEMA["properties"]["action"]["enum"] == list(ACTIONS)
    assert {"$ref": f"#/$defs/{name}"} in RULE_SCHEMA["allOf"]

    values = {key: value for _, key, value in CHANGES_OF_BEHAVIOUR}
    table = {"id": "a", "why": "So.", **values, "action": name}
    errors = validator("rules").iter_errors({"version": 1, "rule": [table]})
    allowed = set(values) - {error.absolute_path[-1] for error in errors}
    action = ACTIONS[name]
    expected = {"action", "side", "evidence"}
    expected |= {field.name for field in fields(action) + fields(Conditions)}
    if not action.moves_boundaries:
        expected -= {"leaves", "keeps_brackets"}
    assert allowed == expected


@dataclass(frozen=True, eq=False)
class Clip(Action):
    """An action that the package does not have: it cuts a span down to `most` bytes."""

    name = "clip"
    moves_boundaries = True

    most: int = 3

    def judge(self, corpus, spans):
        end = np.minimum(spans.end, spans.start + self.most)
        return Verdicts.of(replace(spans, end=end))


def test_a_new_action_needs_only_to_be_registered(monkeypatch, write):
    digest_before = normalizer.load_rules("gene").digest
    monkeypatch.setitem(ACTIONS, Clip.name, Clip)
    table = {"id": "short", "why": "So.", "action": "clip", "labels": ["a"], "most": 2}
    clip = Rule.from_table(table, {})
    path = write("a.txt", "<a>Oslo</a> <c>Rome</c>")
    normalizer.normalize(path, rules=RuleSet("mine", (clip,)), in_place=True)
    assert path.read_text() == "<a>Os</a>lo <c>Rome</c>"
    assert clip.table() == table | {"side": "both"}
    assert digest(table) != digest(table | {"most": 0}) != digest(table | {"most": 3})
    assert normalizer.load_rules("gene").digest == digest_before
