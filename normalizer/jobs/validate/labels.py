"""Unknown and misspelt labels."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from normalizer.jobs.validate.spans import faults_at
from normalizer.model.corpus import Corpus
from normalizer.model.errors import closest, suggestion
from normalizer.model.findings import Cause, Fault
from normalizer.tasks.task import Task

_RARER = 10  # times, for a label to pass for a misspelling of a like one
_COMMON_LABELS = 100  # the most that a rare label is compared with
_LETTERS_FOR_TWO_SLIPS = 10  # a shorter label with two slips is likelier another word
# How like a label something must be, from 0 to 1, to pass for a misspelling of it.
_LABEL_LIKENESS = 0.75
_ELEMENT_LIKENESS = 0.85


class _Complaint(NamedTuple):
    """What is wrong with a label, wherever it is used."""

    label: str
    code: str
    message: str
    hint: str = ""

    @property
    def cause(self) -> Cause:
        summary = f"{self.code.replace('-', ' ')} '{self.label}'"
        return Cause(self.code, self.message, self.hint, summary, subject=self.label)


def label_faults(corpus: Corpus, task: Task, of_reference: Mapping[str, int]) -> Iterator[Fault]:
    """A fault for each span whose label is unknown or misspelt, and each element much like one.

    `of_reference` counts the labels of the reference, if there is one. They are taken as right.
    """
    spans = corpus.spans
    reported = {fault.start for fault in corpus.faults if fault.code == "unknown-label"}
    for complaint in _complaints(spans.labels_used(), task, of_reference):
        rows = np.flatnonzero(spans.label == spans.labels.index(complaint.label))
        cause = complaint.cause
        for fault in faults_at(corpus, complaint.code, rows, complaint.message, complaint.hint):
            if fault.start not in reported:
                yield fault._replace(cause=cause)
    yield from _misspelt_elements(corpus, task)


def _complaints(
    used: Mapping[str, int], task: Task, of_reference: Mapping[str, int]
) -> Iterator[_Complaint]:
    uses = Counter(used) + Counter(of_reference)
    # Without a list of labels, the common ones set the spelling. Subtypes are all alike.
    common = [label for label, _ in uses.most_common(_COMMON_LABELS) if "." not in label]
    for label in used:
        if not task.accepts(label):
            yield _unknown(label, task)
        elif not task.labels and label not in of_reference:
            fewest_uses = _RARER * uses[label]
            known = [name for name in common if uses[name] >= fewest_uses or name in of_reference]
            if like := _meant_label(label, known):
                message = f"'{label}' is rare, and much like '{like}'."
                if like in of_reference:
                    message = f"The reference has no '{label}', but it has '{like}'."
                yield _Complaint(label, "similar-label", message)


def _meant_label(label: str, known: Sequence[str]) -> str | None:
    """The label that differs by a slip: a letter added, lost, mistyped or swapped with the next."""
    like = closest(label, known, cutoff=_LABEL_LIKENESS)
    if like is None:
        return None
    from rapidfuzz.distance import OSA  # only a suspect label pays for this import

    slips = OSA.distance(label.casefold(), like.casefold())
    return like if 0 < slips <= (2 if len(like) >= _LETTERS_FOR_TWO_SLIPS else 1) else None


def _unknown(label: str, task: Task) -> _Complaint:
    return _Complaint(
        label=label,
        code="unknown-label",
        message=f"'{label}' is not a label of the task '{task.name}'.",
        hint=suggestion(label, task.labels) or f"Its labels: {', '.join(task.labels)}.",
    )


def _misspelt_elements(corpus: Corpus, task: Task) -> Iterator[Fault]:
    for element, (start, end) in corpus.origin.markup.items():
        if task.declares(element):
            continue
        if like := closest(element, task.labels, cutoff=_ELEMENT_LIKENESS):
            message = f"<{element}> is read as markup, but is much like the label '{like}'."
            yield Fault(code="similar-label", start=start, end=end, message=message)
