"""`annonorm convert`."""

from normalizer.console.command import TWO_SIDED_OPTIONS, Call, Command, Display, Operand
from normalizer.console.output import CLEAN, emit
from normalizer.jobs.convert.job import ConversionSettings, convert
from normalizer.jobs.convert.view import conversion_page


def _run(call: Call[Display]) -> int:
    result = call.run(convert)
    emit(call.display.format, result, lambda: conversion_page(result))
    return CLEAN


COMMAND = Command(
    examples=[
        "annonorm convert corpus.conll --to brat -o brat/",
        "annonorm convert reference/ --to xml --strip -o test-text/",
    ],
    operands=[Operand("PATH")],
    settings=ConversionSettings,
    left_out=TWO_SIDED_OPTIONS,
    run=_run,
)
