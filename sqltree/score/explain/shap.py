"""Path-dependent TreeSHAP (Lundberg et al.), leaf by leaf.

A feature that is left out sends a row down every branch, by the branches' shares. So a leaf of value v is a
game of its own, over the d features on its path. Let z be the product of the shares at a feature's splits,
and o be 1 if the row meets all of those conditions, else 0. The Shapley value of feature i is then

    v * (o_i - z_i) * integral from 0 to 1 of the product, over j other than i, of (z_j + (o_j - z_j) t) dt

The integrand has degree d - 1, so Gauss-Legendre quadrature with d / 2 points gives it exactly.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sqltree.errors import SqlTreeError
from sqltree.model import Model, Node
from sqltree.model.rules import Constraint
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.raw_score import raw_score
from sqltree.score.compile.routes import Split, Stop, splits
from sqltree.score.explain.attribution import contributors, tested_contributors

MAX_PATH_FEATURES = 64
MAX_INLINED_VALUES = 250_000
"""The numbers that exported SQL may hold. A leaf takes one for each feature and pattern of conditions."""

_LEAST_SHARE = 1e-30
"""It stands in for the share of a branch without rows, so that no factor of the product is 0."""


class Factor(NamedTuple):
    """All that a path requires of one feature."""

    contributor: int
    known: Constraint
    """The values that meet it, other than the missing one."""
    if_missing: float
    """The part of a row without the value that gets through: 0 or 1, but `share` in a fractional tree."""
    share: float


class Path(NamedTuple):
    value: float
    factors: tuple[Factor, ...]


class Game(NamedTuple):
    base: float
    """The expected score, to which a row's Shapley values add up to give its own."""
    paths: list[Path]
    """Those that matter. The trees' divisor is in their values."""


def game(model: Model, position: int | None, blends: bool = True) -> Game:
    """For the score of the class at `position`, or of the number."""
    score = raw_score(model, position)
    members = [replace(model, trees=(tree,)) for tree in score.trees] if model.ensemble else [model]
    expected, paths = [], []
    for member in members:
        # A constant changes no Shapley value. Taking it off keeps a large mean from swamping them.
        centre = 0.0 if model.classes else score.value(member.trees[0].nodes[0])
        expected.append(centre)
        for node, factors in _paths(member, blends and model.is_fractional):
            value = score.value(node) - centre
            expected.append(value * math.prod(each.share for each in factors))
            if value and factors:
                paths.append(Path(value / score.divisor, factors))
    if (longest := max((len(path.factors) for path in paths), default=0)) > MAX_PATH_FEATURES:
        raise SqlTreeError(
            f"method='shap' takes paths of up to {MAX_PATH_FEATURES} features, and this model has one of "
            f"{longest}. Use method='path', or train with a lower max_depth."
        )
    return Game(score.intercept + math.fsum(expected) / score.divisor, paths)


def _paths(model: Model, blends: bool) -> Iterator[tuple[Node, tuple[Factor, ...]]]:
    positions = {name: at for at, name in enumerate(contributors(model))}
    pending: list[tuple[Split | Stop, dict[int, Factor]]] = [(splits(model)[0], {})]
    while pending:
        place, factors = pending.pop()
        if isinstance(place, Stop):
            yield place.node, tuple(factors.values())
            continue
        for (constraint, to), share in zip(place.branches, _shares(model, place), strict=True):
            at, known = positions[constraint.column.name], replace(constraint, missing=False)
            if_missing = share if blends and place.node else float(constraint.missing)
            if before := factors.get(at):
                known, if_missing = before.known.narrowed(known), before.if_missing * if_missing
                share *= before.share
            pending.append((to, factors | {at: Factor(at, known, if_missing, max(share, _LEAST_SHARE))}))


def _shares(model: Model, split: Split) -> list[float]:
    """No training row stopped at a split. The tree of all rows has those that were in no group."""
    nodes = [to.node for _, to in split.branches if to.node]
    if split.node is not None:
        return [0.0 if node is split.node else node.share for node in nodes]
    weights = [node.weight for node in nodes[:-1]]
    total = max(sum(weights), nodes[-1].weight)
    return [weight / total for weight in (*weights, total - sum(weights))]


@cache
def quadrature(n_features: int) -> tuple[list[float], list[float]]:
    """The points between 0 and 1, and their weights."""
    points, weights = np.polynomial.legendre.leggauss((n_features + 1) // 2)
    return ((points + 1) / 2).tolist(), (weights / 2).tolist()


def inlined_terms(model: Model, conditions: Conditions, paths: Sequence[Path]) -> list[list[str]]:
    """For each of the `tested_contributors`, a term for each leaf, picked by the conditions met."""
    n_values = sum(len(path.factors) * math.prod(map(len, map(_states, path.factors))) for path in paths)
    if n_values > MAX_INLINED_VALUES:
        raise SqlTreeError(
            f"SQL for method='shap' would hold {n_values:,} numbers for this model, and the limit is "
            f"{MAX_INLINED_VALUES:,}. Use method='path', train with a lower max_depth, or compute the values "
            "with score_into."
        )
    terms: dict[int, list[str]] = {at: [] for at in tested_contributors(model)}
    for path in paths:
        states, digits, unit = list(map(_states, path.factors)), ["1"], 1
        for factor, its_states in zip(reversed(path.factors), reversed(states), strict=True):
            known, column = factor.known, factor.known.column
            meets = conditions.passes(replace(known, missing=factor.if_missing == 1))
            blended = f" WHEN {conditions.missing(column)} THEN {2 * unit}" if len(its_states) > 2 else ""
            digits.append(f"CASE WHEN {meets} THEN {unit}{blended} ELSE 0 END")
            unit *= len(its_states)
        values = _shapley_values(path, np.array(list(itertools.product(*states))))
        for factor, by_pattern in zip(path.factors, values.T, strict=True):
            terms[factor.contributor].append(conditions.dialect.pick(by_pattern.tolist(), " + ".join(digits)))
    return list(terms.values())


def _states(factor: Factor) -> tuple[float, ...]:
    return (0.0, 1.0) if factor.if_missing in (0, 1) else (0.0, 1.0, factor.if_missing)


def _shapley_values(path: Path, met: NDArray[np.float64]) -> NDArray[np.float64]:
    """`met` and the result have a row for each pattern, and a column for each factor."""
    points, weights = map(np.array, quadrature(len(path.factors)))
    shares = np.array([factor.share for factor in path.factors])
    factors = shares[:, None] + (met - shares)[:, :, None] * points
    values: NDArray[np.float64] = (met - shares) * (factors.prod(axis=1, keepdims=True) / factors @ weights)
    return path.value * values
