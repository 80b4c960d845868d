"""A command's flags, made from the declarations of its options."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from normalizer.console.command import Call, Command
from normalizer.settings import Option, Takes, options_of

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


def call_of(command: Command, parsed: Namespace) -> Call[Any]:
    """What a parsed command line asks for. It holds only the options that were given."""
    given = vars(parsed)
    return Call(
        operands=given[_OPERANDS] or (),
        options=command.settings.keywords(given),
        display=command.display.layered(command.display.keywords(given)),
    )


def _options_in_order(command: Command) -> list[Option]:
    """The command's own options first, and those that all jobs share last."""
    sections: dict[str | None, list[Option]] = {}
    for declared in (*options_of(command.settings), *options_of(command.display)):
        if declared.key not in command.left_out:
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
        Takes.NAMES: with_value | {"action": "extend", "type": _names},
        Takes.PAIRS: with_value | {"action": "extend", "type": _pairs},
        Takes.VALUE_EACH_TIME: with_value | {"action": "append"},
        Takes.SEVERAL_VALUES: with_value | {"nargs": "+"},
    }
    return by_kind[flag.takes]


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _pairs(text: str) -> list[tuple[str, str]]:
    pairs = []
    for item in _names(text) or [""]:
        old, _, new = item.partition("=")
        if not old.strip() or not new.strip():
            raise ArgumentTypeError("write OLD=NEW, as in PER=pers,LOC=loc")
        pairs.append((old.strip(), new.strip()))
    return pairs
