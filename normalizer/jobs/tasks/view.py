"""The listing of tasks."""

from collections.abc import Sequence
from typing import Any

from normalizer.tasks.task import Task
from normalizer.views.page import Block, Paragraph, Piece, faint


def task_record(task: Task) -> dict[str, Any]:
    """What the JSON output tells of a task."""
    return {
        "name": task.name,
        "description": task.description,
        "labels": list(task.labels),
        "rules": list(map(str, task.rules)),
        "costs": task.costs,
        "nesting": task.nesting,
        "schema": str(task.schema) if task.schema else None,
    }


def tasks_page(tasks: Sequence[Task]) -> list[Block]:
    """A paragraph for each task."""
    return [_task_lines(task) for task in tasks]


def _task_lines(task: Task) -> Paragraph:
    labels = ", ".join(task.labels) or "any"
    rules = ", ".join(map(str, task.rules)) or "none"
    schema = task.schema.name if task.schema else "none"
    return [
        [Piece(task.name, "strong"), f"  {task.description}"],
        faint(f"  labels: {labels}"),
        faint(f"  rules: {rules}; costs: {task.costs}; schema: {schema}"),
    ]
