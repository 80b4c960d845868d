"""What each XML document says of itself, up to the end of its root's start tag."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from normalizer.formats.head import Head
from normalizer.formats.inline.lexer import attributes
from normalizer.formats.inline.subsets import NO_SUBSETS, Subsets
from normalizer.formats.inline.xml_parsing import Parsed
from normalizer.model import utf8
from normalizer.model.arrays import ints
from normalizer.model.source import Source
from normalizer.tasks.task import Task, recognise_task

_COMMENT = re.compile(r"<!--.*?-->|<\?.*?\?>", re.DOTALL)
_DOCTYPE = re.compile(r"""<!DOCTYPE\s+[^\s\[>]+(?:\s+\w+\s+(?P<id>"[^"]*"|'[^']*'))?[^\[>]*""")
_BEARS_ON_ATTRIBUTES = re.compile(rb"<!(?:ATTLIST|ENTITY\s+[^\s%]+\s+[\"'])")

# Vocabularies that mark no entities inline, each with a sign in its DOCTYPE, namespace or root.
_KNOWN = {
    "DocBook": r"docbook",
    "JATS": r"JATS|//NLM//DTD (?:Journal|Book|BITS)|jats\.nlm|dtd\.nlm\.nih\.gov/(?:pub|arch)",
    "PubMed XML": r"PubmedArticle|MedlineCitation",
    "HTML": r"w3\.org/1999/xhtml|DOCTYPE\s+html",
    "UIMA XMI": r"omg\.org/XMI",
    "a GATE document": r"<GateDocument",
    "FoLiA": r"ilk\.uvt\.nl/folia",
    "WebLicht's TCF": r"dspin\.de/data",
    "ALTO": r"loc\.gov/standards/alto",
    "PAGE XML": r"primaresearch\.org/PAGE",
    "an office document": r"openxmlformats\.org|opendocument:xmlns",
    "a US patent from before 2005": r"<PATDOC|<patent-application-publication",
}


class Foreign(NamedTuple):
    """A vocabulary that a document declares, and that its task does not describe."""

    description: str
    is_known: bool  # if not, it may well be the annotators' own


class Prologs:
    """The beginnings of a source's documents. One without a root has an empty range for it."""

    def __init__(self, source: Source, parsed: Parsed) -> None:
        self._data = source.data
        self._documents = parsed.documents
        tags = parsed.tags
        first_tags = tags.count_before(self._documents.bounds)
        with_tags = np.flatnonzero(np.diff(first_tags))
        self.root_starts = self._documents.starts.copy()
        self.root_ends = self._documents.starts.copy()
        self.root_starts[with_tags] = tags.start[first_tags[with_tags]]
        self.root_ends[with_tags] = tags.end[first_tags[with_tags]]

    def subsets(self) -> Subsets:
        """The internal subsets that declare attributes, or entities that their values may use."""
        prologs = utf8.slices(self._data, self._documents.starts, self.root_starts)
        wanted = [own for own in dict.fromkeys(prologs) if _BEARS_ON_ATTRIBUTES.search(own)]
        if not wanted:
            return NO_SUBSETS
        code_of = {prolog: code for code, prolog in enumerate(wanted, 1)}
        codes = ints(code_of.get(prolog, 0) for prolog in prologs)
        return Subsets(self._documents.bounds, codes, [b"", *map(bytes.lstrip, wanted)])

    def common_task(self) -> Task | None:
        """The built-in task that recognises all the documents, if there is one."""
        common = None
        for document in range(len(self.root_starts)):
            task = recognise_task(Head(None, self._beginning(document)).clues("xml"))
            if not task.recognise or common not in (None, task):
                return None
            common = task
        return common

    def foreign(self) -> dict[int, Foreign]:
        """By document, the vocabulary that its DOCTYPE, its root or the root's namespace shows."""
        starts = self._documents.starts
        prologs = utf8.strings(self._data, starts, self.root_starts)
        roots = utf8.strings(self._data, self.root_starts, self.root_ends)
        found = {}
        for document, (prolog, root) in enumerate(zip(prologs, roots, strict=True)):
            if own := _foreign_vocabulary(prolog, root):
                found[document] = own
        return found

    def _beginning(self, document: int) -> str:
        start = self._documents.starts[document]
        return self._data[start : self.root_ends[document]].decode(errors="replace")


def _foreign_vocabulary(prolog: str, root_tag: str) -> Foreign | None:
    name, *_ = root_tag.strip("</>").split() or [""]
    namespace = ""
    if "xmlns" in root_tag:
        prefix, colon, _ = name.partition(":")
        namespace = attributes(root_tag).get(f"xmlns:{prefix}".lower() if colon else "xmlns", "")
    doctype = _DOCTYPE.search(_COMMENT.sub("", prolog)) if "<!DOCTYPE" in prolog else None
    return _judged(name, namespace, doctype[0] if doctype else "")


@lru_cache(maxsize=256)
def _judged(root: str, namespace: str, doctype: str) -> Foreign | None:
    signs = f"{doctype} <{root} {namespace}"
    for description, sign in _KNOWN.items():
        if re.search(sign, signs, re.IGNORECASE):
            return Foreign(description, is_known=True)
    if namespace:
        return Foreign(f"XML in the namespace {namespace}", is_known=False)
    if (declared := _DOCTYPE.match(doctype)) and declared["id"]:
        return Foreign(f"XML that follows the DTD {declared['id']}", is_known=False)
    return None
