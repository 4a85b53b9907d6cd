"""Held-out rows' verdict on every strength of pruning, under each strength of smoothing."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sqltree.learn.exact.node_stats import NodeStats
from sqltree.learn.prune import risks
from sqltree.learn.prune.cost_complexity import Path
from sqltree.learn.prune.risks import Array, HeldLoss, Risk
from sqltree.model import TIE

SMOOTHINGS = (0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1_000.0, 3_000.0, 10_000.0)
"""The strengths of smoothing that are tried, in rows."""

STANDARD_ERRORS = 0.1
"""A larger tree must win by about this much. CART's own 1 costs accuracy."""

TRIFLE = 0.01
"""And by this share of the least risk or, if that is less, of what the best tree saves."""

ERROR_STANDARD_ERRORS = 0.25
"""A count of errors jumps about, so there a larger tree must win by more."""

EVIDENCE = math.log(1000)
"""Held-out rows must be 1,000 times likelier under the best tree than under its root, and as many times as
there are rows, since more rows offer more thresholds. Chance alone often reaches 20."""

EVIDENCE_ROWS = 60
"""Fewer rows could seldom give that, so what is asked falls with the square of their number."""

_LEAST_ROWS = 0.01
"""No probability is taken to be less than that of this many rows among all."""

_MOST_NUMBERS = 4_000_000


@dataclass(frozen=True, slots=True)
class Verdict:
    alpha: float
    smoothing: float
    least_risk: float
    margin: float
    """Held-out risks within this of the least are as good."""
    beats_root: bool


class Judges:
    """The trees of one fit that hold rows back. Each held-out row is worth `efficiency` independent ones."""

    def __init__(
        self,
        paths: Sequence[Path],
        risk: Risk,
        n_classes: int,
        smoothings: Sequence[float],
        efficiency: float,
    ) -> None:
        self._paths, self._smoothings, self._has_classes = paths, smoothings, bool(n_classes)
        self._weight = sum(path.root.held.weight for path in paths)
        self._n_rows = efficiency * sum(path.root.held.rows for path in paths)
        # The second loss is a likelihood, by which the smoothing and the evidence are judged.
        losses = (risk.held_loss, risks.log_loss if n_classes else risks.squared_error)
        self._curves = [_curves(path, n_classes, losses, np.array(smoothings)) for path in paths]

    def _measured(self, alphas: Sequence[float]) -> tuple[Array, Array, Array]:
        """For each strength at its best smoothing: the risk, the likelihood's loss, and that smoothing."""
        parts = (
            curves[:, :, [path.n_steps(alpha) for alpha in alphas]]
            for path, curves in zip(self._paths, self._curves, strict=True)
        )
        risk, loss = np.maximum(sum(parts, np.zeros(1)), 0.0) / self._weight
        best = (loss <= loss.min(0) * (1 + TIE)).argmax(0)
        return risk[best, np.arange(len(alphas))], loss[best, np.arange(len(alphas))], best

    def held_risks(self, alphas: Sequence[float]) -> Sequence[float]:
        return list(self._measured(alphas)[0].tolist())

    def verdict(self, alphas: Sequence[float], by_error: bool) -> Verdict:
        """The greatest strength whose risk is as good as the least. The last of `alphas` leaves the root."""
        risk, loss, smoothing = self._measured(alphas)
        least = float(risk.min())
        if by_error:
            spread = ERROR_STANDARD_ERRORS * math.sqrt(least * abs(1 - least)) * self._has_classes
        else:
            spread = STANDARD_ERRORS * (math.sqrt(least) if self._has_classes else math.sqrt(2) * least)
        trifle = 0.0 if by_error else TRIFLE * min(least, risk[-1] - least)
        margin = TIE * risk[-1] + max(spread / math.sqrt(self._n_rows), trifle)
        needed = max(EVIDENCE, math.log(self._n_rows)) * min(1, self._n_rows / EVIDENCE_ROWS) ** 2
        beats_root = by_error or self._evidence(loss[-1], loss.min()) >= needed
        chosen = np.flatnonzero(risk <= least + margin)[-1] if beats_root else -1
        return Verdict(alphas[chosen], self._smoothings[smoothing[chosen]], least, margin, beats_root)

    def _evidence(self, root_loss: float, least_loss: float) -> float:
        """The log of the ratio of the likelihoods. A regression's errors are taken to be normal."""
        if self._has_classes:
            return self._n_rows * (root_loss - least_loss)
        return self._n_rows / 2 * math.log(root_loss / max(least_loss, TIE * root_loss)) if root_loss else 0.0


def _curves(path: Path, n_classes: int, losses: Sequence[HeldLoss], smoothings: Array) -> Array:
    """The held-out loss of a tree: by loss, by smoothing, and by the number of steps taken."""
    nodes = [path.root, *(child for fork in path.forks for child in fork.children)]
    position = {node: number for number, node in enumerate(nodes)}
    forks = np.repeat(np.arange(len(path.forks)), [len(fork.children) for fork in path.forks])
    parents = np.array([position[fork.parent] for fork in path.forks], dtype=int)[forks]
    weights = np.array([node.stats.weight for node in nodes])
    held = _as_array([node.held for node in nodes], n_classes)
    own = _as_array([node.predictor for node in nodes], n_classes)
    own = own / own.sum(1, keepdims=True) if n_classes else own[:, 1:2]
    levels = np.searchsorted([node.depth for node in nodes], np.arange(1, nodes[-1].depth + 2))
    removals = np.array(path.removals(), dtype=int)[forks]

    curves = np.zeros((len(losses), len(smoothings), len(path.steps) + 1))
    for some in np.array_split(
        np.arange(len(smoothings)), min(len(smoothings), 1 + own.size * len(smoothings) // _MOST_NUMBERS)
    ):
        # As in model/smoothing.py.
        predicted = np.repeat(own[None], len(some), axis=0)
        for start, end in itertools.pairwise(levels if smoothings.any() else ()):
            above = parents[start - 1 : end - 1]
            damping = 1 + smoothings[some, None, None] / weights[above, None]
            predicted[:, start:end] = predicted[:, above] + (own[start:end] - own[above]) / damping
        for curve, loss in zip(curves, losses, strict=True):
            # Else one surprise in a pure leaf would outweigh all that the tree gets right.
            said = (
                np.maximum(predicted, _LEAST_ROWS / path.root.stats.rows)
                if loss is risks.log_loss
                else predicted
            )
            # What each node's held-out rows gain from having its prediction, and not its parent's.
            gains = loss(held[1:], said[:, parents]) - loss(held[1:], said[:, 1:])
            lost = np.array([np.bincount(removals, each, len(path.steps) + 1) for each in gains])
            curve[some] = loss(held[:1], said[:, :1]) - lost[:, ::-1].cumsum(1)[:, ::-1]
    return curves


def _as_array(stats: Sequence[NodeStats], n_classes: int) -> Array:
    if not n_classes:
        return np.array([(each.weight, each.mean, each.squares) for each in stats])
    table = np.zeros((len(stats), n_classes + 1))  # The last class is any that only validation rows have.
    for row, each in zip(table, stats, strict=True):
        for label, weight in each.classes.items():
            row[label] = weight
    return table
