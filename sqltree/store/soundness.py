"""Whether stored nodes still make a tree."""

import math
from collections.abc import Sequence

from sqltree.model import Column, Model, Node, decision

_SLACK = 1e-6
"""Far above rounding error, and far below what anyone would change by hand."""


class DamageError(Exception):
    """What is wrong with the stored rows, as a clause."""


def require(holds: object, damage: str) -> None:
    if not holds:
        raise DamageError(damage)


def check_links(links: Sequence[tuple[int, int | None, int]]) -> list[list[int]]:
    """Takes each node's id, parent and depth in order of id, and returns each node's children."""
    parents = {node: parent for node, parent, _ in links}
    require(len(parents) == len(links), "two nodes have the same node_id")
    require(0 in parents, "the root, node 0, is missing")
    for node, parent in parents.items():
        if parent not in parents and (node, parent) != (0, None):
            raise DamageError(
                f"node {node} is an orphan: its parent_id is {'NULL' if parent is None else parent}"
            )
    children: dict[int, list[int]] = {node: [] for node in parents}
    depths = {node: depth for node, _, depth in links}
    for node, parent, depth in links:
        if parent is not None and parent >= node:
            problem = "leads into a cycle of parents" if _loops(parents, node) else "comes before its parent"
            raise DamageError(f"node {node} {problem}")
        expected = 0 if parent is None else depths[parent] + 1
        require(depth == expected, f"node {node} has depth {depth}, but is {expected} edges from the root")
        if parent is not None:
            children[parent].append(node)
    return list(children.values())


def _loops(parents: dict[int, int | None], start: int) -> bool:
    seen: set[int] = set()
    node: int | None = start
    while node is not None and node not in seen:
        seen.add(node)
        node = parents[node]
    return node is not None


def check_splits(nodes: Sequence[Node], features: Sequence[Column]) -> None:
    """Every value must have one way to go at each split."""
    for node in nodes:
        if node.feature is None:
            continue
        children = [nodes[child] for child in node.children]
        categories = [category for child in children for category in child.categories]
        is_ordered = features[node.feature].is_ordered
        is_partition = (
            not is_ordered
            and len(set(categories)) == len(categories)
            and all(child.categories or child.takes_missing or child.takes_unseen for child in children)
        )
        fits = {
            "threshold": is_ordered and node.threshold is not None and len(children) in (2, 3),
            "subset": is_partition and len(children) == 2 and sum(c.takes_unseen for c in children) == 1,
            "multiway": is_partition,
            "is_missing": len(children) == 2,
        }
        require(
            fits.get(str(node.split)),
            f"the threshold or children of node {node.id} do not fit its split_kind, {node.split!r}",
        )
        require(
            sum(child.takes_missing for child in children) == 1,
            f"node {node.id} does not have exactly one child with takes_missing",
        )


def check_figures(nodes: Sequence[Node]) -> None:
    for node in nodes:
        name = f"node {node.id}"
        require(0 <= node.weight < math.inf, f"{name} has the impossible weight {node.weight}")
        require(math.isfinite(node.value or 0), f"{name} has the impossible value {node.value}")
        if node.children:
            shares = [nodes[child].share for child in node.children]
            require(_is_whole(shares), f"the branch_share of the children of {name} does not sum to 1")
        if node.label is not None:
            require(_is_whole(node.probabilities), f"{name} has probabilities that do not sum to 1")
        require(
            all(map(math.isfinite, node.quantiles)) and sorted(node.quantiles) == list(node.quantiles),
            f"{name} has the impossible quantiles {node.quantiles}",
        )
        require(
            node.label is not None or node.impurity >= 0,
            f"{name} has the impossible impurity {node.impurity}",
        )


def check_labels(model: Model) -> None:
    """Scoring reads labels in one place and probabilities in another, so the two must agree."""
    if model.ensemble is not None:  # No member decides alone.
        return
    rule = "" if model.threshold is None and model.costs is None else ", under the threshold or costs,"
    for tree_id, tree in enumerate(model.trees):
        for node in tree.nodes:
            if node.label is None or node.label == (due := decision.decide(model, node.probabilities)):
                continue
            lead = decision.utility(model, due, node.probabilities)
            lead -= decision.utility(model, node.label, node.probabilities)
            require(
                model.threshold is None and lead <= _SLACK,
                f"in tree {tree_id}, node {node.id} predicts {model.classes[node.label]!r}, "
                f"but sqltree_node_classes{rule} favours another class",
            )


def _is_whole(shares: Sequence[float]) -> bool:
    return min(shares) >= -_SLACK and abs(sum(shares) - 1) <= _SLACK
