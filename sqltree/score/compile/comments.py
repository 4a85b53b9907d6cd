"""The comments of plain SQL: what training saw at each leaf."""

import re

from sqltree.model import TIE, Model
from sqltree.model.smoothing import observed_mean
from sqltree.score.compile.routes import Stop

_HARMLESS = re.compile(r"[\w <>=+.,()&/-]{1,60}")
"""Text that no engine, client or template reads anything into, even in a comment."""


def leaf_comment(model: Model, stop: Stop, about: int | None) -> str:
    """`120 rows, 23.3% yes`, of the class `about`, or else of the positive or the predicted class."""
    node = stop.node
    rows = round(node.weight) if node.rows is None else node.rows
    size = f"{rows:,} row{'' if rows == 1 else 's'}"
    if not node.is_leaf:
        size = f"any other value, as the split's {size}"
    if not node.weight:
        return f"{size}, so as the split above"
    if node.value is not None:
        mean = observed_mean(model, model.trees[stop.tree], node)
        if abs(mean) < TIE * abs(node.value):  # What rounding leaves of a mean of 0.
            mean = 0.0
        return f"{size}, mean {float(f'{mean:.4g}'):,.10g}"
    position = next(each for each in (about, model.positive, node.label) if each is not None)
    weights, label = model.real_weights(model.trees[stop.tree], node), model.classes[position]
    name = label if _HARMLESS.fullmatch(label) else f"class {position + 1}"
    return f"{size}, {weights[position] / sum(weights):.1%} {name}"
