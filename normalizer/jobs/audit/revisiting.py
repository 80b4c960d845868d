"""Reading a batch again, for the examples, places and changes that the counts have called for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from normalizer.decisions.recording import Recorded
from normalizer.formats.reader import Reader
from normalizer.jobs.audit.counting import read_for_audit
from normalizer.jobs.audit.inconsistencies import Example, Occurrence
from normalizer.jobs.audit.majorities import Wishes, proposals_for
from normalizer.jobs.audit.sightings import Sighting, rows_of, spans_at
from normalizer.model.mentions import mentions_in_context
from normalizer.model.proposals import coordinates_of
from normalizer.model.sums import Partial
from normalizer.running.batches import Batch


class Errand(NamedTuple):
    """What is wanted of one batch."""

    batch: Batch
    examples: list[Sighting]
    places: list[Sighting]
    wishes: Wishes


@dataclass
class Revisited(Partial):
    """What was fetched from some batches."""

    examples: dict[Sighting, Example] = field(default_factory=dict)
    places: dict[Sighting, Occurrence] = field(default_factory=dict)
    recorded: Recorded = field(default_factory=Recorded)

    def places_of(self, sightings: Iterable[Sighting]) -> list[Occurrence]:
        """Where some things were seen; nothing if places were not asked for."""
        return [self.places[own] for own in sightings] if self.places else []


def errands(
    batches: Sequence[Batch],
    examples: Iterable[Sighting],
    places: Iterable[Sighting],
    wishes: Wishes,
) -> list[Errand]:
    """One for each batch of which anything is wanted."""
    by_batch = [Errand(batch, [], [], {}) for batch in batches]
    for sighting in dict.fromkeys(examples):
        by_batch[sighting.batch].examples.append(sighting)
    for sighting in dict.fromkeys(places):
        by_batch[sighting.batch].places.append(sighting)
    for sighting, own in wishes.items():
        by_batch[sighting.batch].wishes[sighting] = own
    return [errand for errand in by_batch if errand.examples or errand.places or errand.wishes]


def revisit(reader: Reader, with_documents: bool, errand: Errand) -> Revisited:
    """Carry out one errand."""
    corpus = read_for_audit(reader, errand.batch)
    shown = spans_at(corpus, errand.examples)
    shown_at = coordinates_of(corpus, rows_of(errand.examples), shown)
    examples = map(Example, *shown_at, mentions_in_context(corpus, shown))
    places = coordinates_of(corpus, rows_of(errand.places), spans_at(corpus, errand.places))
    proposed = [proposals_for(corpus, errand.wishes)] if errand.wishes else []
    return Revisited(
        examples=dict(zip(errand.examples, examples, strict=True)),
        places=dict(zip(errand.places, map(Occurrence, *places), strict=True)),
        recorded=Recorded.of(corpus, proposed, with_documents=with_documents),
    )
