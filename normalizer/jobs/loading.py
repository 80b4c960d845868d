"""`load`: files as documents."""

from typing import Unpack

from normalizer.formats.inputs import Annotated
from normalizer.formats.reader import Reader
from normalizer.jobs.batches import Batch, batches
from normalizer.jobs.options import Options, Setup
from normalizer.model.corpus import Corpus
from normalizer.model.document import Document
from normalizer.model.errors import AnnonormError


def read_sound(reader: Reader, batch: Batch) -> Corpus:
    """The batch, unless any of its files cannot be trusted."""
    corpus = reader.read(batch.entries, batch.task)
    if faults := corpus.fatal_findings():
        raise AnnonormError("Some files cannot be read.", faults)
    return corpus


def load(*inputs: Annotated, **options: Unpack[Options]) -> list[Document]:
    """The documents in some files or folders, in any format."""
    reader = Setup.of(options).reader
    parts = batches(reader.open_all(inputs), reader)
    return [document for batch in parts for document in read_sound(reader, batch).documents()]
