"""A two-column file that gives each document a category."""

import csv
import unicodedata

from normalizer.formats.files import check_encoding, read_files
from normalizer.model.errors import AnnonormError


def read_categories(path: str, encoding: str | None) -> dict[str, str]:
    """Columns are parted by a tab, a comma, a semicolon or spaces."""
    source, faults = read_files([(path, "")], check_encoding(encoding or "utf-8"))
    if faults:
        raise AnnonormError("The categories cannot be read.", source.findings(faults))
    categories: dict[str, str] = {}
    lines = [unicodedata.normalize("NFC", line.strip()) for _, _, line in source.text_lines(0)]
    delimiter = next((mark for mark in "\t;," if all(mark in line for line in lines)), None)
    for line in lines:
        try:
            cells = (
                next(csv.reader([line], delimiter=delimiter)) if delimiter else line.split(None, 1)
            )
        except csv.Error as error:
            raise AnnonormError(f"{path}: {error}.") from error
        cells = [cell.strip() for cell in cells if cell.strip()]
        if cells and len(cells) != 2:
            raise AnnonormError(f"{path}: '{line[:80]}' is not a document and its category.")
        if cells and categories.setdefault(*cells) != cells[1]:
            raise AnnonormError(f"{path}: the document '{cells[0]}' has two categories.")
    return categories
