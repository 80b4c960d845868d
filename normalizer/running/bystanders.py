"""Telling a job's earlier output, which it may replace, from a file that merely has its name."""

from collections.abc import Mapping

from normalizer.formats.decoding import read_source
from normalizer.formats.format import Format, Reading
from normalizer.formats.recognition import head_of, recognise
from normalizer.model.errors import AnnonormError
from normalizer.storage.listing import one_resource
from normalizer.storage.resources import InMemory, Resource, existing_file


def refuse_bystanders(
    contents: Mapping[str, bytes], named: str | None, format: Format, reading: Reading
) -> None:
    """Stop if one document's files would replace any that the user would not expect them to.

    Expected are the file that the user `named`, and what an earlier run can have written.
    """
    existing = [path for path in contents if existing_file(path)]
    if len(existing) > 1:
        return  # together they are a document in this format
    for path in existing:
        if path != named and not _is_earlier_output(path, contents[path], format, reading):
            raise AnnonormError(
                f"{path} is in the way: it is not a {format.name} document, so no earlier output. "
                "Choose another output, or remove it. No file was changed."
            )


def _is_earlier_output(path: str, content: bytes, format: Format, reading: Reading) -> bool:
    try:
        old = one_resource(path)
        if not old.size or (old.size == len(content) and old.read() == content):
            return True
        if format.is_grouped:
            return False
        shown = recognise(head_of(old, reading.settings.encoding))
        if shown is not None and shown.name == format.name:
            return True
        # A text without entities shows no format. Nothing is lost if the new file has that text.
        new = old._replace(size=len(content), stored=InMemory(content))
        return shown is None and _text_of(old, format, reading) == _text_of(new, format, reading)
    except (AnnonormError, OSError):
        return False


def _text_of(file: Resource, format: Format, reading: Reading) -> bytes:
    source, _ = read_source([file], [file.name], reading.settings.encoding)
    return format.read(source, reading).text
