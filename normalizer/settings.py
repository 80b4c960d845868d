"""Options, each declared once as a field of frozen settings.

The field's name is the API's keyword. Its `Flag` gives the command line's flag, whose name is also
the option's key in a table of settings.
"""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import MISSING, dataclass, field, fields
from enum import Enum, auto
from typing import Any, NamedTuple, Self, TypeVar

from normalizer.model.errors import AnnonormError, require_known, suggestion

Base = TypeVar("Base", bound="Settings")


class Takes(Enum):
    """What follows a flag."""

    VALUE = auto()
    NOTHING = auto()
    NAMES = auto()  # joined by commas, or with the flag repeated
    PAIRS = auto()  # OLD=NEW, in the same way
    VALUE_EACH_TIME = auto()  # the flag may be repeated
    SEVERAL_VALUES = auto()


class Flag(NamedTuple):
    """How an option is spelt and explained, and which values it allows."""

    help: str
    metavar: str | None = None
    takes: Takes = Takes.VALUE
    name: str | None = None  # where it is not the keyword, with hyphens
    letter: str | None = None
    choices: Collection[str] = ()
    noun: str | None = None  # what a message calls one of the choices
    parse: Callable[[str], Any] = str
    least: int | None = None  # of a number
    most: int | None = None
    is_input: bool = False  # its values may be paths that the job reads, so no output replaces them


class Option(NamedTuple):
    """A field of some settings that has a flag."""

    keyword: str
    flag: Flag
    section: str | None  # of the help
    is_required: bool

    @property
    def key(self) -> str:
        """The flag's name, without its dashes."""
        return self.flag.name or self.keyword.replace("_", "-")

    def checked(self, value: Any) -> Any:
        """The value in the form that settings keep. One that is not allowed is an error."""
        flag = self.flag
        if flag.takes is Takes.PAIRS:
            return dict(value)
        if flag.takes is Takes.NAMES:
            value = (value,) if isinstance(value, str) else tuple(value)
        if flag.choices:
            for name in value if flag.takes is Takes.NAMES else [value]:
                require_known(name, flag.choices, flag.noun or self.keyword)
        if flag.least is not None and value < flag.least:
            raise AnnonormError(f"--{self.key} must be at least {flag.least:,}.")
        if flag.most is not None and value > flag.most:
            raise AnnonormError(f"--{self.key} must be at most {flag.most:,}.")
        return value


def option(default: Any, flag: Flag) -> Any:
    """Declare a field that is also a flag. With the default MISSING, it is required."""
    if default is MISSING:
        return field(metadata={"flag": flag})
    return field(default_factory=lambda: default, metadata={"flag": flag})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The base of all settings. A field that is no `option` is for the API alone."""

    def __init_subclass__(cls, section: str | None = None) -> None:
        _SECTIONS[cls] = section

    def __post_init__(self) -> None:
        for declared in options_of(type(self)):
            value = getattr(self, declared.keyword)
            if value is not None:
                object.__setattr__(self, declared.keyword, declared.checked(value))

    @classmethod
    def layered(cls, *layers: Mapping[str, Any]) -> Self:
        """The defaults, overridden by each layer of keywords in turn. None overrides nothing."""
        known = [each.name for each in fields(cls)]
        given: dict[str, Any] = {}
        for layer in layers:
            for keyword, value in layer.items():
                if keyword not in known:
                    raise TypeError(f"Unknown option '{keyword}'. {suggestion(keyword, known)}")
                if value is not None:
                    given[keyword] = value
        return cls(**given)

    @classmethod
    def keywords(cls, table: Mapping[str, Any]) -> dict[str, Any]:
        """A layer of keywords, from these settings' part of a table whose keys are flags' names."""
        return {own.keyword: table[own.key] for own in options_of(cls) if own.key in table}

    def narrowed(self, base: type[Base]) -> Base:
        """Only the part that one of its base classes declares."""
        return base(**{each.name: getattr(self, each.name) for each in fields(base)})

    def input_paths(self) -> list[str]:
        """The paths of the files and folders that its options name for reading."""
        paths = []
        for declared in options_of(type(self)):
            value = getattr(self, declared.keyword)
            if declared.flag.is_input:
                values = value if isinstance(value, list | tuple) else [value]
                paths += [os.fspath(own) for own in values if isinstance(own, str | os.PathLike)]
        return paths


_SECTIONS: dict[type, str | None] = {}


def options_of(settings: type[Settings]) -> tuple[Option, ...]:
    """The options of some settings, each under the section of the class that declares it."""
    return tuple(
        Option(
            keyword=each.name,
            flag=each.metadata["flag"],
            section=_section_of(each.name, settings.__mro__),
            is_required=each.default_factory is MISSING,
        )
        for each in fields(settings)
        if "flag" in each.metadata
    )


def _section_of(keyword: str, classes: Iterable[type]) -> str | None:
    declaring = (each for each in classes if keyword in each.__annotations__)
    return _SECTIONS[next(declaring)]
