"""The leaves as segments to act on, in order of the lower confidence bound on their rate."""

from collections.abc import Sequence

from rich.cells import cell_len

from sqltree.model import Model, Node, TreeData
from sqltree.model.rules import Rule
from sqltree.model.segments import Segment, best_first, segment
from sqltree.present import words
from sqltree.present.outline import Item, tree_of

MAX_LISTED_IN_FULL, N_TOP = 20, 10
"""A tree of more segments than the first number lists only its top ones."""


def ranked(model: Model, items: Sequence[Item]) -> list[int]:
    """The positions of the leaves that have rows. With `by`, the tree of all rows would repeat them."""
    leaves = [
        at
        for at, item in enumerate(items)
        if item.column is None and item.node.weight and (item.tree_id or len(model.trees) == 1)
    ]
    return sorted(leaves, key=lambda at: best_first(model, tree_of(model, items[at]), items[at].node))


def figures(model: Model, items: Sequence[Item]) -> dict[str, list[str]]:
    """Columns of text, by heading. The probability is there only where it differs from the rate."""
    found = [segment(model, tree_of(model, item), item.node) for item in items]
    name, scope = words.positive(model), "group's" if model.by else "all"
    columns = {"rate": [words.percent(each.rate or 0.0) for each in found]}
    probabilities = [words.percent(item.node.probabilities[model.positive or 0]) for item in items]
    if probabilities != columns["rate"]:
        columns["reweighted" if words.is_reweighted(model) else "probability"] = probabilities
    columns["lift"] = ["–" if each.lift is None else f"{each.lift:,.2f}" for each in found]
    columns[f"of {scope} {name}"] = [words.percent(each.share or 0.0) for each in found]
    if not words.is_weighted(model):
        columns["rows"] = [words.figure(item.node.weight, 3) for item in items]
    else:
        if all(item.node.rows is not None for item in items):
            columns["rows"] = [f"{item.node.rows:,}" for item in items]
        columns["weight"] = [words.figure(item.node.weight, 3) for item in items]
    part = "of group's" if model.by else "share of"
    return columns | {f"{part} {_unit(model)}": [words.percent(each.size or 0.0) for each in found]}


def table(model: Model, items: Sequence[Item], paths: Sequence[Rule]) -> list[str]:
    """The lines of the best segments, under a line of headings. A tree of one leaf has none."""
    order = ranked(model, items)
    if model.positive is None or len(order) < 2:
        return []
    best, closing = order, []
    if len(order) > MAX_LISTED_IN_FULL:
        best, together = top(model, items, order, N_TOP)
        why = f"these have the most {words.positive(model)} beyond chance"
        closing = [together, f"Of {len(order):,} segments, {why}. The rules list them all."]
    columns = []
    for heading, cells in figures(model, [items[at] for at in best]).items():
        width = max(map(cell_len, (heading, *cells)))
        columns.append([" " * (width - cell_len(cell)) + cell for cell in (heading, *cells)])
    columns.append(["rule", *(paths[at].words(words.LISTED) for at in best)])
    return ["  ".join(row) for row in zip(*columns, strict=True)] + closing


def top(model: Model, items: Sequence[Item], order: list[int], count: int) -> tuple[list[int], str]:
    """Up to `count` segments with the most positives beyond chance, and a sentence that sums them up.

    The highest rates of a large tree are those of slivers, which are too small to trust or to act on.
    """

    def counts(tree: TreeData, node: Node) -> tuple[float, float]:
        weights = model.real_weights(tree, node)
        return sum(weights), weights[model.positive or 0]

    all_weight, all_positives = counts(model.trees[0], model.trees[0].nodes[0])
    found = {at: counts(tree_of(model, items[at]), items[at].node) for at in order}
    excess = {
        at: positives - weight * all_positives / all_weight for at, (weight, positives) in found.items()
    }
    most = sorted(order, key=lambda at: -excess[at])[:count]
    best = [at for at in order if at in most and excess[at] > 0] or most
    weight, positives = map(sum, zip(*(found[at] for at in best), strict=True))
    together, name = Segment.of(weight, positives, all_weight, all_positives), words.positive(model)
    return best, (
        f"Together: {words.percent(together.size or 0.0)} of the {_unit(model)}, with "
        f"{words.percent(together.share or 0.0)} of all {name}, at a rate of "
        f"{words.percent(together.rate or 0.0)}."
    )


def _unit(model: Model) -> str:
    return "weight" if model.options.get("weight") else "rows"
