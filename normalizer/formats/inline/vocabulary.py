"""What a task makes of each element name, and the tags that it would read as a label."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from html import escape

from normalizer.formats.inline.lexer import ATTRIBUTE, attributes, local_name
from normalizer.formats.settings import ReadingSettings
from normalizer.model.spans import label_among
from normalizer.tasks.task import EntityElement, JoinedElement, Task

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]{0,200}")
_TAG_NAME = re.compile(r"</?(?:[^\s<>:/]+:)?(?P<local>[^\s<>/]+)")

_ATTRIBUTE_NAME = re.compile(r"[^\W\d][\w.:-]*")
_BEFORE_TAG_END = re.compile(r"""(?:[^"'>/]|"[^"]*"|'[^']*'|/(?!>))*+""")
# A parser would turn these into spaces.
_WHITESPACE_REFERENCES = str.maketrans({"\t": "&#9;", "\n": "&#10;", "\r": "&#13;"})


class Vocabulary:
    """A task's markup, in XML or in tagged text. Names are compared in any letter case.

    `named` are the labels that the user's options name. An element with such a name is an entity,
    whatever the task says. `is_plain` XML has no vocabulary but its labels, like tagged text.
    """

    def __init__(
        self, task: Task, *, is_xml: bool, named: Sequence[str] = (), is_plain: bool = False
    ) -> None:
        self.task = task
        self._is_xml = is_xml
        self._named = named
        markup = task.markup
        structure = [*markup.structure, *markup.documents, *markup.outside, markup.wrapper or ""]
        structure += [*markup.notes, *markup.omitted]
        if is_xml:
            structure += markup.xml_structure
        self._structure = _folded(structure)
        others = markup.other_elements or ("markup" if task.labels else "labels")
        if is_plain or not is_xml:
            others = markup.other_plain_elements or others
        self._others_are_labels = others != "markup"
        self.presumes = is_xml and others == "presumed"

    def plain(self, name: str) -> str:
        """A name without its prefix. In tagged text, a colon is part of the name."""
        return local_name(name) if self._is_xml else name

    def rules_for(self, name: str) -> list[EntityElement]:
        """The task's `entity` entries for an element."""
        return [rule for rule in self.task.markup.entity if self._is_among(name, [rule.element])]

    def label_attributes(self, name: str) -> set[str]:
        """The attributes, in lower case, that may give an element its label."""
        return {rule.attribute.lower() for rule in self.rules_for(name) if rule.attribute}

    def is_named(self, name: str) -> bool:
        """Whether the user's options name an element as a label."""
        return label_among(self.plain(name), self._named)

    def is_declared(self, name: str) -> bool:
        """Whether the user or the task names an element as a label, or an `entity` entry does."""
        if self.is_named(name) or self.task.declares(self.plain(name)):
            return True
        return bool(self.rules_for(name))

    def is_common(self, name: str) -> bool:
        """Whether an element bears a name that is widely used for entities."""
        return label_among(self.plain(name), self.task.markup.common_labels)

    def is_structure(self, name: str) -> bool:
        """Whether the task names an element as anything that is not an entity."""
        return self.plain(name).casefold() in self._structure

    def is_unknown(self, name: str) -> bool:
        """Whether the task does not name an element at all."""
        return not self.is_structure(name) and not self.is_declared(name)

    def is_label(self, name: str) -> bool:
        """Whether an element that no `entity` entry covers is an entity, labelled by its name."""
        if self.is_named(name) or self.task.declares(self.plain(name)):
            return True
        return self._others_are_labels and not self.is_structure(name)

    def is_document(self, name: str) -> bool:
        """Whether an element starts a document."""
        return self._is_among(name, self.task.markup.documents)

    def is_paragraph(self, name: str) -> bool:
        """Whether an element starts a paragraph."""
        return self._is_among(name, self.task.markup.paragraphs)

    def is_block(self, name: str) -> bool:
        """Whether an element is a block or a break, whose tags part words."""
        is_listed = self.is_paragraph(name) or self._is_among(name, self.task.markup.blocks)
        return is_listed and not self.is_wrapper(name)

    def is_word(self, name: str) -> bool:
        """Whether an element holds one token."""
        return self._is_among(name, self.task.markup.words)

    def joins_for(self, name: str) -> list[JoinedElement]:
        """The task's entries on when an element parts no words."""
        return [join for join in self.task.markup.joined if self._is_among(name, [join.element])]

    def among(self, names: Sequence[str]) -> Callable[[str], bool]:
        """The test of whether an element has one of some names."""
        return partial(self._is_among, names=names)

    def is_outside(self, name: str) -> bool:
        """Whether an element's content is no running text, and so holds no entity."""
        return self._is_among(name, self.task.markup.outside)

    def is_wrapper(self, name: str) -> bool:
        """Whether an element is the one that holds an entity's text, inside the entity's own."""
        wrapper = self.task.markup.wrapper
        return wrapper is not None and self._is_among(name, [wrapper])

    def markers(self, label: str) -> tuple[str, str]:
        """The start and end tag that the task would read as this label."""
        name, values = self._element_for(label)
        start_tag = with_attributes(f"<{name}>", values)
        wrapper = self.task.markup.wrapper
        if wrapper and self._is_xml:
            return f"{start_tag}<{wrapper}>", f"</{wrapper}></{name}>"
        return start_tag, f"</{name}>"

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
            values = {} if value is None else {str(rule.attribute): value}
            if rule.namespace:
                values["xmlns"] = rule.namespace
            return rule.element, values
        if _PLAIN_NAME.fullmatch(label) and self.is_label(label) and not self.rules_for(label):
            return label, {}
        for rule in self.task.markup.entity:
            # The vocabulary's own way to mark any type, as TEI's `rs` is.
            if rule.attribute and rule.labels is None and self.is_structure(rule.element):
                return rule.element, {rule.attribute: label}
        return "entity", {"type": label}

    def _is_among(self, name: str, names: Sequence[str]) -> bool:
        return self.plain(name).casefold() in _folded(names)


def named_labels(task: Task, settings: ReadingSettings) -> list[str]:
    """The elements that the user's options make entities.

    A map serves both sides of a comparison, so it does not overrule a task that knows the markup.
    """
    if task.presumes:
        return [*settings.labels, *settings.label_map]
    return list(settings.labels)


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
    # The former value was a DTD's default.
    return with_attributes(tag, {attribute: value})


def with_attributes(tag: str, values: Mapping[str, str]) -> str:
    """A start tag with those of some attributes that it lacks, and that have a name in XML."""
    if not tag.startswith("<") or tag.startswith("</"):
        return tag
    present = attributes(tag)
    added = "".join(
        f' {name}="{escape(value).translate(_WHITESPACE_REFERENCES)}"'
        for name, value in values.items()
        if name.lower() not in present and _ATTRIBUTE_NAME.fullmatch(name)
    )
    inside = _BEFORE_TAG_END.match(tag)
    assert inside is not None  # the pattern may match nothing
    return inside[0] + added + tag[inside.end() :]
