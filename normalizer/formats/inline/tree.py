"""How elements lie in one another, and how much text they hold."""

import numpy as np

from normalizer.formats.inline.lexer import CLOSE, OPEN, Lexed
from normalizer.formats.inline.nesting import Elements
from normalizer.formats.inline.stripping import Stripped
from normalizer.model.arrays import NONE, Bools, Ints, covered
from normalizer.model.ink import Ink


def parents(depth: Ints) -> Ints:
    """Each element's parent: the last one before it that is one level up. A root's is arbitrary."""
    count = len(depth)
    keys = depth.astype(np.int64) * count + np.arange(count)
    order = np.argsort(depth, kind="stable")
    keys_one_level_up = keys - count
    last_before = np.searchsorted(keys[order], keys_one_level_up) - 1
    return order[np.maximum(last_before, 0)]


def lie_within(elements: Elements, is_chosen: Bools) -> Bools:
    """Which elements have one of the chosen ones among their ancestors."""
    after_start_tags = elements.opening[is_chosen] + 1
    ends = np.maximum(elements.closing[is_chosen], after_start_tags)
    within: Bools = covered(after_start_tags, ends, elements.opening) > 0
    return within


def paths_at(lexed: Lexed, positions: Ints) -> list[str]:
    """The path, such as /doc/p, to each position in well-formed text. CDATA is a step too."""
    tags = lexed.tags
    paths = [""]  # after each number of tags
    for kind, name in zip(tags.kind.tolist(), tags.name.tolist(), strict=True):
        path = paths[-1]
        if kind == OPEN:
            path = f"{path}/{tags.names[name]}"
        elif kind == CLOSE:
            path = path.rpartition("/")[0]
        paths.append(path)
    last_steps = np.where(lexed.opaque.hold(positions), "/#CDATA", "").tolist()
    counts = tags.count_before(positions).tolist()
    return [paths[count] + step for count, step in zip(counts, last_steps, strict=True)]


def ink_sizes(elements: Elements, stripped: Stripped) -> Ints:
    """How much each element holds besides whitespace."""
    ink = Ink(stripped.text, NONE)
    starts = ink.offsets(stripped.position_of(elements.opening))
    ends = ink.offsets(stripped.position_of(elements.closing))
    return ends - starts
