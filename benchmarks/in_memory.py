"""The jobs that are timed inside one process, since their input is already in memory."""

import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

import normalizer
from benchmarks.corpora import tagged_tokens
from benchmarks.generate import sentences
from benchmarks.timing import Timing


def _best(job: Callable[[], object], runs: int) -> Timing:
    timings = []
    while len(timings) < runs and sum(timings) < 10:
        start = time.perf_counter()
        job()
        timings.append(time.perf_counter() - start)
    return Timing(min(timings))


def in_memory(entities: int, seed: int, runs: int) -> dict[str, Timing]:
    generated = list(sentences(entities, seed, words=4))
    spans = [[sentence.spans[side] for sentence in generated] for side in (0, 1)]
    tags = [
        [[tag for _, tag, _ in tagged_tokens(s.text, s.spans[side])] for s in generated]
        for side in (0, 1)
    ]
    documents = [
        [normalizer.Document(str(n), s.text, s.spans[side]) for n, s in enumerate(generated)]
        for side in (0, 1)
    ]
    jobs = {
        "score_tags": partial(normalizer.score_tags, *tags),
        "score_spans": partial(normalizer.score_spans, *spans),
        "score": partial(normalizer.score, *documents),
        "score with resampling": partial(normalizer.score, *documents, significance=True),
    }
    if find_spec("seqeval"):
        from seqeval.metrics import f1_score

        jobs["seqeval"] = partial(f1_score, *tags)
    return {name: _best(job, runs) for name, job in jobs.items()}
