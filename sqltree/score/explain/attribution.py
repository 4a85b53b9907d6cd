"""What each feature adds to a row's score, by path attribution (Saabas). shap.py has the other method.

Each step down a tree moves the score from the parent's to the child's, and that move is credited to the
feature that the parent tests. With the base, the score at the roots, the moves sum to the row's score.
"""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from numbers import Integral
from typing import NamedTuple, TypeVar

from sqltree.errors import SqlTreeError, unknown
from sqltree.model import Column, Model, Node
from sqltree.score.compile.blends import blend
from sqltree.score.compile.cases import merged_cases
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.names import distinct_names
from sqltree.score.compile.packed_tree import PackedTree
from sqltree.score.compile.raw_score import raw_score
from sqltree.sql.dialects import Dialect

METHODS = ("path", "shap")

_Part = TypeVar("_Part")


class Attribution(NamedTuple):
    """How a score is shared out, and the user's reason code for each feature that has one."""

    method: str = "path"
    codes: Mapping[str, str] = {}

    @classmethod
    def checked(cls, model: Model, method: object, codes: object = None) -> "Attribution":
        if not isinstance(method, str) or method not in METHODS:
            raise unknown("method", method, METHODS)
        if codes is None:
            return cls(method)
        if not isinstance(codes, Mapping) or not all(
            isinstance(c, str | Integral) and c != "" for c in codes.values()
        ):
            raise SqlTreeError(
                f"codes must map features to reason codes, such as codes={{'age': 'R01'}}, not {codes!r}."
            )
        names = dict.fromkeys(
            name for each in contributor_columns(model) for name in (each.name, each.input.name)
        )
        # One table of codes serves models that left different columns out.
        for name in codes:
            if name not in names and name not in model.report.left_out:
                raise unknown("feature", name, names)
        return cls(method, {name: str(code) for name, code in codes.items()})


def contributor_columns(model: Model) -> list[Column]:
    """The features in their order, and then `by`."""
    return list({column.name: column for column in (*model.features, model.by) if column}.values())


def contributors(model: Model) -> list[str]:
    return [column.name for column in contributor_columns(model)]


def tested_contributors(model: Model) -> list[int]:
    """The positions among the `contributors` of those that can move a score."""
    by = [contributors(model).index(model.by.name)] if model.by else []
    return sorted({*model.tested_features, *by})


def frame_names(model: Model) -> list[str]:
    names, base = contributors(model), "base"
    while base in map(str.casefold, names):
        base = f"sqltree_{base}"
    return [*names, base]


def column_names(model: Model, dialect: Dialect) -> list[str]:
    """Beside the input's own columns."""
    return distinct_names(dialect, [f"contribution_{name}" for name in frame_names(model)])


def all_columns(model: Model, dialect: Dialect, parts: Sequence[_Part], base: str) -> list[_Part | str]:
    """An expression for each of the `frame_names`, from those of the `tested_contributors`."""
    given = dict(zip(tested_contributors(model), parts, strict=True))
    return [*(given.get(at, dialect.factor(0.0)) for at in range(len(contributors(model)))), base]


def node_contributions(model: Model, position: int | None) -> dict[int, Mapping[int, float]]:
    """Of a single tree or its groups: by `id(node)`, what each contributor adds on the way to the node."""
    score = raw_score(model, position)
    by = contributors(model).index(model.by.name) if model.by else None
    found: dict[int, Mapping[int, float]] = {}
    for tree in model.trees:
        shift = score.value(tree.nodes[0]) - score.base
        for node, parts in zip(tree.nodes, score.path_contributions(tree), strict=True):
            found[id(node)] = parts if by is None else parts | {by: parts.get(by, 0.0) + shift}
    return found


def inlined_contributions(
    model: Model, conditions: Conditions, position: int | None, blends: bool
) -> list[str]:
    """An expression for each of a single tree's `tested_contributors`."""
    by_node, tested = node_contributions(model, position), tested_contributors(model)

    def part(at: int, node: Node) -> float:
        return by_node[id(node)].get(at) or 0.0

    def constant(at: int, node: Node) -> str:
        return conditions.dialect.factor(part(at, node))

    if blends:
        return [blend(model, conditions, partial(part, at)) for at in tested]
    return list(merged_cases(model, conditions, [partial(constant, at) for at in tested]))


def packed_contributions(model: Model, conditions: Conditions, classes: Sequence[int | None]) -> str:
    """The same as one list, over score/run/scored.sql. Of several `classes`, a row gets its `label`'s."""
    by_node, tested = cache(partial(node_contributions, model)), tested_contributors(model)
    # A blended row's class is not that of any one of its leaves.
    n_runs = len(classes) if model.is_fractional else 1

    def figures(node: Node) -> list[float]:
        if not node.is_leaf and node.split != "multiway":
            return [0.0] * (n_runs * len(tested))
        own = classes if n_runs == len(classes) else [node.label]
        return [by_node(each)[id(node)].get(at, 0.0) for each in own for at in tested]

    return PackedTree(model, conditions).blend(figures, "abs(stop)", n_runs, "label" if n_runs > 1 else "0")
