"""Whether a stored tree's splits have been edited since its rows were counted."""

import hashlib
import json
from collections.abc import Sequence

from sqltree.model import Column, Node, TreeData
from sqltree.store import thresholds


def fingerprint(tree: TreeData, features: Sequence[Column]) -> str:
    """A digest of all that decides which way a row goes. A stale tree has none, and so stays stale."""
    if tree.is_stale:
        return "stale"

    def test(node: Node) -> object:
        if node.feature is None:
            return None
        return node.feature, node.split, thresholds.stored(features[node.feature], node.threshold)[1]

    ways = [(n.parent, test(n), sorted(n.categories), n.takes_missing, n.takes_unseen) for n in tree.nodes]
    return hashlib.sha256(json.dumps(ways).encode()).hexdigest()[:16]


def is_edited(tree: TreeData, features: Sequence[Column], counted: str | None) -> bool:
    """`counted` is the stored fingerprint. Format 1 has none, but its candidates recall each split's test."""
    if counted is not None:
        return fingerprint(tree, features) != counted
    return any(
        node.candidates and (node.feature, node.threshold) not in [each[:2] for each in node.candidates]
        for node in tree.nodes
    )
