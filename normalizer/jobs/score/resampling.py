"""The tables of intervals and paired tests. Each names its measure."""

from collections.abc import Mapping, Sequence

from normalizer.jobs.score.scoring import PairedTest
from normalizer.measures.headlines import HEADLINES
from normalizer.measures.scores import SystemScore
from normalizer.measures.significance import Difference
from normalizer.views.page import Table, percent, points, probability

# What names a row, and the tests that it has.
Tested = tuple[Sequence[str], Mapping[str, Difference]]


def intervals_table(systems: Sequence[tuple[str, SystemScore]], families: Sequence[str]) -> Table:
    """The headline of each family for each named score, with its bootstrap interval."""
    rows = []
    for family in families:
        for name, score in systems:
            interval = score.intervals.get(family)
            ends = (interval.low, interval.high) if interval else (None, None)
            figures = map(percent, [score.headline(family), *ends])
            rows.append([name, HEADLINES[family].title, *figures])
    return Table("95% bootstrap intervals", ["System", "Measure", "Value", "Low", "High"], rows)


def pair_tables(
    tests: Sequence[PairedTest], families: Sequence[str], moment: str = ""
) -> list[Table]:
    """For each family, the difference in its headline between each pair of systems."""
    tested = [((test.first, test.second), test.by_measure) for test in tests]
    return [
        difference_table(family, moment, ["From", "To"], tested) for family in families if tests
    ]


def difference_table(
    family: str, moment: str, keys: Sequence[str], tested: Sequence[Tested]
) -> Table:
    """The tests of one family. `moment` ends the title, and `keys` head the names of each test."""
    tests = [by_measure[family] for _, by_measure in tested]
    rows = [
        [*names, points(test.difference), probability(test.p_value)]
        for (names, _), test in zip(tested, tests, strict=True)
    ]
    measure = HEADLINES[family].title
    table = Table(f"Paired tests of {measure}{moment}", [*keys, "Change", "p"], rows)
    if len(tests) == 1:
        return table
    return table.with_column("Holm p", [probability(test.adjusted_p_value) for test in tests])
