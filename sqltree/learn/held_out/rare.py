"""The default decision for a rare outcome, which the most probable class would almost never find."""

import math
from dataclasses import replace

from sqltree.learn.held_out.figures import held_out_figures
from sqltree.learn.problem import HeldOutPredictions, Problem
from sqltree.model import Model, decision
from sqltree.score.run.scorer import dataset_scorer

RARE_RATE = 0.2
LEAST_RECALL = 0.05

_SAMPLE_POSITIVES = 2_000


def with_rare_threshold(problem: Problem, model: Model, held: HeldOutPredictions | None) -> Model:
    """Predicts a rare positive class wherever it is likelier than on average, if it would else go unfound."""
    options, weights = problem.options, problem.target.class_weights
    is_decided = (
        not options.given.isdisjoint({"threshold", "costs", "class_weight"}) or options.algorithm != "cart"
    )
    if model.positive is None or is_decided or not model.tested_features:
        return model
    rate = weights[model.positive] / sum(weights)
    if not 0 < rate < RARE_RATE:
        return model
    recall = (model.held_out or {}).get("recall")
    if recall is None or (recall >= LEAST_RECALL and not model.ensemble):
        recall = _training_recall(problem, model)
    if recall >= LEAST_RECALL:
        return model
    model = decision.decided(model, threshold=rate)
    figures = held_out_figures(problem, model, held) if held else None
    return replace(model, options={**model.options, decision.IS_AUTOMATIC: True}, held_out=figures)


def _training_recall(problem: Problem, model: Model) -> float:
    assert model.positive is not None
    if not model.ensemble:
        leaves = [node for tree in model.trees[1:] or model.trees for node in tree.nodes if node.is_leaf]
        found = sum(node.class_weights[model.positive] for node in leaves if node.label == model.positive)
        return found / (sum(node.class_weights[model.positive] for node in leaves) or 1.0)
    engine, label = problem.engine, model.classes[model.positive]
    n_buckets = math.ceil(problem.target.sets[0].counts[label].rows / _SAMPLE_POSITIVES)
    positives = engine.render("held_out/positives.sql", data=problem.data, label=label, n_buckets=n_buckets)
    scored = dataset_scorer(engine, model, positives).query(prediction=True)
    ((recall,),) = engine.run("held_out/recall.sql", scored=scored, positive=model.positive)
    return float(recall or 0.0)
