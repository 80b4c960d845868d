"""The listing of tasks."""

from collections.abc import Sequence
from typing import Any

from normalizer.tasks.task import Task
from normalizer.views.page import Block, Piece, faint


def task_record(task: Task) -> dict[str, Any]:
    return {
        "name": task.name,
        "description": task.description,
        "labels": list(task.labels),
        "rules": list(map(str, task.rules)),
        "costs": task.costs,
        "nesting": task.nesting,
        "schema": task.schema and str(task.schema),
    }


def tasks_page(tasks: Sequence[Task]) -> list[Block]:
    return [
        [
            [Piece(task.name, "strong"), f"  {task.description}"],
            faint(f"  labels: {', '.join(task.labels) or 'any'}"),
            faint(
                f"  rules: {', '.join(map(str, task.rules)) or 'none'}; costs: {task.costs}; "
                f"schema: {task.schema.name if task.schema else 'none'}"
            ),
        ]
        for task in tasks
    ]
