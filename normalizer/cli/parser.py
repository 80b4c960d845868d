"""The parser of the whole command line."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from importlib import import_module

from normalizer.version import VERSION

_COMMANDS = "validate normalize score impact convert combine audit suggest rules tasks"
_EPILOG = """\
A path is a file or a folder. Task and format are recognised from the files.
Exit status: 0 done and clean; 1 errors found, or --check would change something;
2 the job could not be done."""


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="annonorm",
        description="Validate, normalize and score named-entity annotations.",
        epilog=_EPILOG,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"annonorm {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _COMMANDS.split():
        module = import_module(f"normalizer.jobs.{name}.command")
        summary, _, examples = (module.__doc__ or "").partition("\n\n")
        command = commands.add_parser(
            name,
            help=summary[:1].lower() + summary[1:].rstrip("."),
            description=summary,
            epilog=examples,
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        module.configure(command)
        command.set_defaults(run=module.run)
    return parser
