import pytest
from conftest import SAMPLES

import normalizer

PATHS = [SAMPLES / "patent" / name for name in ("reference", "tagger", "patterns")]


def ser_after(rules, apply="both"):
    """The long way: normalize each side, then score."""
    sides = [
        normalizer.normalize(
            normalizer.load(path), rules=rules if apply in ("both", side) else "none"
        ).documents
        for path, side in zip(PATHS, ("reference", "hypothesis"), strict=False)
    ]
    return normalizer.score(*sides).systems[0].ser


@pytest.mark.parametrize("apply", ["both", "reference", "hypothesis"])
def test_each_figure_is_what_normalizing_and_scoring_give(apply):
    system = normalizer.impact(*PATHS, apply=apply, details=True).systems[0]
    assert system.before.ser == ser_after("none")
    assert system.after.ser == ser_after("patent", apply)
    for rule in system.rules:
        alone = ser_after(normalizer.load_rules(enable=[rule.rule]), apply)
        without = ser_after(normalizer.load_rules("patent", disable=[rule.rule]), apply)
        assert rule.ser_change_alone == pytest.approx(alone - system.before.ser)
        assert rule.ser_change_without == pytest.approx(without - system.after.ser)
    steps = sum(rule.ser_change_in_order for rule in system.rules)
    assert steps == pytest.approx(system.after.ser - system.before.ser)
    assert system.fixed - system.broken == system.after.counts.C - system.before.counts.C


def test_what_a_rule_fixes_and_breaks(annonorm, write):
    reference = write("r.txt", "<a>x1.</a> A <a>x2</a>. A <a>x3.</a> A <a>y z</a> <a>w</a>")
    run = write("h.txt", "<a>x1.</a> A <a>x2.</a> A <a>x3.</a> A <c>y</c> z w")
    result = annonorm.json("impact", reference, run, "--apply", "hypothesis")
    system = result["systems"][0]
    rule = next(rule for rule in system["rules"] if rule["rule"] == "final-period")
    assert (
        rule["reference_changed"],
        rule["hypothesis_changed"],
        rule["fixed"],
        rule["broken"],
    ) == (0, 3, 1, 2)
    assert [example["outcome"] for example in rule["examples"]] == ["broken", "broken", "fixed"]
    assert system["floor"] == 1.5 / 5
    assert annonorm.json("impact", reference, run)["reference_changed"] == 2
    command = "impact", reference, run, "--apply", "hypothesis"
    assert annonorm(*command).out.startswith("The rules raise the SER by 10.00 points.\n")
    assert "broke a correct pair" not in annonorm(*command).out
    assert "broke a correct pair" in annonorm(*command, "--examples").out


def test_a_change_of_ranking_is_said(annonorm):
    paths = (SAMPLES / "patent-epo" / f"{name}.xml" for name in ("reference", "tagger", "patterns"))
    assert "The ranking changed." in annonorm("impact", *paths).out
    assert "The ranking did not change." in annonorm("impact", *PATHS).out


def test_the_signature_follows_what_the_rules_do(annonorm):
    options = [(), ("--disable", "quotes"), ("--apply", "reference")]
    assert len({annonorm.json("impact", *PATHS, *own)["signature"] for own in options}) == 3


def rule_file(write, *rules):
    tables = (
        f"[[rule]]\nid='r{number}'\nwhy='x'\nedge='end'\n{keys}\n"
        for number, keys in enumerate(rules)
    )
    return write("rules.toml", "version = 1\n" + "".join(tables))


def test_a_rule_that_does_not_settle_alone_has_no_figure_of_its_own(write):
    # The first rule takes the span out of the reach of two that would fight over it.
    rules = rule_file(
        write,
        "action='relabel'\nto='b'\nlabels=['a']",
        "action='extend'\npattern='!'\nlabels=['a']",
        "action='trim'\npattern='!'\nlabels=['a']",
    )
    document = normalizer.Document("d", "x!", [(0, 1, "a")])
    (system,) = normalizer.impact(document, document, rules=rules).systems
    assert [rule.ser_change_without for rule in system.rules] == [None, 0, 0]


def test_a_fix_counts_for_the_rule_that_changed_the_new_partner(write):
    rules = rule_file(write, "action='trim'\npattern=','")
    reference = normalizer.Document("d", "x y z,", [(0, 5, "a")])
    run = normalizer.Document("d", "x y z,", [(0, 5, "b"), (0, 6, "a")])
    (system,) = normalizer.impact(reference, run, rules=rules, apply="hypothesis").systems
    assert (system.fixed, system.rules[0].fixed) == (1, 1)


def test_the_steps_in_order_add_up_where_a_rule_drops_reference_spans(write):
    rules = rule_file(write, "action='drop'\nlabels=['b']", "action='trim'\npattern=','")
    reference = normalizer.Document("d", "x, y", [(0, 1, "a"), (3, 4, "b")])
    run = normalizer.Document("d", "x, y", [(0, 2, "a"), (3, 4, "b")])
    (system,) = normalizer.impact(reference, run, rules=rules, details=True).systems
    assert [rule.ser_change_in_order for rule in system.rules] == [0.25, -0.5]


def test_the_page_is_short_unless_more_is_asked(annonorm):
    paths = [SAMPLES / "patent" / name for name in ("reference", "tagger", "patterns")]
    brief = annonorm("impact", *paths).out
    assert len(brief.splitlines()) <= 20
    rows = [line.split() for line in brief.splitlines()]
    assert ["brackets", "8", "3", "12", "0", "-8.57", "+8.57"] in rows
    whole = annonorm("impact", *paths, "--per-system").out
    assert "patterns: spans changed" in whole and "tagger before" in whole
