"""Other people's taggers: a function of a text, whose answer is checked and made into spans."""

import importlib
import operator
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from normalizer.model.document import Span, trimmed
from normalizer.model.errors import AnnonormError
from normalizer.model.span_objects import BadSpans, entities_of, read_spans

_FAILURES = (Exception, SystemExit)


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
        except BadSpans as answer:
            raise TaggerFault(f"The tagger '{self.name}' returned {answer}.") from None
        except _FAILURES as error:  # a generator fails only while its answer is read
            raise TaggerFault(f"The tagger '{self.name}' raised {_told(error)}.") from error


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


def _spans(answer: Any, text: str) -> list[Span]:
    if hasattr(answer, "ents"):
        if getattr(answer, "text", None) != text:
            raise BadSpans("a document whose text is not the one that it was given")
        answer = entities_of(answer)
    return read_spans(answer, text, partial(_markable, text))


def _markable(text: str, span: Span) -> Span:
    if span.start == span.end:
        raise BadSpans("which is empty")
    if text[span.start : span.end].isspace():
        raise BadSpans("which holds only white space")
    return trimmed(span, text)
