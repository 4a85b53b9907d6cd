"""What cost-complexity pruning minimises: a loss on the training rows, and the same loss on held-out rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sqltree.learn.core.criteria import CRITERIA
from sqltree.learn.exact.nodes import GrowingNode
from sqltree.learn.options import Options
from sqltree.model import TIE

Array = NDArray[Any]

HeldLoss = Callable[[Array, Array], Array]
"""Takes the nodes' held-out rows and their predictions, and gives each node's loss.

In a classification the last axis of both is the class. In a regression the rows are (weight, mean, squared
error), and the prediction is one number.
"""


@dataclass(frozen=True, slots=True)
class Risk:
    loss: Callable[[GrowingNode], float]
    """Of a node as a leaf, on its training rows."""
    held_loss: HeldLoss

    def of(self, node: GrowingNode) -> float:
        return self.loss(node) / node.tree.root.stats.weight


def misclassified(held: Array, shares: Array) -> Array:
    labels = (shares >= shares.max(-1, keepdims=True) - TIE).argmax(-1)
    return np.asarray(held.sum(-1) - held[np.arange(len(held)), labels])


def brier(held: Array, shares: Array) -> Array:
    return np.asarray(held.sum(-1) * (1 + (shares * shares).sum(-1)) - 2 * (held * shares).sum(-1))


def log_loss(held: Array, shares: Array) -> Array:
    return np.asarray(-(held * np.log(shares)).sum(-1))


def squared_error(held: Array, values: Array) -> Array:
    return np.asarray(held[:, 2] + held[:, 0] * (held[:, 1] - values[..., 0]) ** 2)


def risk_for(options: Options, has_classes: bool) -> Risk:
    """For a given `ccp_alpha` the risk is impurity, as in scikit-learn."""
    if options.ccp_alpha is not None:
        impurity = CRITERIA[options.criterion].impurity
        return Risk(lambda node: node.stats.weight * impurity(node.stats), squared_error)
    if options.pruning_risk == "brier":
        return Risk(lambda node: node.stats.weight * node.stats.variation, brier)
    if options.pruning_risk == "log_loss":
        return Risk(lambda node: node.stats.weight * node.stats.entropy, log_loss)
    return Risk(GrowingNode.error, misclassified if has_classes else squared_error)
