"""How the model does on the given data: its figures, its classes, and the charts of gains and calibration."""

from itertools import accumulate, groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sqltree.model import Model
from sqltree.present import words
from sqltree.present.report.chart import Chart, Line, Point, amounts, chart
from sqltree.present.report.given import Given, Results
from sqltree.present.report.held_out import against
from sqltree.present.report.tables import Figure, Row, Table, capital, figure, label, percent

_CLASSES, _CONFUSED = 100, 30
"""The most rows of each table."""

_TOP = 0.1


class Sheet(NamedTuple):
    title: str
    figures: list[Figure]
    charts: list[Chart]
    per_class: Table | None = None
    confusion: Table | None = None


def results(model: Model, given: Given) -> Sheet | None:
    """Without an evaluation, a tree still has the gains of its training rows."""
    found, charts = given.evaluation, [*_gains(model, given), *_calibration(model, given)]
    if found is None:
        return Sheet("Results on the training rows", [], charts) if charts else None
    figures = _figures(model, found.to_dict())
    return Sheet(f"Results on {given.name}", figures, charts, _per_class(found), _confusion(found))


def headline(model: Model, found: Results, gains: pd.DataFrame | None) -> list[Figure]:
    """The few figures that say most, each beside its baseline."""
    scores = found.to_dict()
    if not model.classes:
        return against("MSE", scores["rmse"] ** 2, scores["baseline"] ** 2)
    figures = [Figure("AUC", figure(scores["auc"]), "by chance 0.5")] * (scores["auc"] is not None)
    if gains is not None:
        acted_on, reached = zip(*_given_gains(gains), strict=True)
        caught = float(np.interp(_TOP, acted_on, reached))
        name = f"Of all {words.positive(model)}, in the top {percent(_TOP)}"
        figures.insert(0, Figure(name, percent(caught), f"by chance {percent(_TOP)}"))
    return figures + against("error", 1 - scores["accuracy"], 1 - scores["baseline"])


def _figures(model: Model, found: dict[str, Any]) -> list[Figure]:
    if model.classes:
        first = against("error", 1 - found["accuracy"], 1 - found["baseline"])
        names = {"auc": "AUC", "log_loss": "Log loss", "average_precision": "Average precision"}
        names |= {"brier": "Brier", "ks": "KS"}
        rest = [Figure(name, figure(found[key])) for key, name in names.items()]
    else:
        first = [Figure("RMSE", figure(found["rmse"], 4), f"baseline {figure(found['baseline'], 4)}")]
        rest = [Figure("MAE", figure(found["mae"], 4)), Figure("R²", figure(found["r2"], 4))]
        if found["coverage"] is not None:
            rest.append(Figure("In the 90% interval", percent(found["coverage"])))
    return [Figure("Rows", f"{found['n_rows']:,}"), *first, *rest]


def _gains(model: Model, given: Given) -> list[Chart]:
    lines = [] if given.gains is None else [Line(capital(given.name), _given_gains(given.gains))]
    if not (lines and given.is_training) and (trained := _training_gains(model)):
        lines.insert(0, Line("The training rows", trained, "other"))
    if not lines:
        return []
    name = words.positive(model)
    x = amounts("Share of rows, highest scores first", [0, 1], are_shares=True)
    y = amounts(f"Share of all {name}", [0, 1], are_shares=True)
    note = f"Act on the rows that score highest, and this much of all {name} is reached."
    return [chart("Gains", x, y, [*lines, Line("By chance", [(0, 0), (1, 1)], "guide")], note)]


def _given_gains(gains: pd.DataFrame) -> list[Point]:
    return [(0.0, 0.0), *zip(gains["row_share"], gains["positive_share"], strict=True)]


def _training_gains(model: Model) -> list[Point]:
    """From the counts in a tree's leaves. Leaves of one probability make one step."""
    if model.positive is None or model.ensemble:
        return []
    leaves = sorted(
        (-node.probabilities[model.positive], sum(weights), weights[model.positive])
        for tree in model.trees[1:] or model.trees
        for node in tree.nodes
        if node.is_leaf and any(weights := model.real_weights(tree, node))
    )
    steps = [np.sum(list(tied), axis=0)[1:] for _, tied in groupby(leaves, key=lambda leaf: leaf[0])]
    sums = list(accumulate(steps, initial=np.zeros(2)))
    return [tuple((each / sums[-1]).tolist()) for each in sums] if sums[-1].all() else []


def _calibration(model: Model, given: Given) -> list[Chart]:
    bins = None if given.evaluation is None else given.evaluation.calibration
    if bins is None:
        return []
    points, name = list(zip(bins["predicted"], bins["observed"], strict=True)), words.positive(model)
    shares = [0.0, *(share for point in points for share in point)]
    x = amounts(f"Probability of {name}", shares, are_shares=True)
    y = x._replace(title=f"Observed rate of {name}")
    lines = [Line(capital(given.name), points), Line("Perfect", [(0, 0), (x.high, x.high)], "guide")]
    note = "Rows in up to ten bins by their probability. Near the diagonal, probabilities are real rates."
    return [chart("Calibration", x, y, lines, note)]


def _per_class(found: Results) -> Table | None:
    if found.per_class is None:
        return None
    rows = [
        Row(
            label(name),
            [f"{int(row['support']):,}", *(percent(row[key]) for key in ("precision", "recall", "f1"))],
        )
        for name, row in found.per_class.iloc[_largest(found.per_class["support"], _CLASSES)].iterrows()
    ]
    return Table(("Class", "Rows", "Precision", "Recall", "F1"), rows, len(found.per_class))


def _confusion(found: Results) -> Table | None:
    """The matrix's first rows are the model's classes, in the order of its columns."""
    matrix = found.confusion
    if matrix is None:
        return None
    totals = matrix.sum(axis=1)
    shown = _largest(totals, _CONFUSED)
    columns = [at for at in shown if at < len(matrix.columns)]
    rows = []
    for at in shown:
        counts = matrix.iloc[at, columns].tolist()
        fills = [
            f"{'#0072b2' if column == at else '#d55e00'}{round(13 + 115 * count / totals.iloc[at]):02x}"
            if count
            else "none"
            for column, count in zip(columns, counts, strict=True)
        ]
        rows.append(Row(label(matrix.index[at]), [f"{count:,}" for count in counts], fills=fills))
    return Table([label(matrix.columns[at]) for at in columns], rows, len(matrix))


def _largest(sizes: "pd.Series[Any]", limit: int) -> list[int]:
    return sorted(sizes.reset_index(drop=True).nlargest(limit).index)
