"""A tree packed into lists of numbers, and a short expression that traverses them.

Written as arithmetic, a blend repeats the tree for each class. Packed, the tree is one constant, so it costs
an engine little to plan and a database file little to keep. It costs more for each row, which is why small
trees are inlined.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from sqltree.model import Column, Model, Node, Threshold
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.keys import key_spec
from sqltree.score.compile.routes import Numbering, Split, Stop, splits
from sqltree.sql.render import render


def n_inlined_terms(model: Model) -> int:
    """The nodes that inlined SQL would hold. A fractional tree repeats them for each class."""
    repeats = max(1, len(model.classes)) if model.is_fractional else 1
    return repeats * sum(len(tree.nodes) for tree in model.trees)


def node_outputs(node: Node) -> Sequence[float]:
    """A node's probabilities, or else its value."""
    return node.probabilities if node.value is None else (node.value,)


class PackedTree:
    """Nodes go by their `Numbering`, and the choice of a group's tree by the number after the last.

    Each tested column becomes one number, its key: a float is its own key, any other ordered value has the
    count of the column's thresholds below it, and a category has its place in a list. Missing is NULL.
    """

    def __init__(self, model: Model, conditions: Conditions) -> None:
        self._model = model
        self._conditions = conditions
        self._numbering = Numbering(model)
        self._start, self._splits = splits(model)
        cuts: dict[Column, set[Threshold]] = {}
        for split in self._splits:
            bounds = {each.constraint.upper for each in split.branches}
            cuts.setdefault(split.branches[0].constraint.column, set()).update(
                b for b in bounds if b is not None
            )
        self._places: dict[Column, dict[Any, int]] = {
            column: {
                level: at for at, level in enumerate(model.named_categories.get(column) or sorted(thresholds))
            }
            for column, thresholds in cuts.items()
        }

    def blend(
        self,
        figures: Callable[[Node], Sequence[float]],
        start: str | None = None,
        n_runs: int = 1,
        run: str = "0",
    ) -> str:
        """A list: the mean of each of the nodes' `figures`, by the part of the row that stops at each node.

        `start` is an expression for the number of a node that the row has reached, if it is not at the top.
        Where the figures are in `n_runs` equal runs, `run` is one for the position of the run that is wanted.
        """
        offsets: dict[tuple[float, ...], int] = {}
        each = [tuple(figures(node)) for _, node in self._numbering.nodes]
        width = len(each[0])
        lists = self._lists | {"offsets": [offsets.setdefault(row, len(offsets) * width) for row in each]}
        lists["figures"] = [figure or 0 for row in offsets for figure in row]
        return render(
            "score/compile/packed_tree.sql",
            self._conditions.dialect.name,
            lists=lists,
            keys=[self._key(column) for column in self._places],
            start=start or self._number(self._start),
            width=width // n_runs,
            skipped=f" + {run} * {width // n_runs}" if n_runs > 1 else "",
        )

    def _number(self, place: Split | Stop) -> int:
        if place.node is None:
            return len(self._numbering.nodes) + 1
        return self._numbering.number[place.tree, place.node.id]

    @cached_property
    def _lists(self) -> dict[str, list[Any]]:
        """What score/compile/packed_tree.sql knows of each node, by number."""
        size = len(self._numbering.nodes) + 1
        lists: dict[str, list[Any]] = {name: [0] * size for name in ("tested", "heights", "low", "other")}
        lists |= {name: [()] * size for name in ("named", "targets", "spread")}
        lists["cuts"] = [None] * size
        is_fractional = self._model.is_fractional
        lists["shares"] = [
            node.share if is_fractional and node.parent is not None else 1
            for _, node in self._numbering.nodes
        ]
        positions = {column: at for at, column in enumerate(self._places, 1)}
        for split in self._splits:
            column, at = split.branches[0].constraint.column, self._number(split) - 1
            branches = [(constraint, self._number(to)) for constraint, to in split.branches]
            below = [to for _, to in branches if to != at + 1]
            named = {
                self._places[column][each]: to
                for constraint, to in branches
                for each in constraint.allowed or ()
            }
            lists["tested"][at] = positions[column]
            lists["heights"][at] = 1 + max(lists["heights"][to - 1] for to in below)
            lists["named"][at], lists["targets"][at] = list(named), list(named.values())
            blends = is_fractional and split.node is not None
            lists["spread"][at] = (
                below if blends else [to for constraint, to in branches if constraint.missing]
            )
            for constraint, to in branches:
                if constraint.upper is not None:
                    lists["cuts"][at] = (
                        constraint.upper if column.is_float else self._places[column][constraint.upper]
                    )
                    lists["low"][at] = to
                elif constraint.known and constraint.allowed is None:
                    lists["other"][at] = to
        if not any(lists["named"]):
            del lists["named"], lists["targets"]
        return lists

    def _key(self, column: Column) -> dict[str, Any]:
        if column.is_ordered and column.is_float:
            return {"missing": self._conditions.missing(column), "value": self._conditions.refer(column)}
        return key_spec(self._conditions, column, list(self._places[column]))
