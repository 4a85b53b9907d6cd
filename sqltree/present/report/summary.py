"""The top of the page, in sentences: what is predicted, and how well on rows that the model has not seen."""

from datetime import UTC
from typing import NamedTuple

from sqltree.model import Model, decision
from sqltree.model.rules import listing, plain
from sqltree.present import words
from sqltree.present.report import training
from sqltree.present.report.cutoff import gains_curves
from sqltree.present.report.given import Given
from sqltree.present.report.held_out import held_out
from sqltree.present.report.measures import Measure, Scores, evaluated, has_own_decision, keys_in
from sqltree.present.report.tables import percent

_CLASSES = 5
_TOP_SHARE = 0.1


class Answer(NamedTuple):
    lead: str
    measures: list[Measure]
    notes: list[str]


def subtitle(model: Model) -> str:
    if model.ensemble:
        kind = "Random forest" if model.ensemble.kind == "forest" else "Boosted model"
        parts = [f"{kind} of {words.counted(len(model.trees), 'tree')}"]
    else:
        trees = model.trees[1:] or model.trees
        kind = "Decision tree"
        if model.by:
            kind = f"A decision tree for each of {words.counted(len(trees), 'group')}"
        unpruned = "" if any(tree.pruning for tree in model.trees) else ", nothing pruned"
        parts = [
            f"{kind} ({model.options['algorithm']}{unpruned})",
            words.counted(sum(tree.n_leaves for tree in trees), "leaf", "leaves"),
            f"depth {max(tree.depth for tree in trees):,}",
        ]
    used = f"uses {len(model.tested_features):,} of {words.counted(len(model.features), 'feature')}"
    origin = f"imported from {plain(model.imported_from)}" if model.imported_from else "trained"
    return " · ".join([*parts, used, f"{origin} {model.trained_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"])


def predicted(model: Model) -> Answer:
    target, quantile = plain(model.target.name), model.options.get("quantile")
    if model.positive is not None:
        lead = f"Whether {target} is {plain(model.classes[model.positive])}."
    elif model.classes:
        lead = f"Which of {words.counted(len(model.classes), 'class', 'classes')} {target} is."
    else:
        lead = f"The {percent(quantile)} quantile of {target}." if quantile else f"The value of {target}."
    note = _decision(model) if model.classes else words.rate_note(model)
    return Answer(lead, [], [_learnt_from(model), note] if note else [_learnt_from(model)])


def _learnt_from(model: Model) -> str:
    if not training.n_rows(model):
        return "It was trained elsewhere, on rows that are not known here."
    learnt = f"It learnt from {words.counted(training.n_rows(model), 'row')}"
    shares, weighted = training.class_shares(model), " by weight" if model.options.get("weight") else ""
    if not model.classes:
        mean = "overall rate" if model.exposure else "mean"
        return f"{learnt}, whose {mean}{weighted} is {training.amount(model, training.mean(model))}."
    if model.positive is not None:
        return f"{learnt}, of which {percent(shares[model.positive])}{weighted} have {words.outcome(model)}."
    commonest = sorted(range(len(shares)), key=lambda at: -shares[at])[:_CLASSES]
    names = [f"{plain(model.classes[at])} ({percent(shares[at])})" for at in commonest]
    return f"{learnt}{weighted}: {listing(names, len(shares))}."


def _decision(model: Model) -> str:
    if model.threshold is not None:
        note = f"It flags a row from a probability of {words.figure(100 * model.threshold)}%"
        is_automatic = model.options.get(decision.IS_AUTOMATIC)
        note += ", the average, since the outcome is rare." if is_automatic else "."
    elif model.costs is not None:
        note = "It predicts the class of least expected cost."
    elif len(model.classes) == 2:
        note = "It flags a row where that is likelier than not."
    else:
        note = "It predicts the most probable class."
    if words.is_reweighted(model):
        note += " Classes were reweighted in training, so its probabilities are not real rates."
    return note


def quality(model: Model, given: Given) -> Answer:
    """Scores on the training rows never stand here."""
    held = held_out(model)
    if given.evaluation is not None and given.is_test_set:
        scores = evaluated(model, given.evaluation)
        rows = words.counted(given.evaluation.to_dict()["n_rows"], "row")
        notes = [f"Measured on the given data, {rows}. That is fair if the model learnt from none of them."]
        if held and (shared := [key for key in _headline_keys(model, scores) if key in held.scores.values]):
            both = (held.scores.measure(model, key) for key in shared)
            notes.append(f"Held out in training: {', '.join(f'{each.name} {each.value}' for each in both)}.")
    elif held:
        scores, notes = held.scores, [held.note]
    else:
        scores, notes = Scores({}, {}), ["To measure it, make the report with new data that has the target."]
    if given.is_training:
        notes.append("The given data looks like the training rows, so it is no fair test.")
    measures = [scores.measure(model, key) for key in _headline_keys(model, scores)]
    if not measures:
        return Answer("Not known: the model has no figure from held-out rows.", [], notes)
    return Answer(_in_a_sentence(model, given, scores), measures, notes)


def _headline_keys(model: Model, scores: Scores) -> list[str]:
    if model.options.get("quantile"):
        preferred = ["pinball_loss", "coverage"]
    elif not model.classes:
        preferred = ["mae", "rmse", "r2"]
    elif has_own_decision(model) and "recall" in scores.values:
        preferred = ["auc", "recall", "precision"]
    else:
        preferred = ["auc", "accuracy"]
    return [key for key in preferred if key in scores.values] or keys_in(scores)[:1]


def _in_a_sentence(model: Model, given: Given, scores: Scores) -> str:
    values, curves = scores.values, gains_curves(model, given)
    if curves and curves[0].is_test_set:
        return (
            f"The {percent(_TOP_SHARE)} of rows that it rates highest include "
            f"{percent(curves[0].recall_at(_TOP_SHARE))} of all with {words.outcome(model)}."
        )
    if "recall" in values and "precision" in values:
        return (
            f"It flags {scores.text('recall')} of all rows with {words.outcome(model)}, "
            f"and {scores.text('precision')} of its flags are right."
        )
    if "accuracy" in values:
        return f"It gives {scores.text('accuracy')} of rows the right class."
    if model.options.get("quantile"):
        if "coverage" in values:
            return f"{scores.text('coverage')} of rows lie at or below their prediction."
    elif "mae" in values:
        return f"Its predictions of {plain(model.target.name)} are off by {scores.text('mae')} on average."
    return ""
