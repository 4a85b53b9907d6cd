"""What the page's script shows of each node, as JSON values."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sqltree.model import Candidate, Model, Node, TreeData
from sqltree.model.members import adds_to
from sqltree.model.rules import Constraint, Rule, category_text, edge, listing, plain
from sqltree.model.values import threshold_text
from sqltree.present import words
from sqltree.present.colours import Palette, class_colour
from sqltree.present.layout import phrases
from sqltree.present.outline import Item, tree_of
from sqltree.present.report.given import Given
from sqltree.present.report.segment_drift import node_facts
from sqltree.present.report.tables import Facts
from sqltree.present.report.views import View, bracketed, brief, fallback_name

WhereSql = Callable[[Model, Rule], str]
"""Gives a rule as a SQL predicate that can stand beside AND."""

_CLASSES, _CANDIDATES, _LEGEND = 12, 8, 100
"""How many are listed."""


def explorer_data(view: View, where_sql: WhereSql, given: Given) -> dict[str, Any]:
    """`terms` holds each condition's words and SQL once, however many nodes lie below it."""
    model, palette = view.model, Palette(view.model)
    terms: list[dict[str, Any]] = []
    positions: dict[int, int] = {}

    def term(rule: Rule, constraint: Constraint, is_fallback: bool) -> int:
        if id(constraint) not in positions:
            positions[id(constraint)] = len(terms)
            sql = where_sql(model, replace(rule, constraints=(constraint,)))
            terms.append(_term(model, constraint, is_fallback) | {"sql": sql})
        return positions[id(constraint)]

    nodes = [
        {
            "id": item.node.id,
            "parent": item.parent,
            "depth": item.depth,
            "flow": item.flow,
            "weight": item.node.weight,
            "name": _name(view, at),
            "phrases": phrases(words.condition(item)),
            "prediction": words.prediction(model, item.node),
            "size": _size(view, at),
            "small": words.more(item) or ", ".join(words.positives(model, tree_of(model, item), item.node)),
            "colour": palette.colour(item.node),
            "bar": [(colour, round(share, 4)) for colour, share in palette.bar(item.node)],
            "terms": [term(rule, constraint, view.is_fallback(at)) for constraint in rule.constraints],
            "facts": _facts(view, at) + node_facts(view, at, given),
            "classes": _classes(model, item.node),
            "candidates": _candidates(model, item),
        }
        for at, (item, rule) in enumerate(zip(view.items, view.rules, strict=True))
    ]
    return {"nodes": nodes, "terms": terms, "legend": palette.legend(_LEGEND)}


def _term(model: Model, constraint: Constraint, is_fallback: bool) -> dict[str, str]:
    """For the search, `listed` and `full` are how the printed segments and rules put it, if that differs."""
    wording = _wording(lambda limit: bracketed(constraint, constraint.words(limit)))
    listed = bracketed(constraint, constraint.words(words.LISTED))
    if is_fallback and constraint.column == model.by:
        return {"text": fallback_name(model), "listed": listed, "full": constraint.text}
    return wording | ({} if listed == wording["text"] else {"listed": listed})


def _wording(render: Callable[[int | None], str]) -> dict[str, Any]:
    """The `text` with a long list of categories cut short and, if that cut anything, the `whole`."""
    text, whole = brief(render), render(None)
    return {"text": text} | ({} if whole == text else {"whole": whole})


def _name(view: View, at: int) -> str:
    model, item = view.model, view.items[at]
    name = "All groups" if item.tree_id is None else f"Node {item.node.id}"
    if view.is_fallback(at):
        name += f" of the tree for {fallback_name(model)}"
    elif item.tree_id:
        name += f" of the tree for {view.rules[at].constraints[0].text}"
    return name if item.column else f"{name}, a leaf"


def _size(view: View, at: int) -> str:
    if view.items[at].is_fallback and view.is_fallback(at):
        return "learnt from all groups"
    if view.is_fallback(at):
        return f"{words.percent(view.rules[at].support)} of this tree"
    return words.size(view.model, view.items[at].node)


def _facts(view: View, at: int) -> Facts:
    model, item, rule = view.model, view.items[at], view.rules[at]
    tree, node = tree_of(model, item), item.node
    size, share = words.size(model, node), words.percent(rule.support)
    if adds_to(model):
        return [("Adds", words.prediction(model, node)), ("Training", f"{size}, {share} of its tree")]
    facts = [("Prediction", words.prediction(model, node) + ("" if node.weight else " (its parent's)"))]
    if view.is_fallback(at):
        facts.append(("Learnt from", f"{share} of all groups' rows"))
    else:
        facts.append(("Training", f"{size}, {share} of {'its tree' if item.tree_id or view.name else 'all'}"))
    if model.by and item.tree_id is not None:
        facts.append(("Stored as", f"tree_id {item.tree_id}, node_id {node.id}"))
    confidence = words.confidence(model, tree, node)
    if positives := words.positives(model, tree, node):
        facts.append(("Positives", ", ".join(positives)))
    elif rule.lift is not None:
        facts.append(("Confidence", f"{confidence}, lift {words.figure(rule.lift, 3)}"))
    elif node.weight and not model.classes:
        facts.append(("Spread", ", ".join(filter(None, (confidence, words.interval(model, node))))))
    return facts


def _classes(model: Model, node: Node) -> list[tuple[str, ...]]:
    """Each class's colour, name, weight, share of the node, and probability, which smoothing sets apart."""
    if not node.weight:
        return []
    present = [
        at for at, weight in enumerate(node.class_weights) if weight or node.probabilities[at] >= 0.001
    ]
    present.sort(key=lambda at: (-node.class_weights[at], -node.probabilities[at]))
    return [
        (
            class_colour(at),
            plain(model.classes[at]),
            words.figure(node.class_weights[at], 3),
            words.percent(node.class_weights[at] / node.weight),
            words.percent(node.probabilities[at]),
        )
        for at in present[:_CLASSES]
    ]


def _candidates(model: Model, item: Item) -> list[dict[str, Any]]:
    tree, node = tree_of(model, item), item.node

    def row(candidate: Candidate) -> dict[str, Any]:
        score = ("" if candidate.exact else "≥ ") + words.figure(candidate.improvement, 3)
        test = _wording(lambda limit: _test(model, tree, node, candidate, limit))
        return test | {"score": score, "chosen": candidate.feature == node.feature}

    ranked = sorted(node.candidates, key=lambda each: (each.feature != node.feature, -each.improvement))
    return [] if item.tree_id is None else [row(candidate) for candidate in ranked[:_CANDIDATES]]


def _test(model: Model, tree: TreeData, node: Node, candidate: Candidate, limit: int | None) -> str:
    """One side of a split in two; of any other, only the feature."""
    column, kept = model.features[candidate.feature], candidate.categories
    name = plain(column.name)
    if candidate.threshold is not None:
        return f"{name} <= {threshold_text(column, candidate.threshold)}"
    if candidate.feature == node.feature:
        side = edge(model, tree, tree.nodes[node.children[0]])
        return side.words(limit) if side and node.split != "multiway" else name
    if candidate.n_categories is None:
        return name
    if candidate.n_categories == len(kept):
        return Constraint(column, known=bool(kept), missing=not kept, allowed=kept, seen=kept).words(limit)
    listed = listing([category_text(column, each) for each in kept[:limit]], candidate.n_categories)
    return f"{name} in ({listed})"
