"""`load`: files as documents."""

from typing import Unpack

from normalizer.formats.inputs import Annotated
from normalizer.model.corpus import Corpus
from normalizer.model.document import Document
from normalizer.model.errors import AnnonormError
from normalizer.running.batches import batches
from normalizer.running.options import Options, Setup


def require_sound(corpus: Corpus) -> Corpus:
    if faults := corpus.fatal_findings():
        raise AnnonormError("Some files cannot be read.", faults)
    return corpus


def load(*inputs: Annotated, **options: Unpack[Options]) -> list[Document]:
    """The documents in some files or folders, in any format."""
    reader = Setup.of(options).reader
    parts = batches(reader.open_all(inputs), reader)
    corpora = (require_sound(reader.read(batch.entries, batch.task)) for batch in parts)
    return [document for corpus in corpora for document in corpus.documents()]
