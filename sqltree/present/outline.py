"""A model as the one tree that people see. With `by`, the group is the outermost split."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sqltree.errors import SqlTreeError
from sqltree.model import Column, Model, Node, TreeData
from sqltree.model.rules import Constraint, Rule, edge, group_constraint, rules

_MAX_BRANCHES = 30
"""The branches that stand for a split which is too wide to show whole."""


@dataclass(slots=True)
class Item:
    """A node in its place. `parent` and `children` are positions in the outline, where parents come first."""

    node: Node
    tree_id: int | None
    """None for the split on `by`, which belongs to no tree."""
    edge: Constraint | None
    column: Column | None
    """What it tests; None for a leaf."""
    parent: int | None
    depth: int
    children: list[int] = field(default_factory=list)
    hidden: int = 0
    """The nodes below it that an abridged outline leaves out."""

    @property
    def is_fallback(self) -> bool:
        """Whether this is the root of the tree of all rows, under a split on `by`."""
        return self.tree_id == 0 and self.node.id == 0 and self.parent is not None

    @property
    def flow(self) -> float:
        """The training weight that came along its edge; none came to the tree of all rows that way."""
        return 0.0 if self.is_fallback else self.node.weight


def outline(model: Model) -> list[Item]:
    items: list[Item] = []
    if model.by:
        items.append(Item(model.trees[0].nodes[0], None, None, model.by, None, 0))
    for tree_id in (*range(1, len(model.trees)), 0):
        tree, start = model.trees[tree_id], len(items)
        for node in tree.nodes:
            column = None if node.feature is None else model.features[node.feature]
            if node.parent is None:
                step, parent = group_constraint(model, tree), 0 if model.by else None
            else:
                step, parent = edge(model, tree, node), start + node.parent
            _attach(items, Item(node, tree_id, step, column, parent, node.depth + (1 if model.by else 0)))
    return items


def tree_of(model: Model, item: Item) -> TreeData:
    return model.trees[item.tree_id or 0]


def item_rules(model: Model, items: Sequence[Item]) -> list[Rule]:
    by_tree = [rules(model, tree) for tree in model.trees]
    everything = replace(by_tree[0][0], constraints=())
    return [everything if item.tree_id is None else by_tree[item.tree_id][item.node.id] for item in items]


def _attach(items: list[Item], item: Item) -> None:
    if item.parent is not None:
        items[item.parent].children.append(len(items))
    items.append(item)


def abridged(items: list[Item], max_nodes: int | None, max_depth: int | None) -> list[Item]:
    """The heaviest part of an outline that is within the limits, where None is no limit.

    Nodes are expanded best first, by weight. A split is shown with all its branches or none, unless
    it has too many to fit at all.
    """
    for name, limit, minimum in (("max_nodes", max_nodes, 1), ("max_depth", max_depth, 0)):
        if limit is not None and (not isinstance(limit, int) or limit < minimum):
            raise SqlTreeError(
                f"{name} must be a whole number of at least {minimum}, or None; got {limit!r}."
            )
    budget = max_nodes or len(items)
    kept, frontier = {0}, [(0.0, 0)]
    while frontier:
        item = items[heapq.heappop(frontier)[1]]
        branches, room = item.children, budget - len(kept)
        if item.depth == max_depth or room < len(branches) <= max(2, budget // 2):
            continue
        if room < len(branches):
            room = min(room, _MAX_BRANCHES)
        for child in heapq.nlargest(room, branches, key=lambda at: items[at].node.weight):
            kept.add(child)
            heapq.heappush(frontier, (-items[child].node.weight, child))

    hidden: defaultdict[int | None, int] = defaultdict(int)
    for at in reversed(range(len(items))):
        if at not in kept:
            hidden[items[at].parent] += 1 + hidden[at]
    shown: list[Item] = []
    moved: dict[int | None, int] = {}
    for at in sorted(kept):
        moved[at] = len(shown)
        _attach(shown, replace(items[at], parent=moved.get(items[at].parent), children=[], hidden=hidden[at]))
    return shown
