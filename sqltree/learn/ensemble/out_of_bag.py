"""Judges a forest on its own training rows, each by the trees that did not draw it."""

import math

import numpy as np

from sqltree.engines.base import Engine
from sqltree.learn.ensemble.grower import uploaded
from sqltree.learn.ensemble.objectives import Array, Impurity
from sqltree.model.ensemble import CurvePoint

_ONE = 2.0**32
"""Answers are summed as whole multiples of one over this."""

_STAGES = 12


class OutOfBag:
    def __init__(self, engine: Engine, objective: Impurity, n_trees: int) -> None:
        self._engine, self._objective = engine, objective
        self._stages = np.unique(np.rint(np.geomspace(1, n_trees, _STAGES)).astype(int))
        """The numbers of trees at which the curve has a point."""
        self._votes: list[str] = []

    def add(self, pool: str, draws: str, rounds: Array, answers: Array) -> None:
        """For each node, the number of its tree and what it answers."""
        leaves = {
            "node": np.arange(len(rounds)),
            "stage": self._stages[np.searchsorted(self._stages, rounds)],
        }
        leaves |= {f"a{k}": np.rint(column * _ONE) for k, column in enumerate(answers.T)}
        with uploaded(self._engine, "leaves", leaves) as table:
            values = {"pool": pool, "draws": draws, "leaves": table, "n_answers": answers.shape[1]}
            self._votes.append(
                self._engine.create("votes", self._engine.render("ensemble/votes.sql", **values))
            )

    def figures(self) -> tuple[tuple[CurvePoint, ...], dict[str, float] | None]:
        """The curve, and how the whole forest does; nothing if every tree drew every row."""
        engine, unit = self._engine, self._objective.gain_unit
        with uploaded(engine, "stages", {"stage": self._stages}) as stages:
            values = {"votes": self._votes, "stages": stages, "objective": self._objective, "one": _ONE}
            found = engine.records(engine.render("ensemble/out_of_bag.sql", **values))
        engine.drop(*self._votes)
        found = sorted((each for each in found if each.weight), key=lambda each: each.stage)
        if not found:
            return (), None
        curve = tuple(CurvePoint(each.stage, each.loss / each.weight * unit) for each in found)
        last, loss = found[-1], curve[-1].held_out_loss
        figures = {"n_rows": last.n_rows, "loss": loss}
        if self._objective.n_classes:
            return curve, figures | {"accuracy": last.hits / last.weight}
        variation = last.squares - last.total**2 / last.weight
        r2 = 1 - last.loss / variation if variation > 0 else float(not last.loss)
        return curve, figures | {"rmse": math.sqrt(loss), "r2": r2}
