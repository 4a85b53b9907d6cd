"""The intervals of model/calibration.py in SQL. Each `prediction` is a name, since it is read many times."""

from collections.abc import Sequence

from sqltree.model import Model
from sqltree.model.calibration import Band
from sqltree.model.rules import Constraint
from sqltree.model.spread import later_rows
from sqltree.score.compile.bindings import case_when
from sqltree.score.compile.conditions import Conditions
from sqltree.sql.dialects import Dialect


def interval_figure(
    model: Model, conditions: Conditions, name: str, prediction: str, at_node: str | None = None
) -> str:
    """One of the FIGURES. `at_node` is a tree's, at the node where the row stops or divides."""
    dialect, calibration = conditions.dialect, model.calibration
    if at_node is not None:
        usual = _containing(dialect, name, at_node, prediction) if model.is_fractional else at_node
    else:
        assert calibration is not None
        usual = _around(dialect, calibration.bands, calibration.floor, name, prediction)
    if not (calibration and (later := later_rows(model))):
        return usual
    beyond = _around(dialect, later.bands, calibration.floor, name, prediction)
    return case_when([is_later(model, conditions)], [beyond, usual])


def is_later(model: Model, conditions: Conditions) -> str:
    later = later_rows(model)
    assert later is not None
    return conditions.passes(Constraint(model.features[later.feature], lower=later.last))


def _containing(dialect: Dialect, name: str, end: str, prediction: str) -> str:
    """A blend of leaves can lie outside the interval of the split above them."""
    if name == "q05":
        return f"(0 - {dialect.greatest([f'0 - {end}', f'0 - {prediction}'])})"
    return dialect.greatest([end, prediction]) if name == "q95" else end


def _around(dialect: Dialect, bands: Sequence[Band], floor: float | None, name: str, prediction: str) -> str:
    """As `Band.around`."""
    tests = [f"{prediction} <= {dialect.bound(band.upper)}" for band in bands if band.upper is not None]
    offsets = [getattr(band, name) for band in bands]
    offset = case_when(tests, list(map(dialect.factor, offsets)))
    if name == "std":
        return offset
    end = f"({prediction} + {offset})"
    if floor is None or min(offsets) >= 0:
        return end
    least = dialect.factor(floor)
    return dialect.greatest([end, f"CASE WHEN {prediction} < {least} THEN {prediction} ELSE {least} END"])
