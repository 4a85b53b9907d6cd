"""The report's tables and headline figures, as text."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import pandas as pd

from sqltree.model import Model
from sqltree.model.rules import Rule, plain
from sqltree.present import segments, words
from sqltree.present.colours import mixed
from sqltree.present.explorer import Facts
from sqltree.present.outline import Item, tree_of

_LEAVES, _DRIFTED, _CLASSES, _CONFUSED = 10, 15, 100, 30
"""The most rows of each table."""


class Results(Protocol):
    """An evaluation, as scoring hands it in."""

    @property
    def confusion(self) -> pd.DataFrame | None: ...

    @property
    def per_class(self) -> pd.DataFrame | None: ...

    def to_dict(self) -> dict[str, Any]: ...


class Row(NamedTuple):
    name: str | list[str]
    """A class, or the terms of a rule."""
    cells: Sequence[str]
    link: int | None = None
    """The position in the outline of the node that the name leads to."""
    fills: Sequence[str] = ()


class Table(NamedTuple):
    headings: Sequence[str]
    rows: list[Row]
    total: int
    """How many rows there are to choose from."""


def leaves(model: Model, items: Sequence[Item], paths: Sequence[Rule]) -> Table:
    found = [at for at, item in enumerate(items) if item.column is None and not _is_spare(model, item)]
    rows = []
    for at in sorted(found, key=lambda at: -items[at].node.weight)[:_LEAVES]:
        node, rule = items[at].node, paths[at]
        certainty = words.certainty(model, tree_of(model, items[at]), node)
        cells = [words.prediction(model, node), words.size(model, node), certainty]
        rows.append(Row(rule.terms(words.LISTED), cells + [_figure(rule.lift, 3)] * bool(model.classes), at))
    last = ("Confidence", "Lift") if model.classes else ("Spread",)
    return Table(("Rule", "Prediction", "Size", *last), rows, len(found))


def best_segments(model: Model, items: Sequence[Item], paths: Sequence[Rule]) -> Table:
    order = segments.ranked(model, items)
    best = order[:_LEAVES]
    columns = segments.figures(model, [items[at] for at in best])
    rows = [
        Row(paths[at].terms(words.LISTED), [*cells, words.prediction(model, items[at].node)], at)
        for at, *cells in zip(best, *columns.values(), strict=True)
    ]
    return Table(["Rule", *(name[0].upper() + name[1:] for name in columns), "Prediction"], rows, len(order))


def scores(model: Model, results: Results) -> Facts:
    found = results.to_dict()
    if model.classes:
        shares = [("Accuracy", _percent(found["accuracy"])), ("Baseline", _percent(found["baseline"]))]
        names = {"auc": "AUC", "log_loss": "Log loss", "average_precision": "Average precision"}
        names |= {"brier": "Brier", "ks": "KS"}
        rest = [*shares, *((name, _figure(found.get(key), 3)) for key, name in names.items())]
    else:
        names = {"rmse": "RMSE", "baseline": "Baseline RMSE", "mae": "MAE", "r2": "R²"}
        rest = [(name, _figure(found[key])) for key, name in names.items()]
        if found.get("coverage") is not None:
            rest.append(("In the 90% interval", _percent(found["coverage"])))
    return [("Rows", f"{found['n_rows']:,}"), *rest]


def per_class(results: Results) -> Table | None:
    if results.per_class is None:
        return None
    rows = [
        Row(
            _label(label),
            [f"{int(row['support']):,}", *(_percent(row[key]) for key in ("precision", "recall", "f1"))],
        )
        for label, row in results.per_class.iloc[_largest(results.per_class["support"], _CLASSES)].iterrows()
    ]
    return Table(("Class", "Rows", "Precision", "Recall", "F1"), rows, len(results.per_class))


def confusion(results: Results) -> Table | None:
    """The matrix's first rows are the model's classes, in the order of its columns."""
    matrix = results.confusion
    if matrix is None:
        return None
    totals = matrix.sum(axis=1)
    shown = _largest(totals, _CONFUSED)
    columns = [at for at in shown if at < len(matrix.columns)]
    rows = []
    for at in shown:
        counts = matrix.iloc[at, columns].tolist()
        fills = [
            mixed("#ffffff", "#0072b2" if column == at else "#d55e00", 0.05 + 0.45 * count / totals.iloc[at])
            if count
            else "#f7f8fa"
            for column, count in zip(columns, counts, strict=True)
        ]
        rows.append(Row(_label(matrix.index[at]), [f"{count:,}" for count in counts], fills=fills))
    return Table([_label(matrix.columns[at]) for at in columns], rows, len(matrix))


class Drift(NamedTuple):
    table: Table
    """The nodes that moved by enough to show."""
    stability: str
    """The population stability index over all leaves."""
    chance: str
    """What that index would be, roughly, on a sample of this size where nothing had changed."""
    verdict: str
    facts: dict[int, Facts]
    """For the panel of each node, by its position in the outline."""


def drift(model: Model, items: Sequence[Item], paths: Sequence[Rule], frame: pd.DataFrame) -> Drift:
    positions = {(item.tree_id, item.node.id): at for at, item in enumerate(items)}
    has_outcome = bool(frame["outcome"].notna().any())

    def outcome(value: float) -> str:
        return _percent(value) if model.classes or pd.isna(value) else words.mean(model, value)

    outcomes: dict[str, tuple[str, Callable[[float], str]]] = {}
    if has_outcome and model.positive is None:
        outcomes["outcome"] = "Confidence" if model.classes else "Mean", outcome
    elif has_outcome:
        outcomes["positive_rate"] = f"Rate of {words.positive(model)}", _percent
        outcomes["positive_lift"] = "Lift", lambda lift: _figure(lift, 3)
        outcomes["positive_share"] = f"Share of {words.positive(model)}", _percent
    headings = ["Share of rows", *(heading for heading, _ in outcomes.values()), "Index"]
    facts, rows, index = {}, [], 0.0
    for record in frame.to_dict("records"):
        at = positions[record["tree_id"], record["node_id"]]
        cells = [f"{_percent(record['train_share'])} → {_percent(record['share'])}"]
        cells += [
            f"{show(record[f'train_{key}'])} → {show(record[key])}" for key, (_, show) in outcomes.items()
        ]
        facts[at] = [
            (f"Drift in {name[0].lower()}{name[1:]}", cell)
            for name, cell in zip(headings, cells, strict=False)
        ]
        if not _is_spare(model, items[at]):
            index += record["psi"] * record["is_leaf"]
            if record["psi"] >= 5e-5 or any(len(set(cell.split(" → "))) > 1 for cell in cells):
                rows.append((at, [words.prediction(model, items[at].node), *cells, f"{record['psi']:.4f}"]))
    worst = [Row(paths[at].terms(words.LISTED), cells, at) for at, cells in rows[:_DRIFTED]]
    chance = _chance(model, frame)
    verdict = "small" if index - chance < 0.1 else "moderate" if index - chance < 0.25 else "large"
    table = Table(["Rule", "Prediction", *headings], worst, len(rows))
    return Drift(table, f"{index:.3f}", f"{chance:.3f}", verdict, facts)


def _chance(model: Model, frame: pd.DataFrame) -> float:
    """Two samples of n and m rows give about (leaves - 1)(1/n + 1/m).

    A leaf that expects fewer than three rows adds less. The square root is close to its Poisson mean there.
    """
    given, trained = frame["n_rows"].max(), model.report.rows_read - model.report.rows_skipped
    shares = frame["train_share"][frame["is_leaf"] & ((frame["tree_id"] > 0) | (len(model.trees) == 1))]
    freedom = (1 - shares) * (shares * given / 3).clip(upper=1) ** 0.5
    return float(freedom.sum() * (1 / given + 1 / trained))


def _is_spare(model: Model, item: Item) -> bool:
    """With `by`, the tree of all rows would count every row a second time."""
    return len(model.trees) > 1 and not item.tree_id


def _largest(sizes: "pd.Series[Any]", limit: int) -> list[int]:
    return sorted(sizes.reset_index(drop=True).nlargest(limit).index)


def _label(label: object) -> str:
    """A class as the tree spells it."""
    return str(label).lower() if pd.api.types.is_bool(label) else plain(str(label))


def _percent(share: float) -> str:
    return "–" if pd.isna(share) else words.percent(share)


def _figure(value: float | None, digits: int = 4) -> str:
    return "–" if value is None or pd.isna(value) else words.figure(value, digits)
