"""Nodes, trees and models."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, NamedTuple

from sqltree.model.calibration import Calibration
from sqltree.model.columns import Column, LoadReport, Threshold
from sqltree.model.distributions import Distribution
from sqltree.model.ensemble import EnsembleData
from sqltree.model.spellings import Spellings

MAX_NODES = 2_000_000
"""Of all the trees of a model together."""

TIE = 1e-9
"""Scores, weights and probabilities closer than this share of their scale are equal."""

QUANTILES = {"q05": 0.05, "q50": 0.5, "q95": 0.95}

Task = Literal["classification", "regression"]

SplitKind = Literal["threshold", "subset", "multiway", "is_missing"]
"""How a node's children divide the values of its feature.

- `threshold`: `<=` then `>`.
- `subset`: two children, each with the categories that it held in training.
- `multiway`: a child for each category of the training table, and perhaps a last one for missing values
  alone. Any other category stops at the node and takes its prediction.
- `is_missing`: two children, the first for every known value and the second for missing values.
"""


def first_max(weights: Sequence[float]) -> int:
    """The position of the first weight that is within TIE times their total of the largest."""
    floor = max(weights) - TIE * sum(weights)
    return next(position for position, weight in enumerate(weights) if weight >= floor)


def rarer(weights: Sequence[float]) -> int:
    """The lighter of two classes. A tie goes to the second, as `1`, `true` and `yes` are."""
    return 1 - first_max(weights)


class Candidate(NamedTuple):
    """A feature's best split at a node. The four textbook figures are None in a regression tree."""

    feature: int
    threshold: Threshold | None
    gain: float | None
    split_info: float | None
    gain_ratio: float | None
    gini_index: float | None
    improvement: float
    known_share: float
    exact: bool
    categories: tuple[str, ...] = ()
    """Where a categorical runner-up divides in two, the first `KEPT_CATEGORIES` of one side."""
    n_categories: int | None = None
    """How many that side has; 0 if only missing values are there."""


KEPT_CATEGORIES = 50


@dataclass(frozen=True, slots=True)
class Node:
    """One node. Its id is its position in `TreeData.nodes`, breadth first from the root at 0."""

    id: int
    parent: int | None
    depth: int
    weight: float
    impurity: float

    # What it predicts. An empty branch has weight 0 and its parent's probabilities, label and value.
    class_weights: tuple[float, ...] = ()
    probabilities: tuple[float, ...] = ()
    label: int | None = None
    """A position in `Model.classes`."""
    value: float | None = None
    deviation: float | None = None
    """The target's standard deviation, where that is not the root of `impurity`, as under `poisson`."""
    quantiles: tuple[float, ...] = ()
    """The `QUANTILES` of the target that a regression node's new rows can expect, where they are known."""
    residual_std: float | None = None
    """The root mean square of those rows' errors, where it is not taken to be `std`."""
    rows: int | None = None
    """Training rows that came here, in whole or in part, whatever their weight; None if that is not known."""

    # Its test, unless it is a leaf.
    children: tuple[int, ...] = ()
    feature: int | None = None
    """A position in `Model.features`."""
    split: SplitKind | None = None
    threshold: Threshold | None = None
    neighbours: tuple[Threshold, Threshold] | None = None
    """Where they are known, two values around the threshold with no training value of the node between."""
    n_missing: int = 0
    """Training rows here that lacked the feature. At 0, `takes_missing` only marks the heaviest child."""
    candidates: Sequence[Candidate] = ()

    # The edge from its parent.
    categories: tuple[str, ...] = ()
    share: float = 1.0
    """Its part of the parent's weight, which is also its factor when a fractional tree blends."""
    takes_missing: bool = False
    """True of exactly one child of every split. In a fractional tree it is the heaviest, for `apply`."""
    takes_unseen: bool = False
    """True of the heavier child of a subset split, and of the known side of a categorical `is_missing`."""

    @property
    def is_leaf(self) -> bool:
        return not self.children

    @property
    def std(self) -> float:
        return math.sqrt(self.impurity) if self.deviation is None else self.deviation

    def with_std(self, std: float | None) -> "Node":
        is_other = self.value is not None and self.weight and std != math.sqrt(max(self.impurity, 0.0))
        return replace(self, deviation=std) if is_other else self


class PruningStep(NamedTuple):
    """One decision of pruning. Figures that the method does not use are None.

    Risks are shares of the weight they were measured on (mean squared error for regression), except under
    `error`, where they are C4.5's estimated numbers of errors.
    """

    method: Literal["pre", "post", "error", "cost_complexity", "smoothing"]
    action: Literal["prune", "raise", "collapse"]
    node_id: int | None
    """The node of the final tree where the cut was, or would be, made; None if that node is gone too."""
    depth: int
    split_feature: int | None
    """The feature whose test the step removes."""
    leaves_before: int
    leaves_after: int
    """Leaves of the whole tree before and after the step."""
    risk_before: float
    risk_after: float
    applied: bool = True
    """False for the steps of a cost-complexity path that lie beyond the chosen strength."""
    alpha: float | None = None
    validation_risk: float | None = None
    """Under `cost_complexity`, the held-out risk of the tree after this step."""
    validation_risk_before: float | None = None


@dataclass(frozen=True, slots=True)
class TreeData:
    nodes: tuple[Node, ...]
    group: str | None = None
    """The value of `Model.by` that this tree serves; None for the tree of all rows."""
    pruning: tuple[PruningStep, ...] = ()
    is_stale: bool = False
    """Its splits were edited in the stored tables, and its rows have not been counted since."""
    round: int | None = None
    """Of an ensemble's member, the round that added it, from 1. A forest adds one tree a round."""
    output: int | None = None
    """Of a boosted member, the position in `EnsembleData.base` of the score that it adds to."""

    @property
    def n_leaves(self) -> int:
        return sum(node.is_leaf for node in self.nodes)

    @property
    def depth(self) -> int:
        return self.nodes[-1].depth


@dataclass(frozen=True)
class Model:
    """`trees[0]` is the tree of all rows. With `by`, a tree for each group follows, in the values' order.

    With `ensemble`, the trees are its members instead.
    """

    target: Column
    task: Task
    classes: tuple[str, ...]
    features: tuple[Column, ...]
    trees: tuple[TreeData, ...]
    options: Mapping[str, Any]
    """The options in force, presets resolved, as JSON values."""
    source: str
    report: LoadReport
    trained_at: datetime
    by: Column | None = None
    exposure: Column | None = None
    """A row's time at risk. With one, the nodes, the scores and the calibration are all of the rate."""

    # The decision rule. model/decision.py sets these, and keeps the nodes' labels in step.
    positive: int | None = None
    """The class of interest, as a position in `classes`. Of two classes it is by default the rarer."""
    threshold: float | None = None
    """The least probability at which the positive class is predicted."""
    costs: tuple[tuple[float, ...], ...] | None = None
    """For each actual class, what each prediction costs."""

    ensemble: EnsembleData | None = None

    # What was measured on held-out rows, if there were any.
    held_out: Mapping[str, Any] | None = None
    """The `method` of holding out, `n_rows`, and figures under the names that `Evaluation` has."""
    importances: tuple[float, ...] | None = None
    calibration: Calibration | None = None

    distributions: tuple[Distribution, ...] = ()
    """What drift compares with. A model of an earlier format has none."""

    def __post_init__(self) -> None:
        if self.positive is None:
            object.__setattr__(self, "positive", self.rarer_class)

    @property
    def rarer_class(self) -> int | None:
        if len(self.classes) != 2 or not self.trees:
            return None
        if self.ensemble is not None:
            return rarer(self.ensemble.class_weights)
        return rarer(self.real_weights(self.trees[0], self.trees[0].nodes[0]))

    def class_factors(self, tree: TreeData) -> Sequence[float] | None:
        """What `class_weight` multiplied each class's weights by in one tree."""
        by_group: Mapping[str | None, list[float]] = self.options.get("group_class_factors", {})
        return by_group.get(tree.group, self.options.get("class_factors"))

    def real_weights(self, tree: TreeData, node: Node) -> tuple[float, ...]:
        """Each class's weight at a node, without `class_weight`."""
        factors = self.class_factors(tree)
        if factors is None:
            return node.class_weights
        return tuple(
            weight / (factor or 1) for weight, factor in zip(node.class_weights, factors, strict=True)
        )

    @cached_property
    def cost_unit(self) -> float:
        """The smallest cost but 0, in which expected costs are compared."""
        return min((abs(cost) for row in self.costs or () for cost in row if cost), default=1.0)

    @property
    def is_fractional(self) -> bool:
        return bool(self.options["missing"] == "fractional")

    @property
    def imported_from(self) -> str | None:
        """The library that trained it, if sqltree did not."""
        return self.options.get("imported_from")

    @property
    def tested_features(self) -> tuple[int, ...]:
        """Positions of the features that some node tests: all that scoring data must have, besides `by`."""
        tested = {node.feature for tree in self.trees for node in tree.nodes}
        return tuple(position for position in range(len(self.features)) if position in tested)

    @cached_property
    def named_categories(self) -> dict[Column, tuple[str, ...]]:
        """For each column, `by` included, the categories that some branch is for."""
        found: dict[Column, set[str]] = {}
        for tree in self.trees:
            if self.by is not None and tree.group is not None:
                found.setdefault(self.by, set()).add(tree.group)
            for node in tree.nodes:
                if node.feature is not None:
                    for child in node.children:
                        found.setdefault(self.features[node.feature], set()).update(
                            tree.nodes[child].categories
                        )
        return {column: tuple(sorted(categories)) for column, categories in found.items() if categories}

    @cached_property
    def other_spellings(self) -> dict[Column, dict[str, list[str]]]:
        """For each column of text, `by` included, what else stands for each of its categories."""
        found: dict[Column, dict[str, list[str]]] = {}
        for column in (*self.features, self.by):
            if column is not None and column.sql_type == "VARCHAR":
                known = [*column.categories, *self.named_categories.get(column, ())]
                for text, category in Spellings(known).listed.items():
                    found.setdefault(column, {}).setdefault(category, []).append(text)
        return found
