"""What a task makes of each element name, and the tags that it would read as a label."""

import re
from collections.abc import Sequence
from html import escape

from normalizer.formats.inline.lexer import ATTRIBUTE, local_name
from normalizer.tasks.task import EntityElement, Task

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]{0,200}")
_TAG_NAME = re.compile(r"</?(?:[^\s<>:/]+:)?(?P<local>[^\s<>/]+)")


class Vocabulary:
    """A task's markup, in XML or in tagged text. Names are compared in any letter case."""

    def __init__(self, task: Task, *, is_xml: bool) -> None:
        self.task = task
        self._is_xml = is_xml
        markup = task.markup
        structure = [*markup.structure, *markup.documents, *markup.outside, markup.wrapper or ""]
        if is_xml:
            structure += markup.xml_structure
        self._structure = _folded(structure)
        by_default = "markup" if task.labels else "labels"
        self._others_are_labels = (markup.other_elements or by_default) == "labels"
        self.label_attributes = {rule.attribute.lower() for rule in markup.entity if rule.attribute}

    def plain(self, name: str) -> str:
        """A name without its prefix. In tagged text, a colon is part of the name."""
        return local_name(name) if self._is_xml else name

    def rules_for(self, name: str) -> list[EntityElement]:
        """The task's `entity` entries for an element."""
        return [rule for rule in self.task.markup.entity if self._is_among(name, [rule.element])]

    def is_declared(self, name: str) -> bool:
        """Whether the task names an element as a label, or in an `entity` entry."""
        return self.task.declares(self.plain(name)) or bool(self.rules_for(name))

    def is_structure(self, name: str) -> bool:
        """Whether the task names an element as anything that is not an entity."""
        return self.plain(name).casefold() in self._structure

    def is_unknown(self, name: str) -> bool:
        """Whether the task does not name an element at all."""
        return not self.is_structure(name) and not self.is_declared(name)

    def is_label(self, name: str) -> bool:
        """Whether an element that no `entity` entry covers is an entity, labelled by its name."""
        if self.task.declares(self.plain(name)):
            return True
        return self._others_are_labels and not self.is_structure(name)

    def is_document(self, name: str) -> bool:
        """Whether an element starts a document."""
        return self._is_among(name, self.task.markup.documents)

    def is_paragraph(self, name: str) -> bool:
        """Whether an element starts a paragraph."""
        return self._is_among(name, self.task.markup.paragraphs)

    def is_outside(self, name: str) -> bool:
        """Whether an element's content is no running text, and so holds no entity."""
        return self._is_among(name, self.task.markup.outside)

    def is_wrapper(self, name: str) -> bool:
        """Whether an element is the one that holds an entity's text, inside the entity's own."""
        wrapper = self.task.markup.wrapper
        return wrapper is not None and self._is_among(name, [wrapper])

    def markers(self, label: str) -> tuple[str, str]:
        """The start and end tag that the task would read as this label."""
        name, attributes = self._element_for(label)
        spelt = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())
        wrapper = self.task.markup.wrapper
        if wrapper and self._is_xml:
            return f"<{name}{spelt}><{wrapper}>", f"</{wrapper}></{name}>"
        return f"<{name}{spelt}>", f"</{name}>"

    def relabel(self, tag: str, label: str) -> str:
        """A start or end tag, changed to mark another label."""
        name = _TAG_NAME.search(tag)
        assert name is not None
        for rule in self.rules_for(name[0].lstrip("</")):
            if rule.attribute:
                return _with_value(tag, rule.attribute, _value_for(rule, label) or label)
        elements = (rule.element for rule in self.task.markup.entity if rule.label == label)
        start, end = name.span("local")
        return tag[:start] + next(elements, label) + tag[end:]

    def _element_for(self, label: str) -> tuple[str, dict[str, str]]:
        """The name and the attributes of an element that has this label."""
        for rule in self.task.markup.entity:
            value = _value_for(rule, label)
            if value is None and rule.label != label:
                continue
            attributes = {} if value is None else {str(rule.attribute): value}
            if rule.namespace:
                attributes["xmlns"] = rule.namespace
            return rule.element, attributes
        if _PLAIN_NAME.fullmatch(label) and self.is_label(label) and not self.rules_for(label):
            return label, {}
        return "entity", {"type": label}

    def _is_among(self, name: str, names: Sequence[str]) -> bool:
        return self.plain(name).casefold() in _folded(names)


def _folded(names: Sequence[str]) -> set[str]:
    return {name.casefold() for name in names}


def _value_for(rule: EntityElement, label: str) -> str | None:
    """The first value of its attribute that an entry maps to a label."""
    values = (value for value, mapped in (rule.labels or {}).items() if mapped == label)
    return next(values, None)


def _with_value(tag: str, attribute: str, value: str) -> str:
    """A tag with a new value for an attribute. An end tag has none, and stays as it is."""
    for found in ATTRIBUTE.finditer(tag):
        if found[1].lower() == attribute.lower():
            value_group = found.lastindex or 0
            start, end = found.span(value_group)
            return tag[:start] + escape(value) + tag[end:]
    return tag
