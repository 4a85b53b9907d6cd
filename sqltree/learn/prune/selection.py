"""The default pruning: how deep a set's trees grow, and the kept one's alpha and smoothing."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from sqltree.learn.exact.nodes import Fork, TreeState
from sqltree.learn.options import Options
from sqltree.learn.prune.cost_complexity import Path
from sqltree.learn.prune.cross_validation import SMOOTHINGS, CrossValidation
from sqltree.learn.prune.log import Cut, Log
from sqltree.learn.prune.risks import Risk
from sqltree.model.smoothing import shrinkage_factor

MIN_ALPHA = 1e-4
"""No leaf is kept that saves less than this share of the root's risk or, in a regression, of what is left."""
PATIENCE = 3
"""Growth ends once this many levels in a row have not lowered the held-out risk."""
STEADY_ROWS = 9_000
"""From so many rows that risk falls steadily, and one level less will do."""
MIN_DEPTH = 6
"""Growth never ends above this depth, since the held-out risk of a small table falls by fits and starts."""
MIN_DEPTH_WITHOUT_EVIDENCE = 10
"""Nor above this one while held-out rows see nothing in the tree, so that XOR and its kin are learnt."""
LEAST_SHRUNK_ROWS = 6
"""Smoothing has made a split meaningless if it takes most of the split's effect, and leaves its smaller
branch the say of fewer rows than this."""


class AlphaSelector:
    """`trees[0]` is the tree whose subtrees are chosen among.

    Of the first `n_voters`, those that hold rows out make that choice. The others are only there to be
    measured.
    """

    def __init__(
        self,
        trees: Sequence[TreeState],
        n_voters: int,
        options: Options,
        risk: Risk,
        n_classes: int,
        effective_ratio: float,
        is_large: bool,
    ) -> None:
        self.trees = [tree for tree in trees if tree.root.stats.weight]
        self._voters = [tree for tree in trees[:n_voters] if tree.root.stats.weight and tree.root.held.weight]
        self._options, self._risk, self._n_classes = options, risk, n_classes
        self._effective_ratio, self._is_large = effective_ratio, is_large
        self._least_risks: list[float] = []
        self._unexplained = 1.0
        """The share of the root's risk that a regression has left."""
        self._validation: CrossValidation | None = None
        self._alphas: Sequence[float] = ()
        self._depth = 0
        self.alpha, self._best_smoothing = 0.0, 0.0
        for tree in self.trees:
            self._set_min_alpha(tree)

    def _set_min_alpha(self, tree: TreeState) -> None:
        least = MIN_ALPHA * self._unexplained * self._risk.of(tree.root)
        tree.min_alpha = max(least, self.alpha)
        tree.min_risk_reduction = least if self._is_large else 0.0

    def limit_refit(self, tree: TreeState) -> None:
        """A tree that is grown again on all rows need go no further than what was chosen."""
        self._set_min_alpha(tree)
        tree.max_depth = self._depth

    def review(self, depth: int) -> None:
        """Early stopping. It is called once the trees have reached each depth."""
        self._depth = depth
        path = Path(self.trees[0].root, self._risk)
        if not self._n_classes and path.root_risk:
            self._unexplained = max(path.least_risk, 0.0) / path.root_risk
            for tree in self.trees:
                self._set_min_alpha(tree)
        if not self._voters or depth < MIN_DEPTH - PATIENCE:
            return
        selection = self._cross_validation(self._voters).select(path.alphas())
        self._least_risks.append(selection.least_risk)
        is_steady = selection.beats_root and self.trees[0].root.stats.rows >= STEADY_ROWS
        earlier = self._least_risks[: -(PATIENCE - 1 if is_steady else PATIENCE)]
        has_stalled = bool(earlier) and min(earlier) - min(self._least_risks) <= selection.margin / 2
        if has_stalled and depth >= (MIN_DEPTH if selection.beats_root else MIN_DEPTH_WITHOUT_EVIDENCE):
            for tree in self.trees:
                tree.max_depth = depth

    def select(self) -> None:
        """Where no row could be held out, nothing speaks for more than the root."""
        self._alphas = Path(self.trees[0].root, self._risk).alphas()
        self.alpha = self._alphas[-1]
        if self._voters:
            self._validation = self._cross_validation(self._voters)
            selection = self._validation.select(self._alphas)
            self.alpha, self._best_smoothing = selection.alpha, selection.smoothing

    def prune(self, tree: TreeState, log: Log) -> None:
        held_risks = self._validation.held_risks if self._validation else None
        _prune(tree, self._risk, self.alpha, self._best_smoothing, log, held_risks)

    def prune_fold(self, tree: TreeState) -> float:
        """Prunes a tree that is to be measured, and returns its smoothing.

        Its test rows have no say in either, as in nested cross-validation, or they would flatter it.
        """
        selection = None
        if tree not in self._voters and tree.root.held.weight:
            selection = self._cross_validation([tree]).select(Path(tree.root, self._risk).alphas())
        elif tree in self._voters and self._validation and len(self._voters) > 1:
            selection = self._validation.select(self._alphas, without=self._voters.index(tree))
        alpha, best = (
            (selection.alpha, selection.smoothing) if selection else (self.alpha, self._best_smoothing)
        )
        _prune(tree, self._risk, alpha, best, defaultdict(list))
        return self._given_or(best)

    @property
    def smoothing(self) -> float:
        return self._given_or(self._best_smoothing)

    def _given_or(self, best: float) -> float:
        return best if self._options.smoothing is None else self._options.smoothing

    def _cross_validation(self, trees: Sequence[TreeState]) -> CrossValidation:
        """The size is chosen under the best smoothing even where the user gives one. Without any, one
        surprise in a pure leaf would outweigh all that a tree gets right.
        """
        root = self.trees[0].root.stats
        row_weight = root.weight / root.rows / self._effective_ratio
        smoothings = [float(f"{rows * row_weight:.2g}") for rows in SMOOTHINGS]
        if not self._n_classes:  # A probability is never left at 0, but a number may be left as it is.
            smoothings.insert(0, 0.0)
        paths = [Path(tree.root, self._risk) for tree in trees]
        return CrossValidation(paths, self._risk, self._n_classes, smoothings, self._effective_ratio)


def _prune(
    tree: TreeState,
    risk: Risk,
    alpha: float,
    smoothing: float,
    log: Log,
    held_risks: Callable[[Sequence[float]], Sequence[float]] | None = None,
) -> None:
    """Cuts at `alpha`, then what smoothing makes meaningless, and again until neither cuts anything."""
    while True:
        Path(tree.root, risk).prune(alpha, log, held_risks)
        meaningless = [
            node.fork for node in tree.root.walk() if node.fork and _is_meaningless(node.fork, smoothing)
        ]
        if not meaningless:
            return
        log[tree] = [cut for cut in log[tree] if cut.applied]
        before = sum(risk.of(node) for node in tree.root.walk() if not node.fork)
        for fork in meaningless:
            after = before + (fork.saving or 0.0)
            log[tree].append(
                Cut("smoothing", "prune", fork.parent, fork.split, len(fork.children) - 1, before, after)
            )
            fork.parent.fork, before = None, after


def _is_meaningless(fork: Fork, smoothing: float) -> bool:
    if fork.split.is_forced or any(child.fork for child in fork.children):
        return False
    stats = fork.parent.stats
    factor = shrinkage_factor(stats.weight, smoothing)
    smaller = stats.rows - max(child.stats.rows for child in fork.children)
    return factor < 0.5 and factor * smaller < LEAST_SHRUNK_ROWS
