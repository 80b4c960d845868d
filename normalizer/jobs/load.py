"""`load`: files as documents."""

from functools import partial
from typing import Any

from normalizer.formats.inputs import Annotated
from normalizer.formats.reader import Reader, require_sound
from normalizer.model.document import Document
from normalizer.running.batches import Batch, batches_of
from normalizer.running.settings import JobSettings


def load(*inputs: Annotated, **options: Any) -> list[Document]:
    """The documents in some inputs, in any format. The options are those of `JobSettings`."""
    settings = JobSettings.layered(options)
    reader = settings.reader
    batches = batches_of(reader.open_all(inputs), reader)
    return settings.runner.total(partial(_documents_in, reader), batches)


def _documents_in(reader: Reader, batch: Batch) -> list[Document]:
    return require_sound(reader.read(batch.entries, batch.task)).documents()
