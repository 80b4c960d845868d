"""What the rules left to a person, and where each of their effects lies, for a report."""

from normalizer.jobs.impact.ablation import NormalizedSide
from normalizer.jobs.impact.effects import Effect
from normalizer.measures.scenes import Scene, Scenery, Sight
from normalizer.model.changes import Change
from normalizer.model.proposals import Proposals
from normalizer.model.spans import DROPPED
from normalizer.rules.boundaries import REASONS, Obstacle


class Staging:
    """One side's documents, before the rules and after them."""

    def __init__(self, side: NormalizedSide, scenery: Scenery) -> None:
        self._side = side
        self._before = scenery.documents(side.corpus, side.before)
        self._after = scenery.documents(side.corpus, side.run.spans)

    def scene_of(self, change: Change, row: int) -> Scene:
        """A change to the span in a row."""
        document = self._side.before.document[row]
        old = Sight(self._before[document], change.before.span)
        new = Sight(self._after[document], change.after.span)
        return old, new

    def notices(self, name: str) -> list[Effect]:
        """Each doubt and each blocked change, at the span as the rules left it."""
        corpus = self._side.corpus
        run = self._side.run
        effects = []
        for notice in run.notices:
            rule = notice.rule
            rows = notice.rows[run.spans.label[notice.rows] != DROPPED]
            if notice.obstacle == Obstacle.NONE:
                outcome, reason = "doubt", rule.action.report_text(rule.why)
            else:
                outcome, reason = "blocked", REASONS[notice.obstacle]
            old = self._side.before[rows]
            new = run.spans[rows]
            left = Proposals(rows, old, new, [rule.id] * len(rows), [reason] * len(rows))
            for row, change in zip(rows.tolist(), left.changes(corpus), strict=True):
                effects.append(Effect(name, outcome, change, self.scene_of(change, row)))
        return effects
