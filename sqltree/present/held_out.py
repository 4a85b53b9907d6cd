"""A model's held-out figures as a sentence."""

from collections.abc import Callable

from sqltree.model import Model
from sqltree.model.rules import plain
from sqltree.present.words import counted, figure, percent, positive


def held_out_line(model: Model) -> str:
    """`Held out, 344 random rows: accuracy 96.5% (baseline 44.2%).`"""
    figures = model.held_out
    if not figures and model.imported_from:
        return f"Imported from {plain(model.imported_from)}, so evaluate it on rows that it has not seen."
    if not figures:
        return "No rows were held out, so evaluate it on new ones."
    baseline, parts = figures.get("baseline"), []

    def with_baseline(value: float, show: Callable[[float], str]) -> str:
        return show(value) if baseline is None else f"{show(value)} (baseline {show(baseline)})"

    if "auc" in figures:
        parts.append(f"AUC {figures['auc']:.3f}")
    if "accuracy" in figures:
        parts.append(f"accuracy {with_baseline(figures['accuracy'], percent)}")
    if "precision" in figures and (model.threshold is not None or model.costs is not None):
        recall, precision = percent(figures["recall"]), percent(figures["precision"])
        parts.append(f"finds {recall} of {positive(model)} at a precision of {precision}")
    if "rmse" in figures:
        parts.append(f"RMSE {with_baseline(figures['rmse'], figure)}")
    if "r2" in figures:
        parts.append(f"R² {figures['r2']:.3f}")
    if model.ensemble and model.ensemble.loss != "squared_error":
        parts.append(f"{loss_name(model.ensemble.loss)} {figure(figures['loss'])}")
    return f"Held out, {held_out_rows(model)}: {', '.join(parts)}."


def held_out_rows(model: Model) -> str:
    """`344 random rows`, `3,600 rows of new entities, out of bag`."""
    assert model.held_out
    n_rows, method = round(model.held_out["n_rows"]), model.held_out.get("method", "random rows")
    rows = (
        counted(n_rows, "random row") if method == "random rows" else f"{counted(n_rows, 'row')} of {method}"
    )
    is_out_of_bag = model.ensemble and model.ensemble.judge == "out_of_bag" and "later" not in method
    return f"{rows}, out of bag" if is_out_of_bag else rows


def loss_name(loss: str) -> str:
    names = {"brier": "Brier score", "poisson": "Poisson loss", "quantile": "quantile loss"}
    return names.get(loss, loss.replace("_", " "))
