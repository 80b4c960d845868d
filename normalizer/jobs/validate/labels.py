"""Unknown and misspelt labels."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from normalizer.jobs.validate.spans import faults_at
from normalizer.model.corpus import Corpus
from normalizer.model.errors import closest, suggestion
from normalizer.model.findings import Fault
from normalizer.tasks.task import Task

_RARER = 10  # times, for a label to pass for a misspelling of a like one


def label_faults(corpus: Corpus, task: Task, of_reference: Mapping[str, int]) -> Iterator[Fault]:
    used = corpus.spans.labels_used()
    counts = Counter(used) + Counter(of_reference)
    explained = {fault.start for fault in corpus.faults if fault.code == "unknown-label"}
    common = [label for label, _ in counts.most_common(100)]
    for label in used:
        if not task.accepts(label):
            code, message = "unknown-label", f"'{label}' is not a label of the task '{task.name}'."
            hint = suggestion(label, task.labels) or f"Its labels: {', '.join(task.labels)}."
        elif task.labels or label in of_reference:
            continue
        else:
            # Without a list of labels, the common ones set the spelling. Subtypes are all alike.
            known = [o for o in common if counts[o] >= _RARER * counts[label] or o in of_reference]
            like = closest(label, [other for other in known if "." not in other], cutoff=0.75)
            if not like or like.casefold() == label.casefold():
                continue
            code, message, hint = "similar-label", f"'{label}' is rare, and much like '{like}'.", ""
        rows = np.flatnonzero(corpus.spans.label == corpus.spans.labels.index(label))
        faults = faults_at(corpus, code, rows, message, hint)
        yield from (fault for fault in faults if fault.start not in explained)

    for element, extent in corpus.origin.markup.items():
        if not task.declares(element) and (like := closest(element, task.labels, cutoff=0.85)):
            message = f"<{element}> is read as markup, but is much like the label '{like}'."
            yield Fault("similar-label", *extent, message)
