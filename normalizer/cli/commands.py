"""The commands, each imported only when it is needed."""

from importlib import import_module

from normalizer.console.command import Command

# Each is a folder of `normalizer.jobs`, whose docstring is the command's summary.
COMMANDS = (
    "validate",
    "normalize",
    "score",
    "impact",
    "diff",
    "convert",
    "combine",
    "audit",
    "suggest",
    "tag",
    "rules",
    "tasks",
)


def command_named(name: str) -> Command:
    """One of `COMMANDS`."""
    command: Command = import_module(f"normalizer.jobs.{name}.command").COMMAND
    return command
