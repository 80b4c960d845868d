"""A command's flags, made from the declarations of its options."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from collections.abc import Mapping
from typing import Any

from normalizer.console.command import Call, Command
from normalizer.model.errors import AnnonormError
from normalizer.settings import Option, Takes, names_in, pairs_in

_OPERANDS = "operands"


def add_arguments(parser: ArgumentParser, command: Command) -> None:
    """Give a parser a command's operands and flags."""
    for operand in command.operands:
        parser.add_argument(
            _OPERANDS,
            action="extend",
            nargs=operand.nargs,
            metavar=operand.metavar,
            help=operand.help,
        )
    groups: dict[str | None, Any] = {None: parser}
    alternatives = parser.add_mutually_exclusive_group() if command.at_most_one_of else None
    for declared in _options_in_order(command):
        if declared.section not in groups:
            groups[declared.section] = parser.add_argument_group(declared.section)
        is_alternative = alternatives and declared.key in command.at_most_one_of
        group: Any = alternatives if is_alternative else groups[declared.section]
        letters = [f"-{declared.flag.letter}"] if declared.flag.letter else []
        is_required = declared.is_required or declared.key in command.required
        keywords = _argparse_keywords(declared)
        group.add_argument(*letters, f"--{declared.key}", required=is_required, **keywords)


def operands_in(given: Mapping[str, Any]) -> list[str]:
    """The operands of a parsed command line."""
    return given[_OPERANDS] or []


def call_of(command: Command, given: Mapping[str, Any]) -> Call[Any]:
    """What some operands and options, by their keys, ask for. It holds no default."""
    return Call(
        operands=operands_in(given),
        options=command.settings.keywords(given),
        display=command.display.layered(command.display.keywords(given)),
    )


def _options_in_order(command: Command) -> list[Option]:
    """The command's own options first, and those that all jobs share last."""
    sections: dict[str | None, list[Option]] = {}
    for declared in command.options.values():
        sections.setdefault(declared.section, []).append(declared)
    options = [declared for section in reversed(sections.values()) for declared in section]
    # The usage line shows alternatives as such only if they stand together.
    return sorted(options, key=lambda declared: declared.key not in command.at_most_one_of)


def _argparse_keywords(declared: Option) -> dict[str, Any]:
    flag = declared.flag
    # An option that is not given is absent, so that it overrides no other layer.
    common = {"dest": declared.key, "default": SUPPRESS, "help": flag.help}
    listed_choices = "{" + ",".join(flag.choices) + "}" if flag.choices else None
    with_value = common | {
        "metavar": flag.metavar or listed_choices,
        "type": flag.parse,
    }
    by_kind: dict[Takes, dict[str, Any]] = {
        Takes.NOTHING: common | {"action": "store_true"},
        Takes.VALUE: with_value,
        Takes.NAMES: with_value | {"action": "extend", "type": names_in},
        Takes.PAIRS: with_value | {"action": "extend", "type": _pairs},
        Takes.VALUE_EACH_TIME: with_value | {"action": "append"},
        Takes.SEVERAL_VALUES: with_value | {"nargs": "+"},
    }
    return by_kind[flag.takes]


def _pairs(text: str) -> list[tuple[str, str]]:
    try:
        return pairs_in(text)
    except AnnonormError as error:
        raise ArgumentTypeError(error.message) from error
