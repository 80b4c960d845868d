"""A two-column file that gives each document a category."""

import csv
import unicodedata

from normalizer.formats.decoding import read_source
from normalizer.model.errors import AnnonormError
from normalizer.storage.listing import Location, one_resource

_DELIMITERS = "\t;,"
_SHOWN_CHARACTERS = 80


def read_categories(location: Location, encoding: str) -> dict[str, str]:
    """Each document's category. Columns are parted by a tab, a comma, a semicolon or spaces."""
    file = one_resource(location)
    source, faults = read_source([file], [file.name], encoding)
    if faults:
        raise AnnonormError("The categories cannot be read.", source.findings(faults))
    lines = [unicodedata.normalize("NFC", line.strip()) for _, _, line in source.text_lines(0)]
    delimiter = next((mark for mark in _DELIMITERS if all(mark in line for line in lines)), None)

    categories: dict[str, str] = {}
    for line in lines:
        try:
            cells = _cells(line, delimiter)
        except csv.Error as error:
            raise AnnonormError(f"{file.path}: {error}.") from error
        if not cells:
            continue
        if len(cells) != 2:
            shown = line[:_SHOWN_CHARACTERS]
            raise AnnonormError(f"{file.path}: '{shown}' is not a document and its category.")
        document, category = cells
        if categories.setdefault(document, category) != category:
            raise AnnonormError(f"{file.path}: the document '{document}' has two categories.")
    return categories


def _cells(line: str, delimiter: str | None) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter)) if delimiter else line.split(None, 1)
    return [cell.strip() for cell in cells if cell.strip()]
