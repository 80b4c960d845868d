"""The mentions of a training corpus, which tell seen spans from unseen ones."""

from dataclasses import dataclass, field
from functools import partial

from normalizer.formats.inputs import Annotated
from normalizer.formats.reader import Reader, require_sound
from normalizer.measures.groups import mentions_marked_in
from normalizer.measures.signature import Fingerprint
from normalizer.model.errors import AnnonormError
from normalizer.model.sums import Partial
from normalizer.running.batches import Batch, Batches
from normalizer.running.settings import JobSettings


@dataclass
class Training(Partial):
    """What scoring keeps of a training corpus."""

    mentions: set[bytes] = field(default_factory=set)
    fingerprint: Fingerprint = field(default_factory=Fingerprint)


def read_training(given: Annotated, settings: JobSettings) -> Training:
    """Read a training corpus as the reference is read."""
    reader = settings.reader
    batches = Batches([reader.open(given, "training")], reader)
    training = settings.runner.total(partial(_read_batch, reader), batches)
    if not training.mentions:
        raise AnnonormError("The training corpus holds no entity, so no mention is seen.")
    return training


def _read_batch(reader: Reader, batch: Batch) -> Training:
    corpus = require_sound(reader.read(batch.entries, batch.task))
    return Training(mentions_marked_in(corpus), Fingerprint.of(corpus))
