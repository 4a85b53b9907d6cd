"""What scoring measured on the data that the report was given."""

import math
from dataclasses import dataclass
from typing import Any, Protocol

import pandas as pd

from sqltree.model import TIE, Model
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


@dataclass(frozen=True, slots=True)
class Given:
    """Each is None where there is no data, or the data or the model does not allow it."""

    model: Model
    evaluation: Results | None
    gains: pd.DataFrame | None
    drift: pd.DataFrame | None

    @property
    def name(self) -> str:
        return "the training rows" if self.is_training else "the given data"

    @property
    def is_training(self) -> bool:
        """A model keeps no rows, so this is whether the data agrees with every count that it does keep."""
        if self.evaluation is None:
            return False
        model, found = self.model, self.evaluation.to_dict()
        if found["n_rows"] != training.n_rows(model):
            return False
        if isinstance(model.options.get("validation"), float):  # The counts leave the held-out share out.
            return True
        if self.drift is not None and not found["n_skipped"] and self.drift.attrs["psi"] > TIE:
            return False
        if model.options.get("weight"):  # An evaluation counts each row once.
            return True
        if self.evaluation.per_class is None:
            spread = 1e-6 * found["baseline"]
            return math.isclose(found["baseline_prediction"], training.mean(model), abs_tol=spread)
        totals = zip(training.class_weights(model), self.evaluation.per_class["support"], strict=False)
        return all(math.isclose(*pair, rel_tol=1e-6) for pair in totals)
