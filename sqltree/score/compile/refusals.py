"""What only a single tree can give, each with the way forward for an ensemble."""

from sqltree.errors import SqlTreeError
from sqltree.model import Model

REFUSALS = {
    "node": (
        "In an ensemble a row stops at a leaf of every tree, so it has no one node for `apply` or `node`. "
        "Ask for its contributions, which tell what decided it."
    ),
    "plain": (
        "style='plain' writes one tree for people to read, and an ensemble is a sum of many. "
        "Use style='exact', or ask one member, as in tree(0)."
    ),
}


def check_is_tree(model: Model, feature: str) -> None:
    if model.ensemble is not None:
        raise SqlTreeError(REFUSALS[feature])
