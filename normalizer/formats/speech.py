"""What the speech formats share."""

from normalizer.formats.format import Reading


def is_unscored(reading: Reading, show: str, start: float, end: float) -> bool:
    """Whether the middle of a word or segment lies in a time that the reference does not score."""
    middle = (start + end) / 2
    unscored_times = reading.unscored.get(show, ())
    return any(low <= middle < high for low, high in unscored_times)
