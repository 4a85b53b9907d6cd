"""Grows trees together. A level takes two statements, however many trees and nodes it has."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from sqltree.engines.base import Columns, Engine
from sqltree.learn.ensemble.nodes import EVERY_CELL, Nodes
from sqltree.learn.ensemble.objectives import Array, Objective, Sums
from sqltree.learn.ensemble.rows import Rows

_CELL_BYTES = 64


@dataclass(frozen=True, slots=True)
class Least:
    """A lower limit on one of a node's sums."""

    sum: str
    least: float


@dataclass(frozen=True, slots=True)
class Limits:
    depth: float
    n_leaves: int | None
    leaf: Least
    split: Least
    category: Least
    """A category with less at a node is not judged by its own rows."""
    gain: float
    """For each unit of the node's weight."""
    n_features: int
    """How many are offered to a node."""
    directions: Sequence[int]
    """For each feature, or for none."""


@contextmanager
def uploaded(engine: Engine, purpose: str, columns: Mapping[str, Any] | None) -> Iterator[str]:
    """A table of whole numbers and doubles that lasts as long as the block; "" for None."""
    if columns is None:
        yield ""
        return
    arrays = {name: np.asarray(column) for name, column in columns.items()}
    types = {name: "DOUBLE" if array.dtype.kind == "f" else "INTEGER" for name, array in arrays.items()}
    table = engine.values(purpose, types, arrays)
    yield table
    engine.drop(table)


class Grower:
    def __init__(self, rows: Rows, objective: Objective, limits: Limits, seed: int, is_forest: bool) -> None:
        self._engine, self._cells, self._objective, self._limits = rows.engine, rows.cells, objective, limits
        self._n_features = len(rows.cells.scales)
        self._engine.expect_sums(len(objective.sums))
        self._random = np.random.default_rng(seed)
        self._values = {
            "cells": rows.cells,
            "objective": objective,
            "sums": objective.sums,
            "limits": limits,
            "directions": limits.directions,
            "rotation": self._n_features if limits.n_features < self._n_features else None,
            "keeps_drawn": not is_forest,
        }

    def roots(self, draws: str, n_trees: int) -> Sums:
        found = self._engine.columns(self._engine.render("ensemble/roots.sql", draws=draws, **self._values))
        sums = {name: np.zeros(n_trees) for name in self._objective.sums}
        for name, column in sums.items():
            column[found["node"]] = found[name]
        return sums

    def grow(self, pool: str, draws: str, roots: Sums, to_ends: bool = True) -> tuple[Nodes, str]:
        """`draws` has each row at its root. It is used up, for a table that has followed them `to_ends`."""
        nodes = Nodes(roots)
        order = self._shuffled(len(nodes))
        ids = np.flatnonzero(self._may_split(nodes, np.arange(len(nodes))))
        order = order[ids]
        while len(ids):
            parents, children = self._divide(nodes, self._search(nodes, ids, order, pool, draws))
            # A node that was offered only features that cannot split it is offered others.
            is_waiting = (nodes.child[ids] < 0) & (nodes.n_tried[ids] < self._n_features)
            is_open = self._may_split(nodes, children)
            if self._limits.n_leaves:
                has_room = nodes.keep_best(self._limits.n_leaves)
                parents = parents[nodes.child[parents] >= 0]
                is_waiting &= has_room[ids]
                is_open &= has_room[children]
            if len(parents) and (to_ends or is_waiting.any() or is_open.any()):
                draws = self._routed(nodes, parents, ids[is_waiting], pool, draws)
            ids = np.concatenate([ids[is_waiting], children[is_open]])
            order = np.concatenate([order[is_waiting], self._shuffled(int(is_open.sum()))])
        return nodes, draws

    def _shuffled(self, n_nodes: int) -> Array:
        """For each node, the order in which it is offered the features; no order if it gets all at once."""
        if self._limits.n_features == self._n_features:
            return np.zeros((n_nodes, 0), np.int32)
        features = np.tile(np.arange(self._n_features, dtype=np.int32), (n_nodes, 1))
        return self._random.permuted(features, axis=1)

    def _may_split(self, nodes: Nodes, ids: Array) -> Array:
        limits, sums = self._limits, nodes.sums_of(ids)
        is_large = (sums[limits.leaf.sum] >= 2 * limits.leaf.least) & (
            sums[limits.split.sum] >= limits.split.least
        )
        is_allowed = (nodes.depth[ids] < limits.depth) & (limits.n_leaves != 1)
        return is_large & is_allowed & self._objective.is_mixed(sums)

    def _offers(self, nodes: Nodes, ids: Array, order: Array) -> dict[str, Array] | None:
        first = nodes.n_tried[ids]
        nodes.n_tried[ids] = last = first + np.maximum(first, self._limits.n_features)
        if not order.shape[1]:
            return None
        places = np.arange(self._n_features)
        at, place = np.nonzero((places >= first[:, None]) & (places < last[:, None]))
        return {"node": ids[at], "f": order[at, place]}

    def _search(self, nodes: Nodes, ids: Array, order: Array, pool: str, draws: str) -> Columns:
        engine, sums = self._engine, nodes.sums_of(ids)
        columns = {"node": ids, **sums, **self._objective.hints(sums)}
        if self._limits.directions:
            columns |= {"low": nodes.low[ids].clip(min=-1e100), "high": nodes.high[ids].clip(max=1e100)}
        n_cells = len(ids) * self._limits.n_features * self._cells.stride
        with (
            uploaded(engine, "open", columns) as open_,
            uploaded(engine, "offers", self._offers(nodes, ids, order)) as offers,
        ):
            return engine.columns(
                engine.steps(pool=pool, draws=draws, open=open_, offers=offers, **self._values)
                .holding(_CELL_BYTES * n_cells)
                .then("histogram", "ensemble/histogram.sql")
                .then("ordered", "ensemble/ordered.sql", shared=True)
                .then("totals", "ensemble/totals.sql", shared=True)
                .then("running", "ensemble/running.sql")
                .then("cuts", "ensemble/cuts.sql")
                .then("best", "ensemble/best.sql")
                .then("chosen", "ensemble/chosen.sql")
            )

    def _divide(self, nodes: Nodes, found: Columns) -> tuple[Array, Array]:
        """Makes the splits that were found. Returns the nodes that were split, and their children."""
        parents, firsts = np.unique(found["node"], return_index=True)
        best = {name: column[firsts] for name, column in found.items()}
        whole = nodes.sums_of(parents)
        # Missing values alone came first in the order, and take the second branch.
        is_alone = best["place"] < -1e299
        left = {name: np.where(is_alone, whole[name] - best[name], best[name]) for name in whole}
        is_left_heavier = 2 * left["w"] >= whole["w"]
        # Of the cells that hold no drawn row, half go each way.
        cut = np.where(is_alone, EVERY_CELL, (best["place"] + best["next_place"] - 1) // 2)
        if self._cells.categorical:
            is_subset = (best["cell"] >= 0) & ~is_alone
            cut = np.where(is_subset, np.where(is_left_heavier, EVERY_CELL, -1), cut)
            _note_categories(nodes, found, parents[is_subset])
        nodes.feature[parents], nodes.cut[parents], nodes.gain[parents] = best["f"], cut, best["gain"]
        nodes.missing[parents] = best["missing"]
        nodes.missing_left[parents] = np.where(
            best["missing"] > 0, best["missing_left"] & ~is_alone, is_left_heavier
        )
        children = nodes.add(
            {name: np.column_stack([left[name], whole[name] - left[name]]).ravel() for name in whole},
            tree=nodes.tree[parents].repeat(2),
            parent=parents.repeat(2),
            depth=nodes.depth[parents].repeat(2) + 1,
        )
        nodes.child[parents] = children[::2]
        if self._limits.directions:
            nodes.hand_bounds_down(
                parents, self._objective.values(nodes.sums), np.array(self._limits.directions)
            )
        return parents, children

    def _routed(self, nodes: Nodes, parents: Array, waiting: Array, pool: str, draws: str) -> str:
        """A node that is waiting for other features is its own left child."""
        zeros = np.zeros_like(waiting)
        splits = {
            "node": np.concatenate([parents, waiting]),
            "f": np.concatenate([nodes.feature[parents], zeros]),
            "cut": np.concatenate([nodes.cut[parents], zeros + EVERY_CELL]),
            "missing_side": np.concatenate([~nodes.missing_left[parents], zeros]),
            "child": np.concatenate([nodes.child[parents], waiting]),
        }
        pairs = [
            (node, cell)
            for node, cut in zip(parents.tolist(), nodes.cut[parents].tolist(), strict=True)
            if node in nodes.categories
            for cell in nodes.categories[node][cut == EVERY_CELL]
        ]
        strays = dict(zip(("node", "cell"), np.array(pairs).T, strict=True)) if pairs else None
        engine = self._engine
        with uploaded(engine, "splits", splits) as table, uploaded(engine, "strays", strays) as others:
            values = {"pool": pool, "draws": draws, "splits": table, "strays": others}
            routed = engine.create("draws", engine.render("ensemble/route.sql", **values, **self._values))
        engine.drop(draws)
        return routed


def _note_categories(nodes: Nodes, found: Columns, parents: Array) -> None:
    nodes.categories |= {node: ([], []) for node in parents.tolist()}
    kept = np.flatnonzero(np.isin(found["node"], parents))
    kept = kept[np.argsort(found["cell"][kept])]
    for node, cell, is_left in zip(
        *(found[name][kept].tolist() for name in ("node", "cell", "is_left")), strict=True
    ):
        nodes.categories[node][not is_left].append(cell)
