"""List the built-in tasks, or check your own.

examples:
  annonorm tasks
  annonorm tasks tei.toml
"""

from argparse import ArgumentParser, Namespace

from normalizer.console.arguments import add_format


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME_OR_FILE")
    add_format(parser)


def run(arguments: Namespace) -> int:
    from normalizer.console.output import CLEAN, emit
    from normalizer.jobs.tasks.view import task_record, tasks_page
    from normalizer.tasks.task import built_in_tasks, load_task

    tasks = [load_task(name) for name in arguments.names] or built_in_tasks()
    emit(arguments.format, {"tasks": list(map(task_record, tasks))}, lambda: tasks_page(tasks))
    return CLEAN
