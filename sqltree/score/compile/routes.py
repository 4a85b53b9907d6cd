"""A model as a graph of splits and branches, with the trees of its groups joined under one split."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from sqltree.model import Model, Node, TreeData
from sqltree.model.rules import Constraint, edge, group_constraint


class Stop(NamedTuple):
    """Where a row ends: at a leaf, or at a split that has no branch for it."""

    tree: int
    node: Node
    lacks_value: bool = False
    """The row lacks the value that this split tests, and is to be blended from here on."""


class Branch(NamedTuple):
    constraint: Constraint
    to: "Split | Stop"


@dataclass(eq=False, repr=False)
class Split:
    """Branches of which every row takes exactly one."""

    branches: list[Branch]
    tree: int = 0
    node: Node | None = None
    """None for the choice of a group's tree."""


def splits(model: Model, *, halt: bool = False) -> tuple[Split | Stop, list[Split]]:
    """The root, and every split in post-order.

    A missing value follows `takes_missing`; with `halt`, it stops a row of a fractional tree.
    """
    found: list[Split] = []
    roots: list[Branch] = []
    for tree_id, tree in enumerate(model.trees):
        targets: dict[int, Split | Stop] = {}
        for node in reversed(tree.nodes):
            if node.is_leaf:
                targets[node.id] = Stop(tree_id, node)
            else:
                found.append(
                    Split(
                        _branches(model, tree_id, node, targets, halt and model.is_fractional), tree_id, node
                    )
                )
                targets[node.id] = found[-1]
        group = group_constraint(model, tree)
        if group is None or len(model.trees) == 1:
            return targets[0], found
        roots.append(Branch(group, targets[0]))
    found.append(Split(roots[1:] + roots[:1]))
    return found[-1], found


def _branches(
    model: Model, tree_id: int, node: Node, targets: dict[int, Split | Stop], halt: bool
) -> list[Branch]:
    tree = model.trees[tree_id]
    assert node.feature is not None
    column = model.features[node.feature]
    branches = []
    for child in node.children:
        constraint = edge(model, tree, tree.nodes[child])
        assert constraint is not None
        if tree.nodes[child].takes_missing and not halt:
            constraint = replace(constraint, missing=True)
        branches.append(Branch(constraint, targets[child]))
    if halt:
        branches.append(Branch(Constraint(column, known=False, missing=True), Stop(tree_id, node, True)))
    if node.split == "multiway":
        branches.append(
            Branch(Constraint(column, excluded=branch_categories(tree, node)), Stop(tree_id, node))
        )
    return branches


def branch_categories(tree: TreeData, node: Node) -> tuple[str, ...]:
    """The categories that a split has a branch for."""
    return tuple(category for child in node.children for category in tree.nodes[child].categories)


class Numbering:
    """Numbers all of a model's nodes from 1 in pre-order, so that a node and those below it are one range."""

    def __init__(self, model: Model) -> None:
        self.nodes: list[tuple[int, Node]] = []
        """Each node with its tree's id, in order."""
        for tree_id, tree in enumerate(model.trees):
            pending = [0]
            while pending:
                node = tree.nodes[pending.pop()]
                self.nodes.append((tree_id, node))
                pending += reversed(node.children)
        self.number = {(tree_id, node.id): at for at, (tree_id, node) in enumerate(self.nodes, 1)}
        self.last: dict[tuple[int, int], int] = {}
        """The highest number in a node's range."""
        for tree_id, node in reversed(self.nodes):
            key = tree_id, node.id
            self.last[key] = self.last[tree_id, node.children[-1]] if node.children else self.number[key]

    def passes(self, tree_id: int, node: Node) -> str:
        """The test that a row of score/run/scored.sql came to this node."""
        return f"abs(stop) BETWEEN {self.number[tree_id, node.id]} AND {self.last[tree_id, node.id]}"
