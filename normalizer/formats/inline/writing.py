"""Writing documents afresh with tags in their text: the part that XML and tagged text share."""

from collections.abc import Callable, Iterator
from functools import cache
from html import escape

from normalizer.formats.format import Draft
from normalizer.formats.inline.vocabulary import Vocabulary, with_attributes
from normalizer.model.document import Document
from normalizer.tasks.task import load_task

Quote = Callable[[str], str]  # how a format spells plain text


def as_element(name: str, draft: Draft, quote: Quote, *, is_explicit: bool = False) -> str:
    """A document as an element of the given name, with its id if it has one, and a line end."""
    id_attribute = "" if draft.id is None else f' id="{escape(draft.id)}"'
    content = with_tags(draft.document, quote, is_explicit=is_explicit)
    return f"<{name}{id_attribute}>{content}</{name}>\n"


def with_tags(document: Document, quote: Quote, *, is_explicit: bool = False) -> str:
    """A document's text with its spans as tags. The spans are in reading order, and none cross.

    With `is_explicit`, a label is the type of an `entity`, and never an element's name.
    """
    if quote(document.text) == document.text:
        quote = str  # which spares most documents a call for each piece
    pieces = []
    done = 0
    for position, tag in _placed_tags(document, is_explicit):
        pieces.append(quote(document.text[done:position]))
        pieces.append(tag)
        done = position
    pieces.append(quote(document.text[done:]))
    return "".join(pieces)


def _placed_tags(document: Document, is_explicit: bool) -> Iterator[tuple[int, str]]:
    """Each start tag and end tag, after its position in the text."""
    ends: list[int] = []  # of the open spans, the innermost last
    end_tags: list[str] = []
    for start, end, label in document.spans:
        while ends and ends[-1] <= start:
            yield ends.pop(), end_tags.pop()
        if label:
            start_tag, end_tag = _tags_for(label, is_explicit)
            yield start, start_tag
            ends.append(end)
            end_tags.append(end_tag)
    while ends:
        yield ends.pop(), end_tags.pop()


def is_all_marked(document: Document) -> bool:
    """Whether it has several spans, and nothing but whitespace outside them."""
    if len(document.spans) < 2:
        return False
    done = 0
    for start, end, _ in document.spans:
        if document.text[done:start].strip():
            return False
        done = max(done, end)
    return not document.text[done:].strip()


@cache
def _tags_for(label: str, is_explicit: bool) -> tuple[str, str]:
    if is_explicit:
        return with_attributes("<entity>", {"type": label}), "</entity>"
    return Vocabulary(load_task("generic"), is_xml=True).markers(label)
