"""Running libxml2 so that it opens no file and no connection of its own.

libxml2 has one loader of files for the whole process. lxml puts its own in place for each parse,
and puts the former one back afterwards. So a parse that ends in one thread switches off the
resolver of a parse in another, and what needs a resolver must run alone.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn, TypeVar

from lxml import etree

Result = TypeVar("Result")
_EMPTY_XSD = b'<schema xmlns="http://www.w3.org/2001/XMLSchema"/>'
_INCLUDING_XSD = b"""
<schema xmlns="http://www.w3.org/2001/XMLSchema"><include schemaLocation="errand"/></schema>
"""


class _Turns:
    """Lets any number of parses run together, or one alone."""

    def __init__(self) -> None:
        self._entrance = threading.Lock()
        self._changed = threading.Condition()
        self._running = 0

    @contextmanager
    def together(self) -> Iterator[None]:
        with self._entrance, self._changed:
            self._running += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify()

    @contextmanager
    def alone(self) -> Iterator[None]:
        with self._entrance:
            with self._changed:
                self._changed.wait_for(lambda: not self._running)
            yield


_TURNS = _Turns()


def parse(content: bytes, parser: etree.XMLParser) -> etree._Element | None:
    """The root, if the parser builds a tree and finds one. Raises XMLSyntaxError."""
    with _TURNS.together():
        return etree.fromstring(content, parser)


def parse_alone(content: bytes, parser: etree.XMLParser) -> etree._Element | None:
    """Like `parse`, for a parser that loads DTDs, and so depends on its resolver."""
    with _TURNS.alone():
        return etree.fromstring(content, parser)


def feed(block: bytes, parser: etree.XMLParser) -> None:
    """Give a parser the next part of its document. Raises XMLSyntaxError."""
    with _TURNS.together():
        parser.feed(block)


def finish(parser: etree.XMLParser) -> etree._Element:
    """The root, once a parser has been fed everything. Raises XMLSyntaxError."""
    with _TURNS.together():
        return parser.close()


def refuse(url: str | None) -> NoReturn:
    """For a resolver: make an address count as a file that does not exist.

    Only an exception does that: after any other refusal, lxml lets libxml2 open the address.
    """
    # An XSD may do without an import, if libxml2's last error is that a file could not be opened.
    with suppress(OSError, etree.XMLSyntaxError):
        etree.parse(os.path.join(os.devnull, "nothing"), etree.XMLParser())
    raise FileNotFoundError(url)


def with_resolver(resolver: etree.Resolver, work: Callable[[], Result]) -> Result:
    """Do some work, during which the resolver serves every file that libxml2 asks for.

    lxml's DTD and RelaxNG take no resolver, but they use that of an XSD which is being compiled
    in their thread. The work is therefore done while a stand-in XSD waits for its include.
    """
    errand = _Errand(resolver, work)
    parser = etree.XMLParser()
    parser.resolvers.add(errand)
    with _TURNS.alone():
        etree.XMLSchema(etree.fromstring(_INCLUDING_XSD, parser))
    if errand.failure:
        raise errand.failure
    result: Result = errand.result
    return result


class _Errand(etree.Resolver):
    """Does some work at the first request, and hands those that come meanwhile to a resolver."""

    def __init__(self, resolver: etree.Resolver, work: Callable[[], object]) -> None:
        self._resolver = resolver
        self._work = work
        self._has_begun = False
        self.result: Any = None
        self.failure: BaseException | None = None

    def resolve(self, url: str | None, id: str | None, context: Any) -> Any:
        if self._has_begun:
            return self._resolver.resolve(url, id, context)
        self._has_begun = True
        try:
            self.result = self._work()
        except BaseException as error:  # lxml would swallow it
            self.failure = error
        return self.resolve_string(_EMPTY_XSD, context)
