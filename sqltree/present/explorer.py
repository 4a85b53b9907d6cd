"""What the report's script shows of each node, as JSON values. All wording and rounding is done here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqltree.model import Candidate, Model, Node
from sqltree.model.rules import Constraint, Rule, plain
from sqltree.model.values import threshold_text
from sqltree.present import words
from sqltree.present.colours import Palette, class_colour
from sqltree.present.layout import phrases
from sqltree.present.outline import Item, tree_of

WhereSql = Callable[[Model, Rule], str]
"""Gives a rule as a SQL predicate that can stand beside AND."""

Facts = list[tuple[str, str]]

_CATEGORIES, _CLASSES, _CANDIDATES = 200, 12, 8
"""How many the panel lists. The SQL is never shortened."""


def explorer_data(
    model: Model,
    items: Sequence[Item],
    paths: Sequence[Rule],
    where_sql: WhereSql,
    extra: Mapping[int, Facts],
) -> dict[str, Any]:
    """`terms` holds each condition's words and SQL once, however many nodes lie below it."""
    palette = Palette(model)
    terms: list[tuple[str, str]] = []
    positions: dict[int, int] = {}

    def term(rule: Rule, constraint: Constraint) -> int:
        if id(constraint) not in positions:
            positions[id(constraint)] = len(terms)
            text, sql = (
                constraint.words(_CATEGORIES),
                where_sql(model, replace(rule, constraints=(constraint,))),
            )
            terms.append((f"({text})" if constraint.has_or else text, sql))
        return positions[id(constraint)]

    nodes = [
        {
            "id": item.node.id,
            "parent": item.parent,
            "depth": item.depth,
            "flow": item.flow,
            "weight": item.node.weight,
            "name": words.address(model, item).capitalize() + ("" if item.column else ", a leaf"),
            "phrases": phrases(words.condition(item)),
            "prediction": words.prediction(model, item.node),
            "size": words.size(model, item.node),
            "positives": ", ".join(words.positives(model, tree_of(model, item), item.node)),
            "colour": palette.colour(item.node),
            "edge": palette.edge(item.node),
            "bar": [(colour, round(share, 4)) for colour, share in palette.bar(item.node)],
            "terms": [term(rule, constraint) for constraint in rule.constraints],
            "facts": _facts(model, item, rule) + extra.get(at, []),
            "classes": _classes(model, item.node),
            "candidates": [] if item.tree_id is None else _candidates(model, item.node),
        }
        for at, (item, rule) in enumerate(zip(items, paths, strict=True))
    ]
    return {"nodes": nodes, "terms": terms}


def _facts(model: Model, item: Item, rule: Rule) -> Facts:
    tree, node = tree_of(model, item), item.node
    whole = "its tree" if model.by else "all"
    facts = [
        ("Prediction", words.prediction(model, node) + ("" if node.weight else " (its parent's)")),
        ("Training", f"{words.size(model, node)}, {words.percent(rule.support)} of {whole}"),
    ]
    certainty = words.certainty(model, tree, node)
    if positives := words.positives(model, tree, node):
        facts.append(("Positives", ", ".join(positives)))
    elif rule.lift is not None:
        facts.append(("Confidence", f"{certainty}, lift {words.figure(rule.lift, 3)}"))
    elif node.weight and not model.classes:
        facts.append(("Spread", ", ".join(filter(None, (certainty, words.interval(model, node))))))
    return facts


def _classes(model: Model, node: Node) -> list[tuple[str, str, str, str]]:
    present = [at for at, weight in enumerate(node.class_weights) if weight]
    return [
        (
            class_colour(at),
            plain(model.classes[at]),
            words.figure(node.class_weights[at], 3),
            words.percent(node.probabilities[at]),
        )
        for at in sorted(present, key=lambda at: -node.class_weights[at])[:_CLASSES]
    ]


def _candidates(model: Model, node: Node) -> list[tuple[bool, str, str]]:
    def row(candidate: Candidate) -> tuple[bool, str, str]:
        column, threshold = model.features[candidate.feature], candidate.threshold
        test = plain(column.name) + ("" if threshold is None else f" <= {threshold_text(column, threshold)}")
        score = ("" if candidate.exact else "≥ ") + words.figure(candidate.improvement, 3)
        return candidate.feature == node.feature, test, score

    ranked = sorted(node.candidates, key=lambda each: (each.feature != node.feature, -each.improvement))
    return [row(candidate) for candidate in ranked[:_CANDIDATES]]
