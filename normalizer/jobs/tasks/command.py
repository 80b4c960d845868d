"""`annonorm tasks`."""

from normalizer.console.command import Call, Command, Display, Operand
from normalizer.console.output import CLEAN, emit
from normalizer.jobs.tasks.view import task_record, tasks_page
from normalizer.tasks.task import built_in_tasks, load_task


def _run(call: Call[Display]) -> int:
    tasks = [load_task(name) for name in call.operands] or built_in_tasks()
    records = [task_record(task) for task in tasks]
    emit(call.display.format, {"tasks": records}, lambda: tasks_page(tasks))
    return CLEAN


COMMAND = Command(
    examples=["annonorm tasks", "annonorm tasks mine.toml"],
    operands=[Operand("NAME_OR_FILE", "*")],
    run=_run,
)
