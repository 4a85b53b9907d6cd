"""What scoring measured on the data that the report was given."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import pandas as pd

from sqltree.model import TIE, Model
from sqltree.present.outline import Item
from sqltree.present.report import training


class Results(Protocol):
    """An evaluation, as scoring hands it in."""

    @property
    def confusion(self) -> pd.DataFrame | None: ...

    @property
    def per_class(self) -> pd.DataFrame | None: ...

    @property
    def calibration(self) -> pd.DataFrame | None: ...

    def to_dict(self) -> dict[str, Any]: ...


class Arrivals(NamedTuple):
    """The given rows that reach a node."""

    n_rows: float = 0.0
    outcome: float | None = None
    """The positive class's rate, or else that of the node's class, or the target's mean."""


@dataclass(frozen=True)
class Given:
    """Each is None where there is no data, or the data or the model does not allow it."""

    model: Model
    evaluation: Results | None = None
    gains: pd.DataFrame | None = None
    drift: pd.DataFrame | None = None
    effects: pd.DataFrame | None = None
    by_group: pd.DataFrame | None = None
    """The evaluation for each value of the model's `by`."""
    why_no_drift: str = "Make the report with recent data to compare it with training."

    @property
    def name(self) -> str:
        return "the training rows" if self.is_training else "the given data"

    @property
    def is_test_set(self) -> bool:
        """Whether the data has the target and, as far as can be told, was not learnt from."""
        return self.evaluation is not None and not self.is_training

    @cached_property
    def is_training(self) -> bool:
        """A model keeps no rows, so this is whether the data agrees with every count that it does keep."""
        if self.evaluation is None:
            return False
        model, found = self.model, self.evaluation.to_dict()
        if found["n_rows"] != training.n_rows(model):
            return False
        if isinstance(model.options.get("validation"), float):  # The counts leave the held-out share out.
            return True
        has_leaf_counts = not (model.ensemble or found["n_skipped"])
        if has_leaf_counts and self.drift is not None and self.drift.attrs["psi"] > TIE:
            return False
        if model.options.get("weight") and not found["weight"]:
            return True
        if self.evaluation.per_class is None:
            tolerance = 1e-6 * found["baseline"]
            return math.isclose(found["baseline_prediction"], training.mean(model), abs_tol=tolerance)
        totals = zip(training.class_weights(model), self.evaluation.per_class["support"], strict=False)
        return all(math.isclose(*pair, rel_tol=1e-6) for pair in totals)

    def at(self, item: Item) -> Arrivals:
        """In the fallback tree of a `by` model, only the rows that it scores count."""
        return self._arrivals.get((item.tree_id, item.node.id), Arrivals())

    @cached_property
    def _arrivals(self) -> dict[tuple[int | None, int], Arrivals]:
        if self.drift is None or self.model.ensemble:
            return {}
        key = "outcome" if self.model.positive is None else "positive_rate"
        nodes = {
            (each["tree_id"], each["node_id"]): Arrivals(
                each["n_rows"], None if pd.isna(each[key]) else each[key]
            )
            for each in self.drift.to_dict("records")
        }
        if self.model.by is None:
            return nodes
        fallback = {
            (0, each["node_id"]): Arrivals(each["n_rows"], each[key])
            for each in self.drift.attrs.get("fallback", ())
        }
        return {(None, 0): nodes[0, 0]} | {at: each for at, each in nodes.items() if at[0]} | fallback
