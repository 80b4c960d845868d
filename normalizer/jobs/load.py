"""`load`: files as documents."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from normalizer.formats.inputs import Annotated
from normalizer.formats.reader import Reader, require_sound
from normalizer.model.document import Document
from normalizer.model.sums import Partial
from normalizer.running.batches import Batch, Batches
from normalizer.running.inventory import Inventory, check_named_labels
from normalizer.running.settings import JobSettings


@dataclass
class _Loaded(Partial):
    documents: list[Document]
    inventory: Inventory


def load(*inputs: Annotated, **options: Any) -> list[Document]:
    """The documents in some inputs, in any format. The options are those of `JobSettings`."""
    settings = JobSettings.layered(options)
    reader = settings.reader
    batches = Batches(reader.open_all(inputs), reader)
    loaded = settings.runner.total(partial(_load_batch, reader), batches)
    check_named_labels(reader, batches.tasks, [loaded.inventory])
    return loaded.documents


def _load_batch(reader: Reader, batch: Batch) -> _Loaded:
    corpus = require_sound(reader.read(batch.entries, batch.task))
    return _Loaded(corpus.documents(), Inventory.of(corpus))
