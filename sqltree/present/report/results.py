"""All of a model's measures and, on the given data, its classes and its calibration."""

from typing import Any, NamedTuple

import pandas as pd

from sqltree.model import Model
from sqltree.present import words
from sqltree.present.report.chart import Chart, Line, chart, linear_axis
from sqltree.present.report.given import Given, Results
from sqltree.present.report.held_out import held_out
from sqltree.present.report.measures import evaluated, keys_in
from sqltree.present.report.tables import Row, Table, capital, label, percent

_MAX_CLASSES, _MAX_CONFUSED = 100, 30


class Sheet(NamedTuple):
    notes: list[str]
    measures: Table
    calibration: Chart | None
    per_class: Table | None
    confusion: Table | None


def results(model: Model, given: Given) -> Sheet | None:
    held, found = held_out(model), given.evaluation
    sets, styles, notes = {}, [], []
    if found is not None:
        figures = found.to_dict()
        sets[capital(given.name)] = evaluated(model, found)
        styles.append("tested" if given.is_test_set else "")
        weighted = f", weighted by {figures['weight']}" if figures["weight"] else ""
        notes.append(f"{capital(given.name)}: {words.counted(figures['n_rows'], 'row')}{weighted}.")
        if given.is_training:
            notes[-1] += " The model learnt from them, so it does better on them than it will on new ones."
    if held:
        sets["Held out in training"] = held.scores
        styles.append("" if given.is_test_set else "tested")
        notes.append(f"Held out in training. {held.note}")
    if not sets:
        return None
    rows = []
    for key in keys_in(*sets.values()):
        measure = next(each for each in sets.values() if key in each.values).measure(model, key)
        rows.append(Row(measure.name, [*(each.text(key) for each in sets.values()), measure.meaning]))
    measures = Table(["Measure", *sets, "Meaning"], rows, len(rows), [*styles, "prose quiet"])
    if found is None:
        return Sheet(notes, measures, None, None, None)
    return Sheet(
        notes, measures, _calibration(model, given.name, found), _per_class(found), _confusion(found)
    )


def _calibration(model: Model, rows: str, found: Results) -> Chart | None:
    bins = found.calibration
    if bins is None:
        return None
    points, name = list(zip(bins["predicted"], bins["observed"], strict=True)), words.positive(model)
    shares = [0.0, *(share for point in points for share in point)]
    x = linear_axis(f"Probability of {name}", shares, are_shares=True)
    y = x._replace(title=f"Observed rate of {name}")
    lines = [Line(capital(rows), points), Line("Perfect", [(0, 0), (x.high, x.high)], "guide")]
    note = "Rows in up to ten bins by their probability. Near the diagonal, probabilities are real rates."
    return chart("Calibration", x, y, lines, note)


def _per_class(found: Results) -> Table | None:
    if found.per_class is None:
        return None
    largest = found.per_class.iloc[_largest(found.per_class["support"], _MAX_CLASSES)]
    rows = [
        Row(
            label(name),
            [words.figure(row["support"]), *(percent(row[key]) for key in ("precision", "recall", "f1"))],
        )
        for name, row in largest.iterrows()
    ]
    return Table(("Class", "Rows", "Precision", "Recall", "F1"), rows, len(found.per_class))


def _confusion(found: Results) -> Table | None:
    """The matrix's first rows are the model's classes, in the order of its columns."""
    matrix = found.confusion
    if matrix is None:
        return None
    totals = matrix.sum(axis=1)
    shown = _largest(totals, _MAX_CONFUSED)
    columns = [at for at in shown if at < len(matrix.columns)]
    rows = []
    for at in shown:
        counts = matrix.iloc[at, columns].tolist()
        fills = [
            f"{'#0072b2' if column == at else '#d55e00'}{round(13 + 115 * count / totals.iloc[at]):02x}"
            if count
            else ""
            for column, count in zip(columns, counts, strict=True)
        ]
        rows.append(Row(label(matrix.index[at]), [words.figure(count) for count in counts], fills=fills))
    return Table([label(matrix.columns[at]) for at in columns], rows, len(matrix))


def _largest(sizes: "pd.Series[Any]", limit: int) -> list[int]:
    return sorted(sizes.reset_index(drop=True).nlargest(limit).index)
