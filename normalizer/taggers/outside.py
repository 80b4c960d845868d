"""Other people's taggers: a function of a text, whose answer is checked and made into spans."""

import importlib
import operator
import os
import re
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple

from normalizer.model.document import Span, trimmed
from normalizer.model.errors import AnnonormError

# The names that an item may have for each part. spaCy's come first, since its `start` and `end`
# count tokens and its `label` is a hash.
_START = ("start_char", "start")
_END = ("end_char", "end")
_LABEL = ("label_", "entity_group", "label")
_TAG = "entity"  # of one token, from a transformers pipeline that does not aggregate

_OUTSIDE = "O"
_OPENING = ("B-", "S-", "U-")
_CLOSING = ("E-", "L-", "S-", "U-")
_PREFIXES = ("I-", *_OPENING, *_CLOSING)
_PIECE = "##"  # what WordPiece puts before the rest of a word
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_FAILURES = (Exception, SystemExit)
_SHOWN = 160  # characters of a bad item


class TaggerFault(AnnonormError):
    """An outside tagger failed on a text, or returned something other than spans of it."""


class Outside:
    """A tagger made of a callable, or of the one that "MODULE:FUNCTION" names."""

    def __init__(self, function: Callable[[str], Any] | str) -> None:
        self.name = function if isinstance(function, str) else _name_of(function)
        self._function = _imported(function) if isinstance(function, str) else function
        if not callable(self._function):
            raise AnnonormError(f"The tagger '{self.name}' is not callable.")
        self.paths = _module_paths(function) if isinstance(function, str) else []

    def __call__(self, text: str) -> list[Span]:
        """The function's spans in order, without white space at their edges."""
        try:
            return sorted(_spans(self._function(text), text))
        except _BadAnswer as answer:
            raise TaggerFault(f"The tagger '{self.name}' returned {answer}.") from None
        except _FAILURES as error:  # a generator fails only while its answer is read
            raise TaggerFault(f"The tagger '{self.name}' raised {_told(error)}.") from error


def label_fault(label: object) -> str | None:
    """What keeps a value from being a label, in words that can follow what bears it."""
    if not isinstance(label, str | None):
        return f"whose label is {_shown(label)} and not a string"
    if not label or label.isspace():
        return "which has no label"
    if _UNPRINTABLE.search(label):
        return f"whose label, {label!r}, holds a character that cannot be printed"
    return None


class _BadAnswer(Exception):
    """What is wrong with an answer, in words that can follow "returned"."""


class _Token(NamedTuple):
    """A token of a transformers pipeline, whose span has a tag such as B-PER for its label."""

    span: Span
    is_piece: bool

    @property
    def label(self) -> str:
        tag = self.span.label
        return tag[2:] if tag.startswith(_PREFIXES) else tag

    def ends_word_of(self, last: "_Token") -> bool:
        """Whether it is a further piece of the word that the last token is in."""
        return self.is_piece and self.span.start == last.span.end

    def continues(self, last: "_Token", text: str) -> bool:
        """Whether its tag and its place carry on the last token's entity."""
        if self.span.label.startswith(_OPENING) or last.span.label.startswith(_CLOSING):
            return False
        if self.label != last.label or self.span.start < last.span.start:
            return False
        # A pipeline leaves out the tokens that are in no entity.
        return not text[last.span.end : self.span.start].strip()


def _name_of(function: object) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def _imported(name: str) -> Any:
    module, _, attribute = name.partition(":")
    is_path = "/" in module or module.endswith(".py")
    if not module or not attribute or is_path:
        raise AnnonormError(f"Name a tagger as MODULE:FUNCTION, such as mine:tag, not '{name}'.")
    # The folder stays on the path, for what the function imports only when it is called.
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    importlib.invalidate_caches()
    try:
        return operator.attrgetter(attribute)(importlib.import_module(module))
    except _FAILURES as error:
        raise AnnonormError(f"The tagger '{name}' cannot be imported: {_told(error)}.") from error


def _module_paths(name: str) -> list[str]:
    """The file that a named function was imported from, if it has one."""
    module, _, _ = name.partition(":")
    path = getattr(sys.modules.get(module), "__file__", None)
    return [path] if path else []


def _told(error: BaseException) -> str:
    """An exception's kind and message, on one line."""
    message = " ".join(str(error).split()).rstrip(".")
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def _spans(answer: Any, text: str) -> Iterator[Span]:
    tokens = []
    for number, item in enumerate(_items(answer, text), 1):
        try:
            if _is_token(item):
                tokens.append(_token(item, text))
            elif _part(item, "entity_group") != _OUTSIDE:
                yield _span(item, text)
        except _BadAnswer as fault:
            raise _BadAnswer(f"{_shown(item)} as item {number}, {fault}") from None
    yield from _joined(tokens, text)


def _items(answer: Any, text: str) -> Iterable[Any]:
    if hasattr(answer, "ents"):
        if getattr(answer, "text", None) != text:
            raise _BadAnswer("a document whose text is not the one that it was given")
        answer = answer.ents
    if isinstance(answer, str | bytes | Mapping) or not isinstance(answer, Iterable):
        raise _BadAnswer(f"{_shown(answer)}, which is not a list of spans")
    return answer


def _part(item: Any, *names: str) -> Any:
    """The first of these keys or attributes that an item has, or None."""
    if isinstance(item, Mapping):
        return next((item[name] for name in names if name in item), None)
    return next((getattr(item, name) for name in names if hasattr(item, name)), None)


def _is_token(item: Any) -> bool:
    return _part(item, _TAG) is not None and _part(item, *_LABEL) is None


def _token(item: Any, text: str) -> _Token:
    span = _checked(_part(item, *_START), _part(item, *_END), _part(item, _TAG), text)
    if span.label in _PREFIXES:
        raise _BadAnswer("whose tag has no label")
    is_piece = str(_part(item, "word")).startswith(_PIECE)
    return _Token(span, is_piece)


def _span(item: Any, text: str) -> Span:
    start = _part(item, *_START)
    if start is not None or isinstance(item, Mapping):
        span = _checked(start, _part(item, *_END), _part(item, *_LABEL), text)
    elif isinstance(item, Sequence) and not isinstance(item, str) and len(item) == 3:
        span = _checked(item[0], item[1], item[2], text)
    else:
        raise _BadAnswer("which is not a start, an end and a label")
    if span.start == span.end:
        raise _BadAnswer("which is empty")
    if text[span.start : span.end].isspace():
        raise _BadAnswer("which holds only white space")
    return trimmed(span, text)


def _checked(start: Any, end: Any, label: Any, text: str) -> Span:
    for name, offset in (("start", start), ("end", end)):
        if offset is None:
            raise _BadAnswer(f"which has no {name}")
        if not _is_integer(offset):
            raise _BadAnswer(f"whose {name} is {_shown(offset)} and not an integer")
        if not 0 <= offset <= len(text):
            raise _BadAnswer(f"whose {name}, {offset}, is outside a text of {len(text)} characters")
    if end < start:
        raise _BadAnswer("which ends before it starts")
    if fault := label_fault(label):
        raise _BadAnswer(fault)
    return Span(int(start), int(end), str(label))


def _is_integer(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _joined(tokens: Sequence[_Token], text: str) -> list[Span]:
    """The entities that tagged tokens make up."""
    spans: list[Span] = []
    last = None
    for token in _whole_words(tokens):
        if last and token.continues(last, text):
            spans[-1] = spans[-1]._replace(end=token.span.end)
        else:
            spans.append(token.span._replace(label=token.label))
        last = token
    # A token may be mere white space, as a tokenizer of bytes makes it.
    entities = (trimmed(span, text) for span in spans if span.label != _OUTSIDE)
    return [span for span in entities if span.start < span.end]


def _whole_words(tokens: Sequence[_Token]) -> list[_Token]:
    """Each word under its first piece's tag, as models are trained on no other."""
    words: list[_Token] = []
    for token in tokens:
        if words and token.ends_word_of(words[-1]):
            span = words[-1].span._replace(end=token.span.end)
            words[-1] = words[-1]._replace(span=span)
        else:
            words.append(token)
    return words


def _shown(value: object) -> str:
    """A value as Python writes it, shortened and on one line."""
    return textwrap.shorten(repr(value)[: 2 * _SHOWN], _SHOWN, placeholder="…")
