"""Each row's path in words. Python words the steps of the tree, and SQL picks those that fit the row."""

from dataclasses import replace
from typing import NamedTuple

from sqltree.model import Column, Model, Node, TreeData
from sqltree.model.rules import Constraint, Rule, edge, listing, plain, rules
from sqltree.score.compile.routes import branch_categories
from sqltree.score.explain.reason_codes import MAX_CATEGORIES
from sqltree.score.run.scorer import Scorer, tested_columns

MAX_BRANCHES = 4


class _Step(NamedTuple):
    """What to say of one column where its value is known, missing and unseen."""

    column: str | None
    known: str
    missing: str
    unseen: str


def with_path(scorer: Scorer, scored: str) -> str:
    """Adds the column `reason` to a query of `Scorer.query`."""
    model = scorer.model
    all_rules = [rules(model, tree) for tree in model.trees]
    numbers: dict[_Step, int] = {}
    steps = [
        [
            numbers.setdefault(step, len(numbers) + 1)
            for step in _steps(model, model.trees[tree_id], node, all_rules[tree_id][node.id])
        ]
        for tree_id, node in scorer.numbering.nodes
    ]
    positions: dict[str | None, int] = {name: at for at, name in enumerate(scorer.aliases, 1)}
    return scorer.engine.render(
        "score/run/path.sql",
        scored=scored,
        states={f"state{at}": _state(scorer, column) for at, column in enumerate(tested_columns(model))},
        steps=steps,
        columns=[positions.get(step.column, 1) for step in numbers],
        phrases=[phrase for step in numbers for phrase in step[1:]],
    )


def _state(scorer: Scorer, column: Column) -> str:
    """0 for known, 1 for missing, and 2 where some binary split on the row's way does not name the value."""
    model, conditions = scorer.model, scorer.conditions
    arms = [f"WHEN {conditions.missing(column)} THEN 1"]
    for tree_id, node in scorer.numbering.nodes:
        if node.split == "subset" and node.feature is not None and model.features[node.feature] == column:
            is_unseen = conditions.passes(
                Constraint(column, excluded=branch_categories(model.trees[tree_id], node))
            )
            arms.append(f"WHEN {scorer.numbering.passes(tree_id, node)} AND {is_unseen} THEN 2")
    return f"CASE {' '.join(arms)} ELSE 0 END"


def _steps(model: Model, tree: TreeData, node: Node, rule: Rule) -> list[_Step]:
    if not (node.is_leaf or node.split == "multiway" or model.is_fractional):
        return []
    steps = {each.column.name: _passing(each) for each in rule.constraints}
    if model.by is not None and tree.group is None:
        name, outcome = plain(model.by.name), "(scored by the tree of all rows)"
        unseen = f"{name} is unseen {outcome}"
        steps[model.by.name] = _Step(model.by.name, unseen, f"{name} is missing {outcome}", unseen)
    if node.feature is not None:
        column = model.features[node.feature]
        steps.pop(column.name, None)
        steps[column.name] = _stopping(model, tree, node, column)
    return list(steps.values()) or [_Step(None, "all rows", "all rows", "all rows")]


def _words(constraint: Constraint) -> str:
    return replace(constraint, missing_seen=False).words(MAX_CATEGORIES)


def _passing(constraint: Constraint) -> _Step:
    name, words = plain(constraint.column.name), _words(constraint)
    missing = f"{name} is missing" + (f" (goes with {words})" if constraint.known else "")
    return _Step(constraint.column.name, words, missing, f"{name} is unseen (goes with {words})")


def _stopping(model: Model, tree: TreeData, node: Node, column: Column) -> _Step:
    """The step of a row that takes no single branch of a split."""
    children = sorted((tree.nodes[child] for child in node.children), key=lambda child: -child.share)
    shares = [
        f"{child.share:.0%} {_words(constraint)}"
        for child in children[:MAX_BRANCHES]
        if child.share and (constraint := edge(model, tree, child))
    ]
    blended = listing(shares, sum(child.share > 0 for child in children))
    unseen = f"{plain(column.name)} is unseen (no branch has it)"
    return _Step(column.name, unseen, f"{plain(column.name)} is missing (blends {blended})", unseen)
