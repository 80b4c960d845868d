import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from normalizer.model.arrays import ints
from normalizer.rules.ruleset import built_in_rules
from normalizer.tasks.datafiles import RULE_SETS, TASKS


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
