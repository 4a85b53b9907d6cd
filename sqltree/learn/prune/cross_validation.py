"""The held-out risk at every alpha of cost-complexity pruning, under each strength of smoothing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sqltree.learn.core.node_stats import NodeStats
from sqltree.learn.prune import risks
from sqltree.learn.prune.cost_complexity import Path
from sqltree.learn.prune.risks import Array, HeldLoss, Risk
from sqltree.model import TIE
from sqltree.model.smoothing import shrunk

SMOOTHINGS = (0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1_000.0, 3_000.0, 10_000.0)
"""The strengths of smoothing that are tried, in rows."""
STANDARD_ERRORS = 0.1
"""A larger tree must win by about this much. CART's one-standard-error rule costs accuracy."""
TOLERANCE = 0.01
"""For classes, it must also win by this share of the least risk or, if less, of what the best tree saves."""
RMSE_TOLERANCE = 0.0175, 0.03
SAVING_TOLERANCE = 0.05
"""For numbers, by the first share of the least RMSE and its standard error, up to the second share; or, if
less, by this share of what the best tree saves."""
EVIDENCE = math.log(1000)
"""Held-out rows must be 1,000 times likelier under the best tree than under its root, and as many times as
there are rows, since more rows offer more thresholds. Chance alone often reaches 20."""
EVIDENCE_ROWS = 60
"""Fewer rows could seldom give that, so what is asked falls with the square of their number."""

_FEW_ROWS = 1_000
"""The regression tree of fewer rows is short enough to read, and gives up only `TOLERANCE`."""
_LEAST_ROWS = 0.01
"""No probability is taken to be less than that of this many rows among all."""
_MOST_NUMBERS = 4_000_000


@dataclass(frozen=True, slots=True)
class Selection:
    alpha: float
    smoothing: float
    least_risk: float
    margin: float
    """Held-out risks within this of the least are as good."""
    beats_root: bool


class CrossValidation:
    """Of one set's trees that hold rows out. Each such row is worth `effective_ratio` independent ones."""

    def __init__(
        self,
        paths: Sequence[Path],
        risk: Risk,
        n_classes: int,
        smoothings: Sequence[float],
        effective_ratio: float,
    ) -> None:
        self._paths, self._smoothings, self._has_classes = paths, smoothings, bool(n_classes)
        self._weights = np.array([path.root.held.weight for path in paths])
        self._n_rows = effective_ratio * sum(path.root.held.rows for path in paths)
        # The second loss is a likelihood, by which the smoothing and the evidence are judged.
        losses = (risk.held_loss, risks.log_loss if n_classes else risks.squared_error)
        self._curves = [_loss_curves(path, n_classes, losses, np.array(smoothings)) for path in paths]
        self._last: tuple[Sequence[float], Array] = ((), np.zeros(0))

    def _at(self, alphas: Sequence[float]) -> Array:
        """The summed losses: by fold, by loss, by smoothing and by alpha."""
        if alphas is not self._last[0]:
            pairs = zip(self._paths, self._curves, strict=True)
            self._last = alphas, np.array([curves[:, :, path.n_steps(alphas)] for path, curves in pairs])
        return self._last[1]

    def _means(self, alphas: Sequence[float], without: int | None) -> tuple[Array, Array, Array]:
        """For each alpha at its best smoothing: the risk, the likelihood's loss, and that smoothing."""
        folds = [fold for fold in range(len(self._paths)) if fold != without]
        risk, loss = np.maximum(self._at(alphas)[folds].sum(axis=0), 0.0) / self._weights[folds].sum()
        best = (loss <= loss.min(0) * (1 + TIE)).argmax(0)
        return risk[best, np.arange(len(alphas))], loss[best, np.arange(len(alphas))], best

    def held_risks(self, alphas: Sequence[float]) -> Sequence[float]:
        return list(self._means(alphas, None)[0].tolist())

    def select(self, alphas: Sequence[float], without: int | None = None) -> Selection:
        """The greatest alpha whose risk is as good as the least. The last of `alphas` leaves the root."""
        risk, loss, smoothing = self._means(alphas, without)
        least = float(risk.min())
        margin = TIE * risk[-1] + self._margin(least, risk[-1] - least)
        needed = max(EVIDENCE, math.log(self._n_rows)) * min(1, self._n_rows / EVIDENCE_ROWS) ** 2
        beats_root = self._evidence(loss[-1], loss.min()) >= needed
        chosen = np.flatnonzero(risk <= least + margin)[-1] if beats_root else -1
        return Selection(alphas[chosen], self._smoothings[smoothing[chosen]], least, margin, beats_root)

    def _margin(self, least: float, saved: float) -> float:
        if self._has_classes:
            standard_error, tolerance = math.sqrt(least / self._n_rows), TOLERANCE * min(least, saved)
        else:
            standard_error = least * math.sqrt(2 / self._n_rows)
            share = min(RMSE_TOLERANCE[0] + math.sqrt(0.5 / self._n_rows), RMSE_TOLERANCE[1])
            share = share if self._n_rows >= _FEW_ROWS else TOLERANCE
            tolerance = min(((1 + share) ** 2 - 1) * least, SAVING_TOLERANCE * saved)
        return max(STANDARD_ERRORS * standard_error, tolerance)

    def _evidence(self, root_loss: float, least_loss: float) -> float:
        """The log of the ratio of the likelihoods. A regression's errors are taken to be normal."""
        if self._has_classes:
            return self._n_rows * (root_loss - least_loss)
        return self._n_rows / 2 * math.log(root_loss / max(least_loss, TIE * root_loss)) if root_loss else 0.0


def _loss_curves(path: Path, n_classes: int, losses: Sequence[HeldLoss], smoothings: Array) -> Array:
    """The held-out loss of a tree: by loss, by smoothing, and by the number of pruning steps taken."""
    nodes = [path.root, *(child for fork in path.forks for child in fork.children)]
    position = {node: number for number, node in enumerate(nodes)}
    forks = np.repeat(np.arange(len(path.forks)), [len(fork.children) for fork in path.forks])
    parents = np.array([position[fork.parent] for fork in path.forks], dtype=int)[forks]
    weights, depths = (
        np.array([node.stats.weight for node in nodes]),
        np.array([node.depth for node in nodes]),
    )
    held = _as_array([node.held for node in nodes], n_classes)
    own = _as_array([node.predictor for node in nodes], n_classes)
    own = own / own.sum(1, keepdims=True) if n_classes else own[:, 1:2]
    removals = np.array(path.removals(), dtype=int)[forks]

    curves = np.zeros((len(losses), len(smoothings), len(path.steps) + 1))
    n_batches = min(len(smoothings), 1 + own.size * len(smoothings) // _MOST_NUMBERS)
    for batch in np.array_split(np.arange(len(smoothings)), n_batches):
        estimates = shrunk(own, np.concatenate([[0], parents]), depths, weights, smoothings[batch])
        for curve, loss in zip(curves, losses, strict=True):
            predicted = estimates
            if loss is risks.log_loss:
                predicted = np.maximum(estimates, _LEAST_ROWS / path.root.stats.rows)
            # What each node's held-out rows gain from having its prediction, and not its parent's.
            gains = loss(held[1:], predicted[:, parents]) - loss(held[1:], predicted[:, 1:])
            by_step = np.array([np.bincount(removals, each, len(path.steps) + 1) for each in gains])
            curve[batch] = loss(held[:1], predicted[:, :1]) - by_step[:, ::-1].cumsum(1)[:, ::-1]
    return curves


def _as_array(stats: Sequence[NodeStats], n_classes: int) -> Array:
    if not n_classes:
        return np.array([(each.weight, each.mean, each.squares) for each in stats])
    table = np.zeros((len(stats), n_classes + 1))  # The last class is any that only validation rows have.
    for row, each in zip(table, stats, strict=True):
        for label, weight in each.classes.items():
            row[label] = weight
    return table
