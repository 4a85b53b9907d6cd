"""The automatic default: how far one fit's trees grow, and how hard the kept one is pruned and smoothed."""

from collections.abc import Sequence

from sqltree.learn.exact.nodes import TreeState
from sqltree.learn.options import Options
from sqltree.learn.prune.cost_complexity import Path
from sqltree.learn.prune.judges import SMOOTHINGS, Judges, Verdict
from sqltree.learn.prune.log import Log
from sqltree.learn.prune.risks import Risk

LEAST_STRENGTH = 1e-4
"""No leaf is kept that saves less than this share of the root's risk or, in a regression, of what is left."""

BLIND_LEVELS = 10
"""Growth goes this deep even if held-out rows see nothing in it, so that XOR and its kin are learnt."""

LEAST_LEVELS = 6
"""And this deep in any case, since the held-out risk of a small table falls by fits and starts."""

BARREN_LEVELS = 3
"""It ends once this many levels in a row have not lowered the held-out risk."""

UNUSED_LEVELS = 5
"""When judged by errors, it ends once the tree that would be chosen uses none of this many deepest levels."""


class StrengthChooser:
    """`trees[0]` is the one whose subtrees are chosen among. Those that hold rows back judge them."""

    def __init__(
        self,
        trees: Sequence[TreeState],
        options: Options,
        risk: Risk,
        n_classes: int,
        efficiency: float,
        is_large: bool,
    ) -> None:
        self._trees = [tree for tree in trees if tree.root.stats.weight]
        self._options, self._risk, self._n_classes = options, risk, n_classes
        self._efficiency, self._is_large = efficiency, is_large
        self._least_risks: list[float] = []
        self._left = 1.0
        """The share of the root's risk from which the floor is taken."""
        self._judges: Judges | None = None
        self.alpha, self.smoothing = 0.0, options.smoothing or 0.0
        self.depth = 0
        for tree in self._trees:
            self.set_floor(tree)

    def set_floor(self, tree: TreeState) -> None:
        least = LEAST_STRENGTH * self._left * self._risk.of(tree.root)
        tree.floor, tree.least_saving = max(least, self.alpha), least * self._is_large

    def review(self, depth: int) -> None:
        """Called once the trees have reached each depth. It stops them where more would add nothing."""
        self.depth, ranks = depth, self._options.ranks
        if not ranks and depth < BLIND_LEVELS:
            return
        path, verdict = self._judged()
        if ranks and not self._n_classes and path.root_risk:
            self._left = max(path.least_risk, 0.0) / path.root_risk
            for tree in self._trees:
                self.set_floor(tree)
        if verdict is None:
            return
        if ranks:
            self._least_risks.append(verdict.least_risk)
            earlier = self._least_risks[:-BARREN_LEVELS]
            is_barren = bool(earlier) and min(earlier) - min(self._least_risks) <= verdict.margin / 2
            is_done = is_barren and depth >= (LEAST_LEVELS if verdict.beats_root else BLIND_LEVELS)
        else:
            is_done = path.depth(verdict.alpha) <= depth - UNUSED_LEVELS
        for tree in self._trees if is_done else ():
            tree.max_depth = depth

    def choose(self) -> None:
        path, verdict = self._judged()
        self.alpha = verdict.alpha if verdict else path.strengths()[0]
        self.smoothing = verdict.smoothing if verdict else self.smoothing

    def prune(self, tree: TreeState, log: Log) -> None:
        Path(tree.root, self._risk).prune(self.alpha, log, self._judges.held_risks if self._judges else None)

    def _judged(self) -> tuple[Path, Verdict | None]:
        paths = [Path(tree.root, self._risk) for tree in self._trees]
        if not (judging := [path for path in paths if path.root.held.weight]):
            return paths[0], None
        self._judges = Judges(judging, self._risk, self._n_classes, self._smoothings(), self._efficiency)
        return paths[0], self._judges.verdict(paths[0].strengths(), by_error=not self._options.ranks)

    def _smoothings(self) -> list[float]:
        options, stats = self._options, self._trees[0].root.stats
        if options.smoothing is not None or not options.ranks:
            return [options.smoothing or 0.0]
        unit = stats.weight / stats.rows / self._efficiency
        # A probability is never left at 0, but a number may be left as it is.
        return [0.0] * (not self._n_classes) + [float(f"{rows * unit:.2g}") for rows in SMOOTHINGS]
