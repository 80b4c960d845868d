"""A user's list of names for the dictionary."""

import csv
from collections.abc import Mapping, Sequence

from normalizer.formats.decoding import read_source
from normalizer.model.errors import AnnonormError
from normalizer.model.span_objects import label_fault
from normalizer.storage.listing import Location, one_resource


def checked_names(
    names: Mapping[str, str] | Location, encoding: str, labels: Sequence[str]
) -> Mapping[str, str]:
    """Each name's label, from a mapping or from a file."""
    if not isinstance(names, Mapping):
        names = _read_names(names, encoding, labels)
    for name, label in names.items():
        if not isinstance(name, str) or not name.strip():
            raise AnnonormError(f"The names include {name!r}, which is no name.")
        if fault := label_fault(label):
            raise AnnonormError(f"The names include {name!r}, {fault}.")
    return names


def _read_names(location: Location, encoding: str, labels: Sequence[str]) -> dict[str, str]:
    """Each name's label, which may be left out if only one of `labels` is possible."""
    file = one_resource(location)
    source, faults = read_source([file], [file.name], encoding)
    if faults:
        raise AnnonormError("The names cannot be read.", source.findings(faults))

    names: dict[str, str] = {}
    for _, _, line in source.text_lines(0):
        cells = _cells(line, file.path)
        if not cells:
            continue
        name, *given = cells
        if line.startswith("\t") and name in labels:
            raise AnnonormError(f"{file.path}: the label '{name}' stands on a line without a name.")
        possible = given or labels
        if len(possible) != 1 or _ends_in_label(name, possible[0]):
            raise AnnonormError(
                f"{file.path}: '{name}' needs one label, after a tab. "
                "For a list without labels, name one with --labels."
            )
        if names.setdefault(name, possible[0]) != possible[0]:
            raise AnnonormError(f"{file.path}: the name '{name}' has two labels.")
    if not names:
        raise AnnonormError(f"{file.path} holds no name.")
    return names


def _cells(line: str, path: str) -> list[str]:
    try:
        cells = next(csv.reader([line.strip()], delimiter="\t", strict=True))
    except csv.Error as error:
        advice = "Quote a name that starts with a quotation mark, as a spreadsheet does."
        raise AnnonormError(f"{path}: '{line.strip()}' cannot be read. {advice}") from error
    return [cell.strip() for cell in cells if cell.strip()]


def _ends_in_label(name: str, label: str) -> bool:
    """As a line does whose columns a comma or a semicolon parts."""
    return name.replace(" ", "").endswith((f",{label}", f";{label}"))
