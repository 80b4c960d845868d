"""Writing proposed rules as a file that a person can read and edit."""

import json
import re
import textwrap
from collections.abc import Sequence
from typing import Any

from normalizer.jobs.suggest.candidates import Candidate

_WIDTH = 100


def rule_file(chosen: Sequence[Candidate], description: str, remark: str) -> str:
    lines = [f"# {line}" for line in textwrap.wrap(remark, _WIDTH - 2)]
    lines += ["version = 1", f"description = {_value(description)}"]
    used = "".join(str(value) for candidate in chosen for value in candidate.rule.table().values())
    lists = {name: items for c in chosen for name, items in c.lists.items() if f"L<{name}>" in used}
    if lists:
        lines += [
            "",
            "[lists]",
            *(f"{_key(name)} = {_array(items)}" for name, items in lists.items()),
        ]
    for rule, _ in chosen:
        lines += ["", "[[rule]]"]
        for key, value in rule.table().items():
            lines.append(f"{key} = {_array(value) if isinstance(value, list) else _value(value)}")
    return "\n".join(lines) + "\n"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_value(item)}" for key, item in value.items()) + " }"
    if (
        isinstance(value, str)
        and re.search(r'[\\"]', value)
        and "'" not in value
        and value.isprintable()
    ):
        return f"'{value}'"
    # JSON's strings, numbers and booleans are TOML's too, but for one control character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _array(items: Sequence[Any]) -> str:
    values = list(map(_value, items))
    if sum(map(len, values)) + 2 * len(values) < _WIDTH // 2:
        return f"[{', '.join(values)}]"
    lines = [""]
    for value in values:
        if lines[-1] and (value.startswith("{") or len(lines[-1]) + len(value) > _WIDTH - 6):
            lines.append("")
        lines[-1] += f" {value},"
    return "[\n" + "".join(f"   {line}\n" for line in lines) + "]"
