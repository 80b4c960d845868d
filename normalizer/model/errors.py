"""The one exception that the library raises on purpose."""

from collections.abc import Collection, Sequence

from normalizer.model.findings import Finding

# What compiling a bad pattern raises, besides the `regex` module's own error.
PATTERN_ERRORS = (ValueError, RecursionError, OverflowError, KeyError)


class AnnonormError(Exception):
    """A job could not be done. `findings` locates the cause when it lies in a file."""

    def __init__(self, message: str, findings: Sequence[Finding] = ()) -> None:
        super().__init__(message, findings)
        self.message = message
        self.findings = tuple(findings)

    def __str__(self) -> str:
        return "\n".join([self.message, *map(str, self.findings[:10])])


def closest(word: str, known: Sequence[str], cutoff: float = 0.7) -> str | None:
    """The known word that is most like the given one, in any letter case, if any is like it."""
    if not known:
        return None
    from difflib import get_close_matches  # only a mistake pays for this import

    spelling = {name.casefold(): name for name in known}
    close = get_close_matches(word.casefold(), spelling, n=1, cutoff=cutoff)
    return spelling[close[0]] if close else None


def suggestion(word: str, known: Sequence[str]) -> str:
    """A "did you mean" for a word that is not among the known ones, or nothing."""
    like = closest(word, known)
    return f"Did you mean '{like}'?" if like else ""


def require_known(name: str, known: Collection[str], noun: str) -> None:
    """Refuse a name that is not among the known ones, and say which was perhaps meant."""
    if name not in known:
        advice = suggestion(str(name), list(known)) or f"Known: {', '.join(known)}."
        raise AnnonormError(f"There is no {noun} '{name}'. {advice}")
