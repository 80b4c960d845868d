"""Which document of the hypothesis answers which document of the reference."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from normalizer.model.arrays import Ints, ints, mask
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Finding

NO_PARTNER = -1

_Keys = Sequence[Hashable]  # one for each document; documents with equal keys are partners


class DocumentPairs(NamedTuple):
    """The documents of a hypothesis, paired one to one with those of a reference."""

    partner: Ints  # for each document of the hypothesis: the reference's, or NO_PARTNER
    missing: Ints  # the reference's documents that have no partner

    @property
    def extra(self) -> Ints:
        """The hypothesis's documents that have no partner."""
        return np.flatnonzero(self.partner == NO_PARTNER)

    @property
    def unpaired(self) -> int:
        """How many documents, of either side, have no partner."""
        return len(self.missing) + len(self.extra)

    @property
    def are_in_order(self) -> bool:
        """Whether the two sides have the same documents, in the same order."""
        return not self.unpaired and np.array_equal(self.partner, np.arange(len(self.partner)))


def pair_documents(reference: Corpus, hypothesis: Corpus, *, by_order: bool) -> DocumentPairs:
    """Pair by id, else by path, else by order if that is allowed: the first that pairs the most."""
    attempts = []
    for reference_keys, hypothesis_keys in _keys_to_try(reference, hypothesis, by_order):
        pairs = _pair_by_key(reference_keys, hypothesis_keys)
        if not pairs.unpaired:
            return pairs
        attempts.append(pairs)
    return min(attempts, key=lambda pairs: pairs.unpaired)


def has_ids(corpus: Corpus) -> bool:
    """Whether the files give every document an id."""
    return None not in corpus.ids


def unpaired_findings(reference: Corpus, hypothesis: Corpus, pairs: DocumentPairs) -> list[Finding]:
    """A finding for each document, of either side, that has no partner."""
    missing = _missing_findings(reference, pairs.missing)
    extra = _extra_findings(reference, hypothesis, pairs.extra)
    return [*missing, *extra]


def _keys_to_try(
    reference: Corpus, hypothesis: Corpus, by_order: bool
) -> Iterator[tuple[_Keys, _Keys]]:
    """The keys of both sides for each way of pairing that applies, the preferred way first."""
    if has_ids(reference) and has_ids(hypothesis):
        ids_repeat = len(set(reference.ids)) < len(reference)
        if ids_repeat:  # they may start again in each file
            yield _files_and_ids(reference), _files_and_ids(hypothesis)
        yield reference.ids, hypothesis.ids
        return

    yield reference.names, hypothesis.names
    yield reference.places_in_files, hypothesis.places_in_files
    one_file_each = _is_one_file(reference) and _is_one_file(hypothesis)
    if by_order and (len(reference) == len(hypothesis) or one_file_each):
        yield range(len(reference)), range(len(hypothesis))


def _files_and_ids(corpus: Corpus) -> _Keys:
    return list(zip(corpus.file_names, corpus.ids, strict=True))


def _is_one_file(corpus: Corpus) -> bool:
    return len(set(corpus.file_names)) == 1


def _pair_by_key(reference_keys: _Keys, hypothesis_keys: _Keys) -> DocumentPairs:
    if reference_keys == hypothesis_keys:
        partner = np.arange(len(reference_keys))
    else:
        document_of = {key: document for document, key in enumerate(_numbered(reference_keys))}
        partner = ints(document_of.get(key, NO_PARTNER) for key in _numbered(hypothesis_keys))
    is_answered = mask(len(reference_keys), partner[partner != NO_PARTNER])
    return DocumentPairs(partner, missing=np.flatnonzero(~is_answered))


def _numbered(keys: _Keys) -> _Keys:
    """Keys that tell the second use of a key from the first."""
    uses: dict[Hashable, int] = {}
    numbered = []
    for key in keys:
        uses[key] = uses.get(key, 0) + 1
        numbered.append((key, uses[key]))
    return numbered


def _missing_findings(reference: Corpus, missing: Ints) -> Iterator[Finding]:
    for document, place in zip(missing, reference.document_places(missing), strict=True):
        message = f"Document '{reference.names[document]}' was not submitted."
        yield Finding.at(place, "missing-document", message)


def _extra_findings(reference: Corpus, hypothesis: Corpus, extra: Ints) -> Iterator[Finding]:
    if not len(extra):
        return
    uses = Counter(hypothesis.names)
    reference_names = set(reference.names)
    for document, place in zip(extra, hypothesis.document_places(extra), strict=True):
        name = hypothesis.names[document]
        if uses[name] > 1 and name in reference_names:
            message = f"Document '{name}' occurs more than once."
            yield Finding.at(place, "repeated-document", message)
        else:
            message = f"The reference has no document '{name}'."
            yield Finding.at(place, "extra-document", message)
