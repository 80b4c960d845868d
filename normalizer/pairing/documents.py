"""Which document of the hypothesis answers which document of the reference."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from normalizer.model.arrays import Ints, ints, mask
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Cause, Finding
from normalizer.pairing.causes import inks_of, truncation

NO_PARTNER = -1
_FEWEST_CUT_OFF = 3  # documents; the last one or two may be missing for any reason

_Keys = Sequence[Hashable]  # one for each document; documents with equal keys are partners
_Causes = dict[int, Cause]  # by document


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
    of_missing, of_extra = _renamed(reference, hypothesis, pairs)
    of_missing |= _cut_off(reference, hypothesis, pairs)
    missing = _missing_findings(reference, pairs.missing, of_missing)
    extra = _extra_findings(reference, hypothesis, pairs.extra, of_extra)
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


def _renamed(
    reference: Corpus, hypothesis: Corpus, pairs: DocumentPairs
) -> tuple[_Causes, _Causes]:
    """The missing documents and the extra ones that have the same text."""
    if not (len(pairs.missing) and len(pairs.extra)):
        return {}, {}
    wanted_inks = inks_of(reference)
    given_inks = inks_of(hypothesis)
    missing_with = defaultdict(list)
    for document in reversed(pairs.missing.tolist()):
        missing_with[wanted_inks[document]].append(document)
    partners = {}
    for document in pairs.extra.tolist():
        ink = given_inks[document]
        if ink and missing_with[ink]:
            partners[document] = missing_with[ink].pop()
    if not partners:
        return {}, {}

    given, wanted = next(iter(partners.items()))
    example = f"'{hypothesis.names[given]}' for '{reference.names[wanted]}'"
    message = f"Documents have the reference's text under another name, such as {example}."
    [place] = hypothesis.document_places(ints([given]))
    cause = Cause("wrong-ids", message, place=place)
    return dict.fromkeys(partners.values(), cause), dict.fromkeys(partners, cause)


def _cut_off(reference: Corpus, hypothesis: Corpus, pairs: DocumentPairs) -> _Causes:
    """The last documents of a reference's file, where one file has just those before them."""
    if len(pairs.extra):
        return {}
    causes: _Causes = {}
    answer = np.full(len(reference), NO_PARTNER)
    answer[pairs.partner] = np.arange(len(pairs.partner))
    files, lacking = np.unique(reference.files[pairs.missing], return_counts=True)
    for file, count in zip(files.tolist(), lacking.tolist(), strict=True):
        start, end = np.searchsorted(reference.files, [file, file + 1]).tolist()
        answers = answer[start : end - count]
        if count < _FEWEST_CUT_OFF or not len(answers) or NO_PARTNER in answers:
            continue
        own_file = int(hypothesis.files[answers[0]])
        if np.array_equal(answers, np.flatnonzero(hypothesis.files == own_file)):
            causes |= dict.fromkeys(range(end - count, end), truncation(hypothesis, own_file))
    return causes


def _missing_findings(reference: Corpus, missing: Ints, causes: _Causes) -> Iterator[Finding]:
    for document, place in zip(missing, reference.document_places(missing), strict=True):
        name = reference.names[document]
        message = f"Document '{name}' was not submitted."
        cause = causes.get(document)
        yield Finding.at(place, "missing-document", message, cause=cause, subject=name)


def _extra_findings(
    reference: Corpus, hypothesis: Corpus, extra: Ints, causes: _Causes
) -> Iterator[Finding]:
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
            cause = causes.get(document)
            yield Finding.at(place, "extra-document", message, cause=cause, subject=name)
