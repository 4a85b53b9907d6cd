"""The intervals that a regression keeps: at a tree's nodes, and in its calibration."""

from sqltree.errors import SqlTreeError
from sqltree.model.calibration import LaterRows, band_of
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


def interval_at(tree: TreeData, node: Node) -> dict[str, float]:
    """Its `spread`, widened where it would not contain the prediction, as in older models it need not."""
    figures = spread(tree, node)
    if node.quantiles and node.value is not None:
        figures |= {"q05": min(figures["q05"], node.value), "q95": max(figures["q95"], node.value)}
    return figures


def later_rows(model: Model) -> LaterRows | None:
    """An edited model may no longer read the date."""
    later = model.calibration.later if model.calibration else None
    return later if later and later.feature in model.tested_features else None


def later_interval(model: Model, prediction: float) -> dict[str, float]:
    assert model.calibration and model.calibration.later
    return band_of(model.calibration.later.bands, prediction).around(prediction, model.calibration.floor)


def has_quantiles(model: Model) -> bool:
    if model.ensemble is not None:
        return bool(model.calibration and model.calibration.bands)
    return all(node.quantiles for tree in model.trees for node in tree.nodes if node.is_leaf)


def check_has_quantiles(model: Model) -> None:
    if model.task != "regression":
        raise SqlTreeError(
            f"Intervals are for regression, and this {'model' if model.ensemble else 'tree'} predicts the "
            f"class of {model.target.name!r}. Ask for its probabilities."
        )
    if has_quantiles(model):
        return
    if model.ensemble is not None:
        raise SqlTreeError(
            "This ensemble has no intervals, which come from the errors on rows that training held out. "
            "One that is imported or from an earlier release has none. Train it again, with some held out."
        )
    if "ensemble" in model.options:
        raise SqlTreeError("A member of an ensemble keeps no quantiles. Ask the ensemble for its intervals.")
    raise SqlTreeError(
        "This model lacks quantiles, as one does that was imported, saved in format 1 or has had a "
        "branch cut. Run refit on it, or train it again."
    )
