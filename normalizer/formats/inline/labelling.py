"""Which elements are entities, and with what label, by the task's markup."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from normalizer.formats.inline.lexer import Tags, attributes
from normalizer.formats.inline.nesting import Elements
from normalizer.formats.inline.subsets import Subsets, TagAttributes
from normalizer.formats.inline.vocabulary import Vocabulary
from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, covered, distinct, factorize, ints, piece_of
from normalizer.model.errors import suggestion
from normalizer.model.findings import Fault
from normalizer.model.spans import DROPPED
from normalizer.tasks.task import EntityElement


class Labelled(NamedTuple):
    """Each element's label as an index into `labels`, or DROPPED for mere markup."""

    label: Ints
    labels: tuple[str, ...]
    faults: list[Fault]  # of attributes that should give a label


class _Verdict(NamedTuple):
    """The label of a start tag. With a message, the tag is at fault and the label a stand-in."""

    label: str | None  # None for mere markup
    message: str = ""
    hint: str = ""


def label_elements(
    data: bytes, tags: Tags, elements: Elements, vocabulary: Vocabulary, subsets: Subsets
) -> Labelled:
    """Label each element by its name or, where the task has an entry for it, by that."""
    codes: dict[str, int] = {}

    def code_of(label: str | None) -> int:
        return DROPPED if label is None else codes.setdefault(label, len(codes))

    name = tags.name[elements.opening]
    label = ints(code_of(_label_by_name(own, vocabulary)) for own in tags.names)[name]
    is_empty = elements.opening == elements.closing
    is_declared = np.array([vocabulary.is_declared(own) for own in tags.names], bool)[name]
    label[is_empty & ~is_declared] = DROPPED
    is_outside = np.array([vocabulary.is_outside(own) for own in tags.names], bool)[name]
    is_running_text = _within_none(elements, is_outside)

    faults = []
    for name_code, spelt_name in enumerate(tags.names):
        if not vocabulary.rules_for(spelt_name):
            continue
        rows = np.flatnonzero((name == name_code) & is_running_text)
        if not len(rows):
            continue
        start_tags = elements.opening[rows]
        given = subsets.attributes_of(data, tags.start[start_tags], tags.end[start_tags])
        case, verdicts = _verdicts(data, tags, elements, start_tags, given, vocabulary)
        label[rows] = ints(code_of(verdict.label) for verdict in verdicts)[case]
        is_at_fault = np.array([bool(verdict.message) for verdict in verdicts], bool)[case]
        for row in np.flatnonzero(is_at_fault).tolist():
            verdict = verdicts[case[row]]
            extent = tags.extent(start_tags[row])
            faults.append(Fault("unknown-label", *extent, verdict.message, verdict.hint))
    label[~is_running_text] = DROPPED
    return Labelled(label, tuple(codes), faults)


def _label_by_name(name: str, vocabulary: Vocabulary) -> str | None:
    return vocabulary.plain(name) if vocabulary.is_label(name) else None


def _within_none(elements: Elements, is_chosen: Bools) -> Bools:
    """Which elements lie in none of the chosen ones."""
    if not is_chosen.any():
        return np.ones(len(is_chosen), bool)
    around = covered(elements.opening[is_chosen], elements.closing[is_chosen], elements.opening)
    within_none: Bools = around == 0
    return within_none


def _verdicts(
    data: bytes,
    tags: Tags,
    elements: Elements,
    start_tags: Ints,
    given: TagAttributes,
    vocabulary: Vocabulary,
) -> tuple[Ints, list[_Verdict]]:
    """For some start tags with one name, a code each and the verdicts that the codes index.

    Each spelling of the tag is judged once in each namespace.
    """
    name = tags.name_of(start_tags[0])
    if any(rule.namespace is not None for rule in vocabulary.rules_for(name)):
        namespace, uris = _namespaces(data, tags, elements, start_tags, name)
    else:
        namespace = np.zeros(len(start_tags), np.int64)
        uris = [""]
    case, pairs = factorize(given.code.astype(np.int64) * len(uris) + namespace)
    verdicts = []
    for pair in pairs.tolist():
        spelling_code, uri_code = divmod(pair, len(uris))
        verdicts.append(_verdict(given.values[spelling_code], uris[uri_code], name, vocabulary))
    return case, verdicts


def _verdict(given: Mapping[str, str], uri: str, name: str, vocabulary: Vocabulary) -> _Verdict:
    rules = [rule for rule in vocabulary.rules_for(name) if rule.namespace in (None, uri)]
    if not rules:
        return _Verdict(None)
    for rule in rules:
        value = given.get((rule.attribute or "").lower())
        if value and (rule.labels is None or value in rule.labels):
            return _Verdict(rule.labels[value] if rule.labels else value)
        if rule.label or not rule.attribute:
            return _Verdict(rule.label or vocabulary.plain(name))
    wanted = [rule.attribute or "" for rule in rules]
    is_meant_as_entity = bool(rules[0].labels) or any(suggestion(own, wanted) for own in given)
    if is_meant_as_entity and not vocabulary.is_structure(name):
        return _without_label(name, given, rules[0], vocabulary)
    return _Verdict(_label_by_name(name, vocabulary))


def _without_label(
    name: str, given: Mapping[str, str], rule: EntityElement, vocabulary: Vocabulary
) -> _Verdict:
    """The fault of a tag whose attributes should give a label by this rule, and do not."""
    attribute = str(rule.attribute)
    allowed = list(rule.labels or vocabulary.task.labels)
    hint = f"Write {attribute}= with {', '.join(allowed) or 'a label'}."
    if value := given.get(attribute.lower()):
        message = f'<{name}> has {attribute}="{value}", which gives no label.'
        return _Verdict(value, message, suggestion(value, allowed) or hint)
    typos = [own for own in given if own != attribute.lower() and suggestion(own, [attribute])]
    if typos:
        hint = f"Did you mean '{attribute}' instead of '{typos[0]}'?"
    message = f"<{name}> lacks the attribute '{attribute}', which gives its label."
    return _Verdict(vocabulary.plain(name), message, hint)


def _namespaces(
    data: bytes, tags: Tags, elements: Elements, start_tags: Ints, name: str
) -> tuple[Ints, list[str]]:
    """The namespace in force at each of some start tags with one name, as codes and URIs."""
    prefix, colon, _ = name.partition(":")
    declaration = f"xmlns:{prefix}".lower() if colon else "xmlns"
    last_begun = piece_of(tags.start[elements.opening], utf8.find(data, b"xmlns"))
    may_declare = distinct(last_begun[last_begun >= 0])
    opening = elements.opening[may_declare]
    closing = elements.closing[may_declare]
    spelling, spellings = tags.spellings(data, opening)
    declared_uris = [attributes(tag).get(declaration) for tag in spellings]
    first_within = np.searchsorted(start_tags, opening)
    first_after = np.searchsorted(start_tags, closing, "right")

    codes = {"": 0}
    namespace = np.zeros(len(start_tags), np.int64)
    # In source order, so that an inner declaration overrides an outer one.
    scopes = zip(spelling.tolist(), first_within.tolist(), first_after.tolist(), strict=True)
    for spelling_code, first, stop in scopes:
        uri = declared_uris[spelling_code]
        if uri is not None:
            namespace[first:stop] = codes.setdefault(uri, len(codes))
    return namespace, list(codes)
