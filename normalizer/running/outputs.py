"""Where the files that a job writes go."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence

from normalizer.formats.inputs import Entry, Input
from normalizer.model.errors import AnnonormError
from normalizer.storage.saving import refuse_overwriting, refuse_writing_inside


def input_paths(inputs: Iterable[Input]) -> Iterable[str]:
    return (path for given in inputs for entry in given.entries for path in entry.paths)


def names_one_file(inputs: Sequence[Input], output: str) -> bool:
    """`-o` names a file for one file, unless it is plainly a folder."""
    is_folder = os.path.isdir(output) or output.endswith(("/", os.sep))
    return len(inputs) == 1 and not inputs[0].is_folder and not is_folder


def mirrored(inputs: Sequence[Input], given: Input, path: str, output: str) -> str:
    """The place of an input's file in the output folder."""
    assert given.path is not None
    if not given.is_folder:
        return os.path.join(output, os.path.basename(path))
    inside = os.path.relpath(path, given.path)
    return os.path.join(output, *([given.name] if len(inputs) > 1 else []), inside)


def destinations(inputs: Sequence[Input], output: str) -> dict[str, str]:
    """The output path for each file of the inputs, in their own format."""
    if any(given.path is None for given in inputs):
        raise AnnonormError("Documents in memory have no files to write; use convert for that.")
    one_file = names_one_file(inputs, output)
    targets = {}
    for given in inputs:
        for entry in given.entries:
            for path in entry.paths:
                single = one_file and sibling_target(entry, path, output)
                targets[path] = single or mirrored(inputs, given, path, output)
    check_targets(list(targets.values()), inputs, output)
    return targets


def sibling_target(entry: Entry, path: str, output: str) -> str:
    """A brat document's files take the output's name if it has one of their extensions."""
    if len(entry.paths) == 1:
        return output
    stem, suffix = os.path.splitext(output)
    is_own = suffix.lower() in [os.path.splitext(own)[1].lower() for own in entry.paths]
    return stem + os.path.splitext(path)[1] if is_own else ""


def check_targets(targets: Sequence[str], inputs: Sequence[Input], output: str) -> None:
    refuse_writing_inside(
        output, (given.path for given in inputs if given.is_folder and given.path)
    )
    refuse_overwriting(targets, input_paths(inputs))
    for target in targets if not os.path.exists(output) else ():
        if os.path.splitext(target)[0] == os.path.splitext(output)[0] and os.path.exists(target):
            raise AnnonormError(f"{output} needs {target} beside it, which is some other file.")
    for target, uses in Counter(targets).most_common(1):
        if uses > 1:
            raise AnnonormError(f"Several inputs would be written to {target}.")
