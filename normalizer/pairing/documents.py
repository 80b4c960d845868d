"""Which document of the hypothesis answers which document of the reference."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from normalizer.model.arrays import Ints, ints, mask
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Finding

Keys = Sequence[Hashable]


class DocumentPairs(NamedTuple):
    partner: Ints  # of each hypothesis document, or -1
    missing: Ints  # the reference's documents without one

    @property
    def extra(self) -> Ints:
        return np.flatnonzero(self.partner < 0)

    @property
    def unpaired(self) -> int:
        return len(self.missing) + len(self.extra)


def pair_documents(reference: Corpus, hypothesis: Corpus, *, by_order: bool) -> DocumentPairs:
    """By id, else by path, else by order: the first way that pairs the most."""
    best = None
    for wanted, offered in _keys(reference, hypothesis, by_order):
        if wanted == offered:
            partner = np.arange(len(reference))
        else:
            index = {key: i for i, key in enumerate(_numbered(wanted))}
            partner = ints(index.get(key, -1) for key in _numbered(offered))
        missing = np.flatnonzero(~mask(len(reference), partner[partner >= 0]))
        pairs = DocumentPairs(partner, missing)
        if best is None or pairs.unpaired < best.unpaired:
            best = pairs
        if not best.unpaired:
            break
    assert best is not None
    return best


def has_ids(corpus: Corpus) -> bool:
    return None not in corpus.ids


def _keys(reference: Corpus, hypothesis: Corpus, by_order: bool) -> Iterator[tuple[Keys, Keys]]:
    if has_ids(reference) and has_ids(hypothesis):
        if len(set(reference.ids)) < len(reference):  # ids may start again in each file
            yield _filed_ids(reference), _filed_ids(hypothesis)
        yield reference.ids, hypothesis.ids
        return
    one_file_each = len({*reference.file_names}) == len({*hypothesis.file_names}) == 1
    yield reference.names, hypothesis.names
    yield reference.places_in_files, hypothesis.places_in_files
    if by_order and (len(reference) == len(hypothesis) or one_file_each):
        yield range(len(reference)), range(len(hypothesis))


def _filed_ids(corpus: Corpus) -> Keys:
    return list(zip(corpus.file_names, corpus.ids, strict=True))


def _numbered(keys: Keys) -> Keys:
    """Tell the second use of a key from the first."""
    seen: dict[Hashable, int] = {}
    numbered = []
    for key in keys:
        seen[key] = seen.get(key, 0) + 1
        numbered.append((key, seen[key]))
    return numbered


def unpaired_findings(reference: Corpus, hypothesis: Corpus, pairs: DocumentPairs) -> list[Finding]:
    findings = [
        Finding.at(place, "missing-document", f"Document '{reference.names[i]}' was not submitted.")
        for i, place in zip(pairs.missing, reference.document_places(pairs.missing), strict=True)
    ]
    uses = Counter(hypothesis.names) if len(pairs.extra) else Counter()
    wanted = set(reference.names) if len(pairs.extra) else set()
    for document, place in zip(pairs.extra, hypothesis.document_places(pairs.extra), strict=True):
        name = hypothesis.names[document]
        if uses[name] > 1 and name in wanted:
            message = f"Document '{name}' occurs more than once."
            findings.append(Finding.at(place, "repeated-document", message))
        else:
            message = f"The reference has no document '{name}'."
            findings.append(Finding.at(place, "extra-document", message))
    return findings
