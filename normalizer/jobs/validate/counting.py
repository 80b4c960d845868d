"""How many errors a run has, for a leaderboard."""

from collections import Counter
from itertools import chain

from normalizer.jobs.validate.labels import label_faults
from normalizer.jobs.validate.spans import span_errors
from normalizer.model.corpus import Corpus
from normalizer.model.findings import CODES
from normalizer.tasks.task import Task


def count_errors(corpus: Corpus, task: Task) -> Counter[str]:
    """The errors by code, but for those of a schema, whose check takes longer than scoring."""
    of_labels = label_faults(corpus, task, {}) if task.labels else ()
    of_spans = span_errors(corpus, task, corpus.spans.stripped(corpus.text))
    faults = chain(corpus.faults, of_labels, of_spans)
    codes = (fault.code for fault in faults if fault.code not in task.ignore)
    return Counter(code for code in codes if CODES[code].severity == "error")
