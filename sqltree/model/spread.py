"""How far the training target spread at a regression node."""

from sqltree.errors import SqlTreeError
from sqltree.model.tree import QUANTILES, Model, Node, TreeData

FIGURES = (*QUANTILES, "std")


def spread(tree: TreeData, node: Node) -> dict[str, float]:
    """Those of the `FIGURES` that the node has. An empty branch has its parent's."""
    if node.value is None:
        return {}
    source = node
    while not source.weight and source.parent is not None:
        source = tree.nodes[source.parent]
    return dict(zip(QUANTILES, node.quantiles, strict=False)) | {
        "std": source.std if node.residual_std is None else node.residual_std
    }


def has_quantiles(model: Model) -> bool:
    return all(node.quantiles for tree in model.trees for node in tree.nodes if node.is_leaf)


def check_has_quantiles(model: Model) -> None:
    if model.task != "regression":
        raise SqlTreeError(
            f"Intervals are for regression, and this tree predicts the class of {model.target.name!r}. "
            "Ask for its probabilities."
        )
    if has_quantiles(model):
        return
    if "ensemble" in model.options:
        raise SqlTreeError(
            "A member of an ensemble keeps no quantiles. Train a single tree, or a boosted model for each "
            "end, with loss='quantile'."
        )
    raise SqlTreeError(
        "This model lacks quantiles, as one does that was saved in format 1 or has had a branch cut. "
        "Run refit on it, or train it again."
    )
