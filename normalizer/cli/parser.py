"""The parser of the whole command line."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module

from normalizer.cli.commands import COMMANDS, command_named
from normalizer.console.flags import add_arguments, call_of
from normalizer.version import VERSION

_EPILOG = """\
A path is a file, a folder, an archive, a pipe or - for standard input.
Task and format are recognised from the files.
Exit status: 0 done and clean; 1 errors found, --check would change something, or diff differs;
2 the job could not be done."""


def parse(arguments: Sequence[str]) -> Callable[[], int]:
    """The command that some arguments ask for, ready to run. No other command is imported."""
    parser = ArgumentParser(
        prog="annonorm",
        description="Validate, normalize and score named-entity annotations.",
        epilog=_EPILOG,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"annonorm {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    chosen = next((name for name in arguments if name in COMMANDS), None)
    for name in COMMANDS:
        summary = import_module(f"normalizer.jobs.{name}").__doc__ or ""
        own_parser = commands.add_parser(
            name,
            help=summary[:1].lower() + summary[1:].rstrip("."),
            description=summary,
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        if name == chosen:
            # It loads NumPy, which --help does without, and which `run` must set up first.
            from normalizer.cli.layers import add_settings_flags, with_settings_file

            command = command_named(name)
            own_parser.epilog = "examples:\n" + "\n".join(f"  {line}" for line in command.examples)
            add_arguments(own_parser, command)
            add_settings_flags(own_parser, command)
    flags = vars(parser.parse_args(arguments))
    assert chosen is not None  # or else argparse has exited
    return partial(command.run, call_of(command, with_settings_file(chosen, flags)))
