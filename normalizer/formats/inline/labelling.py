"""Which elements are entities, and with what label, by the task's markup."""

import re
from collections.abc import Sequence
from html import escape

import numpy as np

from normalizer.formats.inline.lexer import ATTRIBUTE, Tags, attributes, local_name
from normalizer.formats.inline.nesting import Elements
from normalizer.model import utf8
from normalizer.model.arrays import Ints, covered, distinct, ints, piece_of
from normalizer.model.errors import suggestion
from normalizer.model.findings import Fault
from normalizer.model.spans import DROPPED
from normalizer.tasks.task import EntityElement, Task

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]{0,200}")
_TAG_NAME = re.compile(r"(</?(?:[^\s<>:/]+:)?)[^\s<>/]+")


class Vocabulary:
    """What a task makes of each element name, in XML or in tagged text."""

    def __init__(self, task: Task, *, is_xml: bool) -> None:
        self.task, self._is_xml = task, is_xml
        markup = task.markup
        structure = (*markup.structure, *markup.documents, *markup.outside, markup.wrapper or "")
        self._structure = _folded((*structure, *(markup.xml_structure if is_xml else ())))
        self._others = (
            markup.other_elements or ("markup" if task.labels else "labels")
        ) == "labels"

    def plain(self, name: str) -> str:
        return local_name(name) if self._is_xml else name

    def is_among(self, name: str, names: Sequence[str]) -> bool:
        return self.plain(name).casefold() in _folded(names)

    def rules_for(self, name: str) -> list[EntityElement]:
        return [rule for rule in self.task.markup.entity if self.is_among(name, [rule.element])]

    def is_declared(self, name: str) -> bool:
        return self.task.declares(self.plain(name)) or bool(self.rules_for(name))

    def is_structure(self, name: str) -> bool:
        return self.plain(name).casefold() in self._structure

    def is_label(self, name: str) -> bool:
        """Whether an element that no `entity` entry covers is an entity, labelled by its name."""
        return self.task.declares(self.plain(name)) or (
            self._others and not self.is_structure(name)
        )

    def markers(self, label: str) -> tuple[str, str]:
        """The start and end tag that the task would read as this label."""
        markup = self.task.markup
        name, given = "entity", {"type": label}
        if _NAME.fullmatch(label) and self.is_label(label) and not self.rules_for(label):
            name, given = label, {}
        for rule in reversed(markup.entity):
            values = [value for value, mapped in (rule.labels or {}).items() if mapped == label]
            if values or rule.label == label:
                name, given = rule.element, {str(rule.attribute): values[0]} if values else {}
                given |= {"xmlns": rule.namespace} if rule.namespace else {}
        spelt = "".join(f' {key}="{escape(value)}"' for key, value in given.items())
        if markup.wrapper and self._is_xml:
            return f"<{name}{spelt}><{markup.wrapper}>", f"</{markup.wrapper}></{name}>"
        return f"<{name}{spelt}>", f"</{name}>"

    def relabel(self, tag: str, label: str) -> str:
        """A start or end tag, changed to mark another label."""
        name = _TAG_NAME.search(tag)
        assert name is not None
        rules = self.rules_for(name[0].lstrip("</"))
        for rule in rules:
            if rule.attribute:
                return _with_value(tag, rule, label)
        fixed = [rule.element for rule in self.task.markup.entity if rule.label == label]
        return _TAG_NAME.sub(lambda found: found[1] + (fixed[0] if fixed else label), tag, count=1)


def _folded(names: Sequence[str]) -> set[str]:
    return {name.casefold() for name in names}


def _with_value(tag: str, rule: EntityElement, label: str) -> str:
    value = next((key for key, name in (rule.labels or {}).items() if name == label), label)
    for found in ATTRIBUTE.finditer(tag):
        if found[1].lower() == (rule.attribute or "").lower():
            start, end = found.span(found.lastindex or 0)
            return tag[:start] + escape(value) + tag[end:]
    return tag


def label_elements(
    data: bytes, tags: Tags, elements: Elements, vocabulary: Vocabulary
) -> tuple[Ints, tuple[str, ...], list[Fault]]:
    """Each element's label, or DROPPED for mere markup; the labels; and faults of attributes."""
    table: dict[str, int] = {}

    def code(label: str | None) -> int:
        return DROPPED if label is None else table.setdefault(label, len(table))

    name = tags.name[elements.opening]
    by_name = [vocabulary.plain(n) if vocabulary.is_label(n) else None for n in tags.names]
    label = ints(map(code, by_name))[name]
    is_declared = np.array([vocabulary.is_declared(n) for n in tags.names], bool)[name]
    label[(elements.opening == elements.closing) & ~is_declared] = DROPPED
    outside = vocabulary.task.markup.outside
    excluded = np.array([vocabulary.is_among(n, outside) for n in tags.names], bool)[name]
    is_running_text = np.ones(len(name), bool)
    if excluded.any():
        around = elements.opening[excluded], elements.closing[excluded]
        is_running_text = covered(*around, elements.opening) == 0

    faults = []
    for index, qualified in enumerate(tags.names):
        if not (rules := vocabulary.rules_for(qualified)):
            continue
        rows = np.flatnonzero((name == index) & is_running_text)
        opening = elements.opening[rows]
        namespace, uris = np.zeros(len(rows), np.int64), [""]
        if any(rule.namespace is not None for rule in rules):
            namespace, uris = _namespaces(data, tags, elements, opening, qualified)
        spelling, spellings = utf8.intern(data, tags.start[opening], tags.end[opening])
        cases = spelling.astype(np.int64) * len(uris) + namespace
        kinds = distinct(cases)
        results = [
            _label_of(spellings[kind // len(uris)], uris[kind % len(uris)], qualified, vocabulary)
            for kind in kinds.tolist()
        ]
        case = np.searchsorted(kinds, cases)
        label[rows] = ints(code(found) for found, _ in results)[case]
        for row in np.flatnonzero(np.array([bool(why) for _, why in results], bool)[case]).tolist():
            faults.append(
                Fault("unknown-label", *tags.extent(opening[row]), *results[case[row]][1])
            )
    label[~is_running_text] = DROPPED
    return label, tuple(table), faults


def _label_of(
    tag: str, uri: str, name: str, vocabulary: Vocabulary
) -> tuple[str | None, tuple[str, str] | tuple[()]]:
    """The label of a start tag, or failing that a stand-in and a message and hint."""
    rules = [rule for rule in vocabulary.rules_for(name) if rule.namespace in (None, uri)]
    given = attributes(tag)
    for rule in rules:
        value = given.get((rule.attribute or "").lower())
        if value and (rule.labels is None or value in rule.labels):
            return (rule.labels[value] if rule.labels else value), ()
        if rule.label or not rule.attribute:
            return rule.label or vocabulary.plain(name), ()
    is_slip = any(suggestion(other, [rule.attribute or ""]) for rule in rules for other in given)
    if not rules or not (rules[0].labels or is_slip) or vocabulary.is_structure(name):
        return (vocabulary.plain(name) if rules and vocabulary.is_label(name) else None), ()
    attribute, values = str(rules[0].attribute), list(rules[0].labels or vocabulary.task.labels)
    hint = f"Write {attribute}= with {', '.join(values) or 'a label'}."
    if value := given.get(attribute.lower()):
        message = f'<{name}> has {attribute}="{value}", which gives no label.'
        return value, (message, suggestion(value, values) or hint)
    typos = [
        other for other in given if other != attribute.lower() and suggestion(other, [attribute])
    ]
    hint = f"Did you mean '{attribute}' instead of '{typos[0]}'?" if typos else hint
    message = f"<{name}> lacks the attribute '{attribute}', which gives its label."
    return vocabulary.plain(name), (message, hint)


def _namespaces(
    data: bytes, tags: Tags, elements: Elements, wanted: Ints, name: str
) -> tuple[Ints, list[str]]:
    """The namespace in force at each of some start tags with one name, as codes and URIs."""
    key = f"xmlns:{name.partition(':')[0]}".lower() if ":" in name else "xmlns"
    starts = tags.start[elements.opening]
    declaring = distinct(np.maximum(piece_of(starts, utf8.find(data, b"xmlns")), 0))
    opening, closing = elements.opening[declaring], elements.closing[declaring]
    spelling, spellings = utf8.intern(data, tags.start[opening], tags.end[opening])
    declared = [attributes(tag).get(key) for tag in spellings]
    uris = {"": 0}
    namespace = np.zeros(len(wanted), np.int64)
    first, stop = np.searchsorted(wanted, opening), np.searchsorted(wanted, closing, "right")
    # In source order, so that an inner declaration overrides an outer one.
    for tag, low, high in zip(spelling.tolist(), first.tolist(), stop.tolist(), strict=True):
        if (uri := declared[tag]) is not None:
            namespace[low:high] = uris.setdefault(uri, len(uris))
    return namespace, list(uris)
