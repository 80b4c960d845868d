"""The way back into a piece of a JSON file, whose new entries imitate the whole file's first."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from normalizer.formats.standoff.jsonl.origin import JsonOrigin
from normalizer.formats.standoff.jsonl.replacing import Model
from normalizer.model.corpus import Corpus
from normalizer.model.parts import WholeFileNeeded
from normalizer.model.source import File, Source


@dataclass(eq=False, kw_only=True)
class PieceOrigin(JsonOrigin):
    """Either all pieces of a file have an entry to imitate or none has, as that is a choice."""

    read: Callable[[Source], Corpus]

    @property
    def has_model(self) -> bool:
        """Whether the piece itself has such an entry."""
        return super()._usual_model() is not None

    def _usual_model(self) -> Model | None:
        (file,) = self.source.files
        assert file.part is not None
        if file.part.is_first or not self.has_model:
            return super()._usual_model()
        beginning = Source.of([File(file.path, file.name)], [file.part.whole.beginning])
        model = cast(JsonOrigin, self.read(beginning).origin)._usual_model()
        if model is None:
            raise WholeFileNeeded(file.path)
        return model
