"""What each feature adds to a row's score, by path attribution (Saabas).

Each step down a tree moves the score from the parent's to the child's, and that move is credited to the
feature that the parent tests. With the base, the score at the roots, the moves sum to the row's score.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple, TypeVar

from sqltree.model import Model, Node
from sqltree.model.rules import plain
from sqltree.score.compile import blends
from sqltree.score.compile.cases import merged_cases
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.steps import Steps, first_of
from sqltree.score.compile.sums import score_name, score_of
from sqltree.score.compile.walks import Walk
from sqltree.score.explain import reason_codes
from sqltree.score.explain.largest import explanation, reason_choices
from sqltree.score.explain.reasons import with_reason
from sqltree.score.export.selects import distinct_names
from sqltree.score.run.ensemble_scorer import EnsembleScorer
from sqltree.score.run.scorer import Scorer
from sqltree.sql.dialects import Dialect

_Part = TypeVar("_Part")


def contributors(model: Model) -> list[str]:
    """The features' names in their order, and then that of `by`."""
    return list(dict.fromkeys(column.name for column in (*model.features, *filter(None, [model.by]))))


def frame_names(model: Model) -> list[str]:
    names, base = contributors(model), "base"
    while base in map(str.casefold, names):
        base = f"sqltree_{base}"
    return [*names, base]


def column_names(model: Model, dialect: Dialect) -> list[str]:
    """Beside the input's own columns."""
    return distinct_names(dialect, [f"contribution_{name}" for name in frame_names(model)])


def _moving(model: Model) -> list[int]:
    """The positions among the `contributors` of those that can move a score."""
    by = [contributors(model).index(model.by.name)] if model.by else []
    return sorted({*model.tested_features, *by})


def in_full(model: Model, dialect: Dialect, parts: Sequence[_Part], base: str) -> list[_Part | str]:
    """An expression for each of the `frame_names`, from those of the contributors that can move a score."""
    given = dict(zip(_moving(model), parts, strict=True))
    return [*(given.get(at, dialect.factor(0.0)) for at in range(len(contributors(model)))), base]


def _tree_moves(model: Model, position: int | None) -> dict[int, Mapping[int, float]]:
    """Each contributor's move on the way to each node of a single tree or its groups, by the node's `id`."""
    score, found = score_of(model, position), {}
    by = contributors(model).index(model.by.name) if model.by else None
    for tree in model.trees:
        shift = score.worth(tree.nodes[0]) - score.base
        for node, moves in zip(tree.nodes, score.along_paths(tree), strict=True):
            found[id(node)] = moves if by is None else moves | {by: moves.get(by, 0.0) + shift}
    return dict(found)


def of_tree(model: Model, conditions: Conditions, position: int | None, blend: bool) -> list[str]:
    """For export, an expression for each contributor that can move a single tree's score."""
    moves = _tree_moves(model, position)

    def move(at: int, node: Node) -> float:
        return moves[id(node)].get(at) or 0.0

    def constant(at: int, node: Node) -> str:
        return conditions.dialect.factor(move(at, node))

    if blend:
        return [blends.blend(model, conditions, partial(move, at)) for at in _moving(model)]
    return list(merged_cases(model, conditions, [partial(constant, at) for at in _moving(model)]))


class Wanted(NamedTuple):
    explain: bool = False
    reasons: int = 0
    contributions: bool = False


class Told(NamedTuple):
    """A query, and expressions over it for what was `Wanted`."""

    scored: str
    reason: str | None
    reasons: dict[str, str]
    contributions: list[str]
    """One for each of the `frame_names`."""


def told(scorer: Scorer, wanted: Wanted, about: int | None, query: Callable[..., str] | None = None) -> Told:
    """Adds to `Scorer.query`, or to the `query` that stands for it, why each row has its score.

    That is the score of the class `about`, or where there is none, of the class that the row is given.
    """
    model, query = scorer.model, query or scorer.query
    is_by_row = bool(model.classes) and about is None
    has_parts = wanted.contributions or (model.ensemble is not None and any(wanted))
    scored = query(prediction=True) if is_by_row and has_parts else query()
    steps = Steps(scorer.dialect, in_query=True, prefix="sqltree_told")
    classes = range(len(model.classes)) if is_by_row else [about]

    def by_class(answers: Sequence[str]) -> str:
        return first_of([f"label = {at}" for at in range(len(answers) - 1)], answers)

    reason, reasons, full = None, {}, []
    if has_parts:
        base = by_class([scorer.dialect.factor(score_of(model, each).base) for each in classes])
        if isinstance(scorer, EnsembleScorer):
            parts = scorer.contributions(steps, about, "label" if is_by_row else None)
        else:
            parts = _walked(scorer, steps, classes)
        full = in_full(model, scorer.dialect, parts, base) if wanted.contributions else []
        scored = steps.query(scored, {})
    if model.ensemble is None:
        if wanted.explain:
            scored, reason = with_reason(scorer, scored), "reason"
        if wanted.reasons:
            reasons = reason_codes.expressions(model, scorer.conditions, wanted.reasons)
        return Told(scored, reason, reasons, full)

    score = score_of(model, classes[0])
    if wanted.explain:
        steps = Steps(scorer.dialect, in_query=True, prefix="sqltree_explained")
        heading = by_class([scorer.dialect.text(f"{plain(score_name(model, each))}: ") for each in classes])
        reason = f"{heading} || {explanation(model, scorer.conditions, steps, score, parts, base)}"
        scored = steps.query(scored, {})
    if wanted.reasons:
        steps = Steps(scorer.dialect, in_query=True, prefix="sqltree_reasons")
        count = min(wanted.reasons, len(parts))
        choices = reason_choices(model, scorer.conditions, steps, score, parts, count, model)
        words = [first_of(*each) for each in choices] + ["CAST(NULL AS STRING)"] * (wanted.reasons - count)
        reasons = {f"reason_{rank}": each for rank, each in enumerate(words, 1)}
        scored = steps.query(scored, {})
    return Told(scored, reason, reasons, full)


def _walked(scorer: Scorer, steps: Steps, classes: Sequence[int | None]) -> list[str]:
    """Of several `classes`, a row gets the figures of its `label`."""
    model, moving = scorer.model, _moving(scorer.model)
    if not moving:
        return []
    moves = cache(partial(_tree_moves, model))
    # A blended row's class is not that of any one of its leaves.
    n_runs = len(classes) if model.is_fractional else 1

    def figures(node: Node) -> list[float]:
        if not node.is_leaf and node.split != "multiway":
            return [0.0] * (n_runs * len(moving))
        own = classes if n_runs == len(classes) else [node.label]
        return [moves(each)[id(node)].get(at, 0.0) for each in own for at in moving]

    listed = Walk(model, scorer.conditions).blend(
        figures, "abs(stop)", n_runs, "label" if n_runs > 1 else "0"
    )
    return steps.name_list("parts", listed, len(moving))
