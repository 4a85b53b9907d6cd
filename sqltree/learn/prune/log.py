"""The record of what pruning cut."""

from collections import defaultdict
from typing import Literal, NamedTuple

from sqltree.learn.exact.nodes import GrowingNode, Split, TreeState


class Cut(NamedTuple):
    """A step of pruning; see PruningStep. It happens at `node`, and removes the test `split`."""

    method: Literal["pre", "post", "error", "cost_complexity", "smoothing"]
    action: Literal["prune", "raise", "collapse"]
    node: GrowingNode
    split: Split
    leaves_removed: int
    risk_before: float
    risk_after: float
    applied: bool = True
    alpha: float | None = None
    validation_risk: float | None = None
    validation_risk_before: float | None = None


Log = defaultdict[TreeState, list[Cut]]
