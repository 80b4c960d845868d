"""`score`: hypotheses against a reference."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal, TypedDict, Unpack, cast

from normalizer.formats.inputs import Annotated, Input
from normalizer.measures.evidence import BREAKDOWNS, MEASURES, Evidence, Request, gather
from normalizer.measures.scores import SystemScore, system_score
from normalizer.measures.significance import FEWEST_UNITS, Resampler, Units
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.pairing.paired import PairedCorpora
from normalizer.running.comparison import Comparison
from normalizer.running.options import Options, Setup, chosen
from normalizer.running.results import Failure, Result
from normalizer.tasks.task import Costs, Task

_MOST_SAMPLES = 1_000_000


class _Measuring(TypedDict, total=False):
    costs: Costs | None
    measures: Sequence[str]
    by: Sequence[str]
    categories: Mapping[str, str] | None  # by document, in place of the files' metadata
    errors: bool
    align: bool
    missing: Literal["error", "deletions"]
    significance: bool
    samples: int
    seed: int


class ScoreOptions(Options, _Measuring, total=False):
    """The options of `score` and `impact`."""


@dataclass(frozen=True)
class PairedTest:
    first: str
    second: str
    ser_difference: float | None  # the second's SER less the first's
    p_value: float | None


@dataclass(frozen=True, kw_only=True)
class ScoreResult(Result):
    signature: str
    costs: Costs
    second_costs: Costs | None
    systems: list[SystemScore]  # in the order given, without those that failed
    tests: list[PairedTest] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)


class Scoring:
    """The steps that `score` and `impact` share."""

    def __init__(
        self,
        reference: Annotated | Input,
        hypotheses: Sequence[Annotated | Input],
        options: ScoreOptions,
    ) -> None:
        self.comparison = Comparison(reference, hypotheses, Setup.of(_reading(options)))
        self.request = _request(options, self.comparison.task)
        self.categories = options.get("categories") or {}
        self.align = options.get("align", False)
        missing = chosen(
            options.get("missing", "error"), ("error", "deletions"), "choice for missing"
        )
        self.tolerated = ["missing-document"] * ("deletions" in missing)
        self.resampler = Resampler(
            options.get("samples", Resampler.samples), options.get("seed", 0)
        )
        if not 100 <= self.resampler.samples <= _MOST_SAMPLES or self.resampler.seed < 0:
            raise AnnonormError(
                f"Samples must be 100 to {_MOST_SAMPLES:,}, and the seed at least 0."
            )

    @property
    def signature_fields(self) -> dict[str, str]:
        sampling = {"samples": str(self.resampler.samples), "seed": str(self.resampler.seed)}
        return {"costs": self.request.costs} | (sampling if self.request.resampling else {})

    def units(self, evidence: Evidence, like: Units | None = None) -> Units:
        return Units.of(evidence, self.request.costs, like)

    def system(self, name: str, evidence: Evidence, spelling: Mapping[str, str]) -> SystemScore:
        interval = (
            self.resampler.interval(self.units(evidence)) if self.request.resampling else None
        )
        return system_score(name, evidence, self.request, spelling, self.categories, interval)

    def tests(
        self, scores: Sequence[SystemScore], evidence: Sequence[Evidence]
    ) -> list[PairedTest]:
        if not self.request.resampling:
            return []
        systems = zip(scores, map(self.units, evidence), strict=True)
        return [
            PairedTest(a.name, b.name, difference(a.ser, b.ser), self.resampler.p_value(x, y))
            for (a, x), (b, y) in combinations(systems, 2)
        ]

    def notes(self, evidence: Evidence) -> list[str]:
        notes = []
        known = {*evidence.names}
        if unknown := [n for n in self.categories if not known & {n, n.rpartition(".")[0]}]:
            notes.append(
                f"Categories name {len(unknown):,} unknown documents, such as '{unknown[0]}'."
            )
        if self.request.resampling:
            units = self.units(evidence)
            if not units.are_enough:
                notes.append(
                    f"No interval or test: fewer than {FEWEST_UNITS} {units.name}s hold an entity."
                )
            elif units.name != "document":
                notes.append(
                    f"The corpus has too few documents, so it was resampled by {units.name}."
                )
        return notes


def _reading(options: ScoreOptions) -> Options:
    return cast(Options, {k: v for k, v in options.items() if k not in _Measuring.__annotations__})


def difference(first: float | None, second: float | None) -> float | None:
    return None if first is None or second is None else second - first


def _request(options: ScoreOptions, task: Task) -> Request:
    costs = options.get("costs") or task.costs
    chosen(costs, ("half", "full"), "costs")
    by = chosen(options.get("by", ()), BREAKDOWNS, "breakdown")
    return Request(
        costs=costs,
        second_costs=task.second_costs if task.second_costs != costs else None,
        measures=chosen(options.get("measures") or ("ser",), MEASURES, "measure"),
        by=(*by, "category") if options.get("categories") else by,
        errors=options.get("errors", False),
        resampling=options.get("significance", False),
    )


@dataclass(frozen=True)
class ScoreStudy:
    request: Request

    def __call__(self, reference: Corpus) -> Callable[[PairedCorpora], Evidence]:
        return lambda pairing: gather(
            pairing, reference.spans, pairing.hypothesis.spans, self.request
        )[0]


def score(
    reference: Annotated | Input, *hypotheses: Annotated | Input, **options: Unpack[ScoreOptions]
) -> ScoreResult:
    """Score each hypothesis, a path or some documents, against the reference.

    Without any, the reference is conlleval's input, with both tags in its last two columns.
    """
    if not hypotheses:
        clues = Setup.of(_reading(options)).reader.open(reference, "reference").entries[0].clues
        if clues.format == "conll":  # a file with too few columns is told so when it is read
            hypotheses = (reference,)
            options["column"] = options.get("column") or -2
            options["hypothesis_column"] = options.get("hypothesis_column") or -1
    scoring = Scoring(reference, hypotheses, options)
    request = scoring.request
    compared = scoring.comparison.run(
        ScoreStudy(request), align=scoring.align, tolerated=scoring.tolerated
    )
    evidence = [Evidence.merged(parts) for _, parts in compared.systems]
    systems = [
        scoring.system(name, merged, compared.spelling)
        for (name, _), merged in zip(compared.systems, evidence, strict=True)
    ]
    return ScoreResult(
        task=scoring.comparison.task.name,
        format=compared.format,
        notes=compared.notes + scoring.notes(evidence[0]),
        signature=compared.signature(**scoring.signature_fields),
        costs=request.costs,
        second_costs=request.second_costs,
        systems=systems,
        tests=scoring.tests(systems, evidence),
        failures=compared.failures,
    )
