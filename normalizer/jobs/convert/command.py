"""Write annotations in another format, or strip them.

examples:
  annonorm convert corpus.conll --to brat -o brat/
  annonorm convert reference/ --to xml --strip -o test-text/
"""

from argparse import ArgumentParser, Namespace

import normalizer
from normalizer.console.arguments import add_format, add_reading, reading
from normalizer.formats.registry import TARGETS


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH")
    add("--to", choices=TARGETS, required=True, metavar="FORMAT", help=", ".join(TARGETS))
    add("-o", "--output", required=True, metavar="OUT", help="a file for one file, else a folder")
    add("--strip", action="store_true", help="leave out all annotation: the test text for entrants")
    add("--allow-loss", action="store_true", help="go on where the target cannot hold everything")
    add_format(parser)
    add_reading(parser)


def run(arguments: Namespace) -> int:
    from normalizer.console.output import CLEAN, emit
    from normalizer.jobs.convert.view import conversion_page

    with reading(arguments) as options:
        result = normalizer.convert(
            *arguments.paths,
            to=arguments.to,
            output=arguments.output,
            strip=arguments.strip,
            allow_loss=arguments.allow_loss,
            **options,
        )
    emit(arguments.format, result, lambda: conversion_page(result))
    return CLEAN
