"""What the commands that measure do around their job: the report, and the systems that failed."""

from collections.abc import Sequence
from typing import Any

import normalizer
from normalizer.console.command import Call
from normalizer.console.output import CLEAN, FAULTY, complain
from normalizer.running.results import Failure
from normalizer.settings import Settings


def check_report(call: Call[Any], settings: Settings) -> None:
    """Refuse, before any work, a report that would replace an input or join one."""
    if call.display.report:
        from normalizer.running.outputs import check_output  # 3 ms that only a report needs

        check_output(call.display.report, call.operands, settings)


def write_wanted_report(call: Call[Any], result: Any) -> None:
    """Write the page that `--report` names. Only then are its templates loaded."""
    if call.display.report:
        normalizer.write_report(result, call.display.report)


def status_after(failures: Sequence[Failure]) -> int:
    """Tell of the systems that failed, and give the exit status."""
    for failure in failures:
        complain(failure.message, failure.findings)
    return FAULTY if failures else CLEAN
