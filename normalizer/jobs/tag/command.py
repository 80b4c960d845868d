"""`annonorm tag`."""

import sys
from contextlib import redirect_stdout

from normalizer.console.command import TWO_SIDED_OPTIONS, Call, Command, Display, Operand
from normalizer.console.output import CLEAN, emit
from normalizer.jobs.tag.job import tag
from normalizer.jobs.tag.settings import TaggingSettings
from normalizer.jobs.tag.view import tagging_page
from normalizer.model.errors import AnnonormError


def _run(call: Call[Display]) -> int:
    if call.operands and "output" not in call.options:
        raise AnnonormError("Say where the tagged copy goes, with -o OUT.")
    with redirect_stdout(sys.stderr):  # what the user's tagger prints is no part of the result
        result = call.run(tag)
    emit(call.display.format, result, lambda: tagging_page(result))
    return CLEAN


COMMAND = Command(
    examples=[
        "annonorm tag test/ --train reference/ -o run/",
        "annonorm tag reference/ --folds 5 -o run/",
        "annonorm tag --train reference/ --save baseline.model",
        "annonorm tag patents/ --method patterns -o run/",
        "annonorm tag test/ --with my_tagger:find --map PER=pers -o run/",
    ],
    operands=[Operand("PATH", "*", "plain or annotated text; --save needs none")],
    settings=TaggingSettings,
    left_out=TWO_SIDED_OPTIONS,
    run=_run,
)
