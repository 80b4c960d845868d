"""The layers that a file's header declares, and the choice of the one that holds the entities."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from normalizer.formats.standoff.countings import Range
from normalizer.model.findings import Fault

SPAN = "SP"
RELATION = "RL"
CHAIN = "CH"
FIRST_COLUMN = 4  # after a token's number, offsets and text
_BUILT_IN = "de.tudarmstadt.ukp.dkpro.core.api."
_NAMED_ENTITY = f"{_BUILT_IN}ner.type.NamedEntity"
_SLOT_ROLE = "ROLE_"
IDENTIFIER = "identifier"  # the feature that links an entity to a knowledge base
_NUMBER = re.compile(r"-?[0-9]{1,9}")


class UnreadableError(Exception):
    """Why a file cannot be read."""

    def __init__(self, code: str, place: Range, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.fault = Fault(code, *place, message, hint)


class Layer(NamedTuple):
    """A layer. Its cells go by their index among those of all layers."""

    kind: str
    name: str
    cells: range
    features: dict[str, int]  # the cell of each that holds a plain value
    slot_targets: list[int]

    @classmethod
    def declared(cls, kind: str, declaration: str, first_cell: int) -> "Layer":
        """The layer that a line of the header declares. One without features still has a cell."""
        name, *columns = declaration.rstrip("|").split("|")
        cells = range(first_cell, first_cell + max(len(columns), 1))
        features = {}
        slot_targets = []
        for cell, column in zip(cells, columns, strict=False):
            if column.startswith(_SLOT_ROLE):
                slot_targets.append(cell + 1)
            elif cell not in slot_targets:
                features[column] = cell
        return cls(kind, name, cells, features, [own for own in slot_targets if own in cells])

    @property
    def short_name(self) -> str:
        """The name without its package."""
        return self.name.rpartition(".")[2]

    @property
    def is_custom(self) -> bool:
        """Whether a project defined it. The others hold parts of speech, lemmas and the like."""
        return not self.name.startswith(_BUILT_IN)


class Choice(NamedTuple):
    """The layer of the entities, and the feature with their labels, if it has any."""

    layer: Layer
    feature: str | None

    def __str__(self) -> str:
        name = self.layer.short_name
        return f"{name}.{self.feature}" if self.feature else name


def choose(layers: Sequence[Layer], column: str | int | None, place: Range) -> Choice | None:
    """What `--column` names or else the header shows. None if the file has no such annotation."""
    span_layers = [layer for layer in layers if layer.kind == SPAN]
    wanted = str(column or "")
    if not layers or not (span_layers or wanted):
        return None
    if wanted:
        choices = _named(span_layers, wanted, layers[-1].cells.stop)
    else:
        choices = _evident(span_layers)
    if len(choices) == 1:
        return choices[0]
    if not choices and _names_entity_layer(wanted):
        return None  # INCEpTION leaves out a layer that a document does not use
    if not wanted:
        message = "The file does not show which layer and feature hold the entities."
    elif choices:
        message = f"'{wanted}' names several features."
    else:
        message = f"The file has no span layer or feature '{wanted}'."
    raise UnreadableError("unknown-format", place, message, how_to_choose(span_layers))


def how_to_choose(layers: Sequence[Layer]) -> str:
    """A hint that lists all that `--column` can name."""
    names = [str(choice) for layer in layers if layer.kind == SPAN for choice in _choices(layer)]
    return f"Name one with --column: {', '.join(names)}." if names else "It has no span layer."


def _choices(layer: Layer) -> list[Choice]:
    return [Choice(layer, feature) for feature in layer.features] or [Choice(layer, None)]


def _evident(layers: Sequence[Layer]) -> list[Choice]:
    named = [layer for layer in layers if layer.short_name == "NamedEntity"]
    only = layers if len(layers) == 1 and layers[0].is_custom else []
    return [choice for layer in named or only for choice in _label_choices(layer)]


def _label_choices(layer: Layer) -> list[Choice]:
    """The features of a layer that may hold its labels."""
    if layer.name == _NAMED_ENTITY and "value" in layer.features:
        return [Choice(layer, "value")]
    others = [choice for choice in _choices(layer) if choice.feature != IDENTIFIER]
    return others or [Choice(layer, None)]


def _named(layers: Sequence[Layer], wanted: str, cell_count: int) -> list[Choice]:
    if _NUMBER.fullmatch(wanted):
        number = int(wanted)
        cell = number - FIRST_COLUMN if number > 0 else cell_count + number
        choices = (choice for layer in layers for choice in _choices(layer))
        return [choice for choice in choices if _cell_of(choice) == cell]
    wanted = wanted.casefold()
    for layer in layers:
        if wanted in (layer.name.casefold(), layer.short_name.casefold()):
            return _label_choices(layer)
    return [own for layer in layers for own in _choices(layer) if wanted in _spellings(own)]


def _cell_of(choice: Choice) -> int:
    return choice.layer.features.get(choice.feature or "", choice.layer.cells.start)


def _spellings(choice: Choice) -> Iterator[str]:
    if choice.feature:
        yield choice.feature.casefold()
        for name in (choice.layer.name, choice.layer.short_name):
            for separator in ".|:":
                yield f"{name}{separator}{choice.feature}".casefold()


def _names_entity_layer(wanted: str) -> bool:
    layer = Layer.declared(SPAN, f"{_NAMED_ENTITY}|value", 0)
    return not _NUMBER.fullmatch(wanted) and bool(_named([layer], wanted, 1)) and wanted != "value"
