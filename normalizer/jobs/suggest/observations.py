"""What moving each edge by one item would do, and whether the errors follow any convention."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from normalizer.jobs.audit import items
from normalizer.jobs.suggest.pupil import Pupil
from normalizer.model import utf8
from normalizer.model.arrays import Ints

_DEEPEST = 4  # items from the edge
# A name-like word: it has a digit, or a capital after its first letter.
SYMBOL = r"\p{L}\p{Lu}|\p{L}-?\d|\d\p{L}"
SUBSTANCE = r"\w\w"  # what any trim must leave: more than a lone letter or digit
_SYMBOL, _SUBSTANCE = regex.compile(SYMBOL), regex.compile(SUBSTANCE)


class Observation(NamedTuple):
    action: str  # trim or extend
    at_end: bool
    item: str
    label: str
    leaves_symbol: bool
    helps: bool  # the move goes towards the reference's boundary, and not past it


def observe(pupil: Pupil, pairs: Ints) -> list[list[Observation]]:
    """For each pair, the moves up to the right boundary and the first wrong one on either side."""
    corpus, text = pupil.corpus, pupil.corpus.text
    spans, target = corpus.spans[pupil.rows[pairs]].stripped(text), pupil.target[pairs]
    limits = corpus.bounds[spans.document], corpus.bounds[spans.document + 1]
    columns = spans.start, spans.end, target.start, target.end, *limits
    observed = []
    for label, (start, end, first, last, low, high) in zip(
        spans.names(), zip(*(column.tolist() for column in columns), strict=True), strict=True
    ):
        own = []
        for at_end, surplus in [(False, first - start), (True, end - last)]:
            # The surplus comes off first; then an extension is tried from the right boundary.
            edge = min(end, last) if at_end else max(start, first)
            reach = items.CONTEXT_BYTES * _DEEPEST
            beyond = (
                text[edge : min(edge + reach, high)]
                if at_end
                else text[max(edge - reach, low) : edge]
            )
            for action, piece, room in [
                ("trim", text[start:end], surplus),
                ("extend", beyond, -surplus),
            ]:
                moves = _moves(piece.decode(errors="ignore"), room, action, at_end)
                own += [
                    Observation(action, at_end, item, label, symbol, helps)
                    for item, symbol, helps in moves
                ]
        observed.append(own)
    return observed


def _moves(piece: str, room: int, action: str, at_end: bool) -> Iterator[tuple[str, bool, bool]]:
    """Items off one side of a piece of text, of which `room` bytes are right to move over."""
    take = items.inner if action == "trim" else items.outer
    for _ in range(_DEEPEST):
        if not (found := take(piece, at_end=at_end)):
            return
        piece = piece[: found.start()] + piece[found.end() :]
        if action == "trim" and not _SUBSTANCE.search(piece):
            return
        room -= len(found[0].encode())
        yield items.spelling(found), action == "trim" and bool(_SYMBOL.search(piece)), room >= 0
        if room < 0:
            return


def systematic_edges(pupil: Pupil, pairs: Ints) -> set[bool]:
    """The edges (True: the end) at which some item draws errors far more often than the rest do.

    Boundaries that are moved at random also give rules a gain, but one that means nothing.
    """
    corpus = pupil.corpus
    spans, target = corpus.spans[pupil.rows[pairs]].stripped(corpus.text), pupil.target[pairs]
    mentions, edges = corpus.mentions(target), set()
    for at_end, context, surplus in [
        (False, corpus.before, target.start - spans.start),
        (True, corpus.after, spans.end - target.end),
    ]:
        outside = items.outer_items(context(target, items.CONTEXT_BYTES), at_end=at_end)
        inside = items.inner_items(mentions, at_end=at_end)
        # An error counts for an item only if it leaves no word cut in two.
        edge = spans.end if at_end else spans.start
        cuts = utf8.characters_pass(corpus.text, edge, str.isalnum)
        cuts &= utf8.characters_pass(
            corpus.text, utf8.character_start(corpus.text, edge), str.isalnum
        )
        is_wrong = (surplus != 0).tolist()
        for own, crossed in [(outside, (surplus > 0) & ~cuts), (inside, (surplus < 0) & ~cuts)]:
            if _has_culprit(own, crossed.tolist(), is_wrong):
                edges.add(at_end)
    return edges


def _has_culprit(found: Sequence[str], crossed: Sequence[bool], is_wrong: Sequence[bool]) -> bool:
    seen = Counter(found)
    hits = Counter(item for item, hit in zip(found, crossed, strict=True) if hit and item)
    wrong = Counter(item for item, bad in zip(found, is_wrong, strict=True) if bad)
    errors, tests = wrong.total(), sum(count >= 2 for count in seen.values())
    evidence = 0.0
    for item, count in hits.items():
        rate, usual = count / seen[item], (errors - wrong[item] + 1) / (len(found) - seen[item] + 2)
        if count >= 2 and rate >= 2 * usual:
            # Chernoff's bound on a binomial tail, less the price of having tried every item.
            surprise = count * math.log(rate / usual)
            surprise += (seen[item] - count) * math.log((1 - rate) / (1 - usual)) if rate < 1 else 0
            evidence += max(surprise - math.log(tests), 0)
    return evidence > math.log(100)
