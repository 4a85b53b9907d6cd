"""Each measure of a model's quality: its name, how it is written, and a line on what it means."""

from collections.abc import Mapping
from typing import NamedTuple

from sqltree.model import Model
from sqltree.present import words
from sqltree.present.report.given import Results
from sqltree.present.report.tables import figure, percent

_MEASURES = {
    "auc": ("AUC", "How often a row {positive} scores above {negative}. Higher is better: 0.5 is chance."),
    "recall": ("Recall", "The share of all rows {positive} that it flags. Higher is better."),
    "precision": ("Precision", "The share of the flagged rows that are right. Higher is better."),
    "accuracy": ("Accuracy", "The share of rows predicted right. Higher is better."),
    "average_precision": ("Average precision", "Precision, averaged over all cut-offs. Higher is better."),
    "ks": ("KS", "The widest gap between true and false positive rates. Higher is better: 0 is chance."),
    "log_loss": ("Log loss", "The error of the probabilities, hard on sure mistakes. Lower is better."),
    "brier": ("Brier score", "The mean squared error of the probability. Lower is better."),
    "summed_brier": ("Brier score, all classes", "The probabilities' squared errors. Lower is better."),
    "impurity": ("Impurity", "How mixed the classes are within the leaves. Lower is better."),
    "mae": ("MAE", "How far a prediction is off, on average. Lower is better."),
    "rmse": ("RMSE", "The typical error, with large ones counting more. Lower is better."),
    "r2": ("R²", "The share of the target's variance that it explains. Higher is better: 1 is all."),
    "pinball_loss": ("Pinball loss", "The error of a predicted quantile. Lower is better."),
    "coverage": ("Coverage", "The share of rows {covered}. Near {aim} is best."),
}
"""By the names that `Evaluation` has, in the order in which they are shown."""

_SHARES = ("recall", "precision", "accuracy", "coverage")
_AMOUNTS = ("mae", "rmse", "pinball_loss")


class Measure(NamedTuple):
    name: str
    value: str
    meaning: str


class Scores(NamedTuple):
    """A model's measures on one set of rows."""

    values: Mapping[str, float]
    baselines: Mapping[str, float]
    """What one answer for every row gets, for those measures where that is known."""

    @classmethod
    def of(cls, model: Model, found: Mapping[str, float | None]) -> "Scores":
        values = {key: value for key in _MEASURES if (value := found.get(key)) is not None and value == value}
        baseline = found.get("baseline")
        return cls(values, {} if baseline is None else {"accuracy" if model.classes else "rmse": baseline})

    def text(self, key: str) -> str:
        return _written(key, self.values[key]) if key in self.values else "–"

    def measure(self, model: Model, key: str) -> Measure:
        name, meaning = _MEASURES[key]
        meaning = meaning.format(**_phrases(model))
        if key in self.baselines:
            meaning += f" One answer for every row gets {_written(key, self.baselines[key])}."
        if key == "accuracy" and has_own_decision(model):
            meaning += " This model's decision does not aim at accuracy."
        return Measure(name, self.text(key), meaning)


def evaluated(model: Model, evaluation: Results) -> Scores:
    found = evaluation.to_dict()
    if model.positive is not None and evaluation.per_class is not None:
        found |= {key: evaluation.per_class[key].iloc[model.positive] for key in ("recall", "precision")}
    return Scores.of(model, found)


def keys_in(*sets: Scores) -> list[str]:
    return [key for key in _MEASURES if any(key in scores.values for scores in sets)]


def has_own_decision(model: Model) -> bool:
    """Whether it predicts by a threshold or by costs, and not the most probable class."""
    return model.threshold is not None or model.costs is not None


def _written(key: str, value: float) -> str:
    if key in _SHARES:
        return percent(value)
    if key in ("auc", "r2") and abs(value) < 1e3:
        return f"{value:.3f}"
    return figure(value, 4 if key in _AMOUNTS else 3)


def _phrases(model: Model) -> dict[str, str]:
    quantile = model.options.get("quantile")
    phrases = {"covered": "within their 90% interval", "aim": "90%"}
    if quantile:
        phrases = {"covered": "at or below their prediction", "aim": percent(quantile)}
    if len(model.classes) == 2:
        return phrases | {"positive": f"with {words.outcome(model)}", "negative": "one without"}
    positive = "of a class" if model.positive is None else f"with {words.outcome(model)}"
    return phrases | {"positive": positive, "negative": "one of another class"}
