"""Writing documents afresh, in each format that `convert` can make."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from html import escape

from normalizer.formats.format import Draft
from normalizer.formats.inline.vocabulary import Vocabulary
from normalizer.formats.standoff.brat import entity_lines
from normalizer.model.document import Document
from normalizer.tasks.task import load_task


@cache
def _markers(label: str) -> tuple[str, str]:
    return Vocabulary(load_task("generic"), is_xml=True).markers(label)


def _inline(document: Document, quote: Callable[[str], str]) -> Iterator[str]:
    text, done = document.text, 0
    unclosed: list[tuple[int, str]] = []
    for start, end, label in [*document.spans, (len(text), len(text), "")]:
        while unclosed and unclosed[-1][0] <= start:
            position, marker = unclosed.pop()
            yield quote(text[done:position]) + marker
            done = position
        yield quote(text[done:start])
        done = start
        if label:
            opening, closing = _markers(label)
            yield opening
            unclosed.append((end, closing))


def _element(name: str, draft: Draft, quote: Callable[[str], str]) -> str:
    given = "" if draft.id is None else f' id="{escape(draft.id)}"'
    return f"<{name}{given}>{''.join(_inline(draft.document, quote))}</{name}>\n"


def _xml(drafts: Sequence[Draft]) -> str:
    def quote(text: str) -> str:
        return escape(text, quote=False).replace("\r", "&#13;")

    body = "".join(_element("document", draft, quote) for draft in drafts)
    body = body if len(drafts) == 1 else f"<corpus>\n{body}</corpus>\n"
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}'


def _tagged(drafts: Sequence[Draft]) -> str:
    if len(drafts) == 1 and drafts[0].id is None:
        return "".join(_inline(drafts[0].document, str))
    return "".join(_element("doc", draft, str) for draft in drafts)


def _conll(drafts: Sequence[Draft]) -> str:
    lines = []
    for document, given, sentences in drafts:
        if given is not None:
            lines.append(f"# document_id = {given}\n")
        elif len(drafts) > 1:
            lines.append("-DOCSTART-\tO\n\n")
        spans = iter(document.spans)
        span = next(spans, None)
        for sentence in sentences:
            for start, end in sentence:
                while span and span.end <= start:
                    span = next(spans, None)
                tag = "O"
                if span and span.start <= start:
                    tag = f"{'B' if span.start == start else 'I'}-{span.label}"
                lines.append(f"{document.text[start:end]}\t{tag}\n")
            lines.append("\n")
    return "".join(lines)


def _jsonl(drafts: Sequence[Draft]) -> str:
    def record(document: Document, given: str | None) -> dict[str, object]:
        named = {} if given is None else {"id": given}
        spans = [span._asdict() for span in document.spans]
        meta = {"meta": dict(document.metadata)} if document.metadata else {}
        return {**named, "text": document.text, "spans": spans, **meta}

    lines = (json.dumps(record(*draft[:2]), ensure_ascii=False) for draft in drafts)
    # Some readers take these for line ends.
    return re.sub(
        "[\x85\u2028\u2029]", lambda c: f"\\u{ord(c[0]):04x}", "".join(f"{n}\n" for n in lines)
    )


def brat_files(document: Document) -> dict[str, str]:
    spans = ((span.start, span.label, document.mention(span)) for span in document.spans)
    return {".txt": document.text, ".ann": entity_lines(spans)}


WRITERS: dict[str, Callable[[Sequence[Draft]], str]] = {
    "xml": _xml,
    "tagged": _tagged,
    "conll": _conll,
    "jsonl": _jsonl,
}
