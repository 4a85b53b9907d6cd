"""Two models on the same rows."""

from dataclasses import replace

from sqltree import score
from sqltree.api.inputs import Columns, Sheet, opened
from sqltree.api.predictor import Predictor
from sqltree.data import Data
from sqltree.errors import SqlTreeError
from sqltree.score.evaluate.labelled import Weight, weight_columns


def compare(
    a: Predictor,
    b: Predictor,
    data: Data,
    *,
    weight: Weight = None,
    con: object = None,
    columns: Columns = None,
    sheet: Sheet = None,
) -> score.Comparison:
    """Both models' figures on the same rows, how many predictions change from `a` to `b`, and where.

    Without the target in `data`, it gives the changes alone. The options are those of `Tree.evaluate`.
    """
    for name, model in (("a", a), ("b", b)):
        if not isinstance(model, Predictor):
            raise SqlTreeError(
                "compare takes two trees or ensembles, from train or load, "
                f"but {name} is a {type(model).__name__}."
            )
    first, second = a._model, b._model
    weights = weight_columns(None, second)[1]
    both = replace(first, features=(*first.features, *second.features, *weights, *filter(None, [second.by])))
    with opened(data, con, sheet, columns, both) as (engine, data):
        return score.compare(engine, first, second, data, weight)
