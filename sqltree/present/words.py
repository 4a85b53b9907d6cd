"""The phrases and figures that every picture of a tree shares."""

import math

from sqltree.model import TIE, Model, Node, TreeData, decision
from sqltree.model.decision import decide
from sqltree.model.notation import is_number_text
from sqltree.model.rules import plain
from sqltree.model.segments import REWEIGHTED, segment
from sqltree.model.smoothing import is_smoothed
from sqltree.present.outline import Item, tree_of

LISTED = 8
"""Categories that a picture names on one branch before it counts the rest."""


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def figure(value: float, digits: int = 4) -> str:
    """At least `digits` significant digits, and the whole part in full: `1,234,568`, `0.01235`, `2.5e-09`."""
    if not 1e-4 <= abs(value) < 1e15:
        return f"{value + 0.0:.{digits}g}"
    text = f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def percent(share: float) -> str:
    """Never 0% or 100% for a share that is not."""
    if TIE < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1 - TIE:
        return ">99.9%"
    return f"{share * 100:.1f}".removesuffix(".0") + "%"


def prediction(model: Model, node: Node) -> str:
    if node.value is not None:
        return mean(model, node.value)
    assert node.label is not None
    return plain(model.classes[node.label])


def mean(model: Model, value: float) -> str:
    """With enough digits to show the target's spread on top of a large offset."""
    std = model.trees[0].nodes[0].std
    ratio = min(abs(value) / std, 1e12) if std else 1e12
    return figure(value, 3 + math.ceil(math.log10(max(ratio, 10))))


def is_reweighted(model: Model) -> bool:
    return bool(model.options.get("class_weight"))


def is_weighted(model: Model) -> bool:
    """Whether a node's weight is anything but its rows, such as their exposure or XGBoost's hessians."""
    root = model.trees[0].nodes[0]
    if model.imported_from:
        return root.weight != root.rows
    return bool(model.options.get("weight") or model.exposure) or is_reweighted(model)


def size(model: Model, node: Node) -> str:
    """`152 rows`, or `152 rows, weight 40.5`."""
    if not is_weighted(model):
        return row_count(node.weight)
    weight = f"weight {figure(node.weight, 3)}"
    return weight if node.rows is None else f"{counted(node.rows, 'row')}, {weight}"


def row_count(n_rows: float) -> str:
    """In a fractional tree it need not be whole."""
    number = figure(n_rows, 3)
    return {"0": "no rows", "1": "1 row"}.get(number, f"{number} rows")


def positive(model: Model) -> str:
    """A class that is a number is called one, since `22% 1` does not read."""
    assert model.positive is not None
    label = model.classes[model.positive]
    return f"class {label}" if is_number_text(label) else plain(label)


def outcome(model: Model) -> str:
    """`churn = yes`."""
    assert model.positive is not None
    return f"{plain(model.target.name)} = {plain(model.classes[model.positive])}"


def confidence(model: Model, tree: TreeData, node: Node) -> str:
    """The predicted class's share, or the target's standard deviation; nothing for an empty branch."""
    if not node.weight:
        return ""
    if node.label is None:
        return f"sd {figure(node.std, 3)}"
    share = percent(node.class_weights[node.label] / node.weight)
    if not is_reweighted(model):
        return share
    real = model.real_weights(tree, node)
    return f"{share} reweighted, {percent(real[node.label] / sum(real))} real"


def interval(model: Model, node: Node) -> str:
    """`90% from 3.5 to 12`, for a regression node that has quantiles and rows."""
    if not (node.quantiles and node.weight):
        return ""
    return f"90% from {mean(model, node.quantiles[0])} to {mean(model, node.quantiles[-1])}"


def positives(model: Model, tree: TreeData, node: Node) -> list[str]:
    """`31% yes`, `lift 2.65`, `12% of all yes`; of a root, only the first."""
    found = segment(model, tree, node)
    if found.rate is None or model.positive is None:
        return []
    parts = [f"{percent(found.rate)} {positive(model)}"]
    if is_reweighted(model):
        parts = [f"{parts[0]} real", f"{percent(node.probabilities[model.positive])} reweighted"]
    if node.parent is None or found.lift is None or found.share is None:
        return parts
    scope = "all" if tree.group is None else "group's"
    return [*parts, f"lift {figure(found.lift, 3)}", f"{percent(found.share)} of {scope} {positive(model)}"]


def support(model: Model, item: Item) -> str:
    """`152 rows, 96.7%`, or the size and the figures of the positive class."""
    tree, node = tree_of(model, item), item.node
    parts = positives(model, tree, node)
    if model.positive is None and item.column is None:
        parts = [confidence(model, tree, node), interval(model, node)]
    if item.column is None:
        parts.append(_smoothing_note(model, node))
    return ", ".join(filter(None, (size(model, node), *parts)))


def _smoothing_note(model: Model, node: Node) -> str:
    """The probability, where smoothing has a leaf predict another class than its own rows would."""
    if node.label is None or not node.weight or not is_smoothed(model):
        return ""
    if decide(model, [weight / node.weight for weight in node.class_weights]) == node.label:
        return ""
    label = node.label if model.positive is None else model.positive
    return f"smoothed to a probability of {percent(node.probabilities[label])}"


def caption(model: Model, item: Item) -> list[str]:
    """The lines of small print of a node in a drawing."""
    tree, node = tree_of(model, item), item.node
    if model.positive is not None:
        parts = positives(model, tree, node)
        return [size(model, node), *(", ".join(parts[at : at + 2]) for at in range(0, len(parts), 2))]
    if item.column is None:
        return [", ".join(filter(None, (size(model, node), confidence(model, tree, node))))]
    return [size(model, node) + ("" if model.classes else f", mean {prediction(model, node)}")]


def notes(model: Model) -> list[str]:
    """What a reader must know of the positive class, the decision and the probabilities."""
    found = [note for note in (_positive_note(model), _decision_note(model), rate_note(model)) if note]
    if is_reweighted(model):
        found.append(REWEIGHTED)
    return found


def rate_note(model: Model) -> str:
    if model.exposure is None:
        return ""
    return (
        f"It holds rates per unit of {plain(model.exposure.name)}, and predicts the rate times the row's own."
    )


def _positive_note(model: Model) -> str:
    if model.positive is None:
        return ""
    name = f"Positive class: {plain(model.classes[model.positive])}"
    weights = model.real_weights(model.trees[0], model.trees[0].nodes[0])
    is_rarer = len(weights) == 2 and weights[model.positive] < weights[1 - model.positive] * (1 - TIE)
    return f"{name}, the rarer one." if is_rarer else f"{name}."


def threshold_note(model: Model) -> str:
    note = f"{positive(model)} is predicted from a probability of {model.threshold:g}"
    if model.options.get(decision.IS_AUTOMATIC):
        return f"{note}: that threshold is its rate, since it is almost never the most probable class."
    return f"{note}."


def _decision_note(model: Model) -> str:
    if model.threshold is not None:
        return threshold_note(model)
    if model.costs is not None:
        return "The class of least expected cost is predicted."
    misses_enriched_leaves = any(
        node.is_leaf and node.label != model.positive and (segment(model, tree, node).lift or 0) > 1 + TIE
        for tree in model.trees
        for node in tree.nodes
    )
    if not misses_enriched_leaves or is_reweighted(model):
        return ""
    advice = f"Set a threshold to predict {positive(model)} more often."
    return f"Each leaf predicts its most probable class. {advice}"


def condition(item: Item, limit: int = LISTED) -> str:
    """The way into an item: `x <= 3.5`."""
    if item.edge is None:
        return "all rows"
    return f"any other {plain(item.edge.column.name)}" if item.is_fallback else item.edge.words(limit)


def branch(item: Item) -> str:
    """The way into an item, where its parent already names the column: `<= 3.5`."""
    assert item.edge is not None
    return "any other" if item.is_fallback else item.edge.words(LISTED, name="").lstrip()


def address(model: Model, item: Item) -> str:
    """Where the stored tables have it."""
    if item.tree_id is None:
        return "all groups"
    return f"node {item.node.id}" + (f" of tree {item.tree_id}" if model.by else "")


def more(item: Item) -> str:
    return f"+ {counted(item.hidden, 'more node')}" if item.hidden else ""


def title(model: Model) -> str:
    by = f" by {plain(model.by.name)}" if model.by else ""
    return f"{plain(model.target.name)}{by}"


def summary(model: Model) -> str:
    """`classification tree (cart), 5 leaves, depth 3`."""
    kind = f"{len(model.trees):,} {model.task} trees" if model.by else f"{model.task} tree"
    leaves = counted(sum(tree.n_leaves for tree in model.trees), "leaf", "leaves")
    return (
        f"{kind} ({plain(model.options['algorithm'])}), {leaves}, depth {max(t.depth for t in model.trees):,}"
    )
