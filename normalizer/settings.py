"""Options, each declared once as a field of frozen settings.

The field's name is the API's keyword. Its `Flag` gives the command line's flag, whose name is also
the option's key in a settings file.
"""

import os
import reprlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from enum import Enum, auto
from numbers import Integral
from types import UnionType
from typing import Any, Literal, NamedTuple, Self, TypeVar, Union, get_args, get_origin

from normalizer.model.errors import AnnonormError, require_known, suggestion

Base = TypeVar("Base", bound="Settings")
_PLAIN_TYPES = (int, float, bytes, list, tuple, set, dict)


class Takes(Enum):
    """What follows a flag."""

    VALUE = auto()
    NOTHING = auto()
    NAMES = auto()  # joined by commas, or with the flag repeated
    PAIRS = auto()  # OLD=NEW, in the same way
    VALUE_EACH_TIME = auto()  # the flag may be repeated
    SEVERAL_VALUES = auto()


class Scope(Enum):
    """Where a settings file may set an option.

    The file acts unseen and may come with a download. So an option that writes, overwrites, permits
    a loss or runs code keeps the default, `NOWHERE`.
    """

    NOWHERE = auto()
    COMMAND = auto()  # in a command's own table
    SHARED = auto()  # at the top too, for all the commands that declare it so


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
    built_in: Callable[[], Sequence[str]] = tuple  # gives the values of an input that are no paths
    scope: Scope = Scope.NOWHERE
    # Against a settings file, giving it drops the keys that it `resets`, and takes its names out of
    # the key that it `opposes`.
    resets: Collection[str] = ()
    opposes: str | None = None


class Option(NamedTuple):
    """A field of some settings that has a flag."""

    keyword: str
    flag: Flag
    section: str | None  # of the help
    is_required: bool
    annotation: Any  # the field's type

    @property
    def key(self) -> str:
        """The flag's name, without its dashes."""
        return self.flag.name or self.keyword.replace("_", "-")

    def admits(self, value: object) -> bool:
        """Whether a value is of the field's type, whatever it may hold."""
        return _is_of_type(value, self.annotation)

    def checked(self, value: Any) -> Any:
        """The value in the form that settings keep. A string is read as on the command line.

        A wrong type is a TypeError. Any other value that is not allowed is an AnnonormError.
        """
        flag = self.flag
        value = self._converted(value)
        if flag.choices:
            for name in value if flag.takes is Takes.NAMES else [value]:
                require_known(name, flag.choices, flag.noun or self.keyword)
        if flag.least is not None and value < flag.least:
            raise AnnonormError(f"--{self.key} must be at least {flag.least:,}.")
        if flag.most is not None and value > flag.most:
            raise AnnonormError(f"--{self.key} must be at most {flag.most:,}.")
        return value

    def _converted(self, value: Any) -> Any:
        match self.flag.takes:
            case Takes.NOTHING:
                return self._as_switch(value)
            case Takes.NAMES:
                return self._as_names(value)
            case Takes.PAIRS:
                return self._as_pairs(value)
            case Takes.SEVERAL_VALUES if isinstance(value, str | os.PathLike):
                return (value,)
        if self.flag.parse is int:
            return self._as_whole_number(value)
        if isinstance(value, str):
            return self.flag.parse(value)
        # Other objects may well behave as the type that is asked for.
        if isinstance(value, _PLAIN_TYPES) and not self.admits(value):
            raise self._wrong_type(value, "a name or a path" if self.flag.is_input else "a string")
        return value

    def _as_switch(self, value: Any) -> bool:
        if isinstance(value, Iterable) or value not in (True, False):
            raise self._wrong_type(value, "True or False")
        return bool(value)

    def _as_whole_number(self, value: Any) -> int:
        if isinstance(value, bool) or not isinstance(value, Integral | str):
            raise self._wrong_type(value, "a whole number")
        try:
            return int(value)
        except ValueError:
            raise AnnonormError(f"--{self.key} takes a whole number, not '{value}'.") from None

    def _as_names(self, value: Any) -> tuple[str, ...]:
        if isinstance(value, str):
            return tuple(names_in(value))
        names = _strings(value)
        if names is None:
            raise self._wrong_type(value, "a list of strings, or one string with commas")
        return names

    def _as_pairs(self, value: Any) -> dict[str, str]:
        items = [value] if isinstance(value, str) else value
        if hasattr(value, "items"):
            items = value.items()
        pairs: dict[str, str] = {}
        for item in items if isinstance(items, Iterable) else [items]:
            if isinstance(item, str):
                pairs.update(pairs_in(item))
                continue
            pair = _strings(item)
            if pair is None or len(pair) != 2:
                raise self._wrong_type(value, "a dictionary of strings, or 'OLD=NEW,OLD=NEW'")
            old, new = pair
            pairs[old] = new
        return pairs

    def _wrong_type(self, value: object, wanted: str) -> TypeError:
        return TypeError(f"The option '{self.keyword}' takes {wanted}, not {reprlib.repr(value)}.")


def names_in(text: str) -> list[str]:
    """The names that commas part in a flag's value."""
    return [name.strip() for name in text.split(",") if name.strip()]


def pairs_in(text: str) -> list[tuple[str, str]]:
    """Each OLD=NEW in a flag's value."""
    pairs = []
    for item in names_in(text) or [""]:
        old, _, new = item.partition("=")
        if not old.strip() or not new.strip():
            raise AnnonormError(f"'{item}' is no pair. Write OLD=NEW, as in PER=pers,LOC=loc.")
        pairs.append((old.strip(), new.strip()))
    return pairs


def _strings(value: object) -> tuple[str, ...] | None:
    """The items of a collection of strings. None for anything else."""
    if not isinstance(value, Iterable):
        return None
    items = tuple(value)
    return tuple(map(str, items)) if all(isinstance(item, str) for item in items) else None


def _is_of_type(value: object, annotation: Any) -> bool:
    origin = get_origin(annotation)
    if origin in (Union, UnionType):
        return any(_is_of_type(value, member) for member in get_args(annotation))
    if origin is Literal:
        return value in get_args(annotation)
    try:
        return isinstance(value, origin or annotation)
    except TypeError:  # not every type can be tested at run time
        return True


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
            annotation=each.type,
        )
        for each in fields(settings)
        if "flag" in each.metadata
    )


def _section_of(keyword: str, classes: Iterable[type]) -> str | None:
    declaring = (each for each in classes if keyword in each.__annotations__)
    return _SECTIONS[next(declaring)]
