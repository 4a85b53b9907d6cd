"""The same splits, with every figure counted anew on other rows."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from sqltree.data import Data, Scoring
from sqltree.data.extent import with_spans
from sqltree.data.profile import check_rows, profile, work_relation
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError, warn
from sqltree.learn.core.criteria import CRITERIA, check_least
from sqltree.learn.core.node_stats import NodeStats
from sqltree.learn.quantiles import with_training_quantiles
from sqltree.learn.refit.counting import NodeCount, NodeCounter, class_weighted
from sqltree.learn.tree.isotonic import isotonic
from sqltree.model import Column, LoadReport, Model, Node, TreeData, decision
from sqltree.model.dataset import Dataset
from sqltree.model.members import adds_to
from sqltree.model.rules import listing
from sqltree.model.smoothing import smoothed
from sqltree.score.evaluate.batches import batch_columns, batch_of
from sqltree.score.evaluate.reference import with_batch_distributions
from sqltree.score.run.reading import open_data, target_column
from sqltree.score.run.scorer import dataset_scorer

_AS_RATES = {"y": "y / exposure", "w": "w * exposure"}
"""As in training: the rate, weighted by the exposure, has the same Poisson likelihood."""


def refit(engine: Engine, model: Model, data: Data) -> Model:
    if name := adds_to(model):
        raise SqlTreeError(
            f"A boosted member cannot be refitted: no column holds what it adds to {name}. "
            "Train the ensemble again."
        )
    if model.options["criterion"] not in CRITERIA:  # That of an imported tree.
        raise SqlTreeError(
            f"sqltree has no criterion {model.options['criterion']!r}, so it cannot refit this tree."
        )
    weight = model.options.get("weight")
    needed = [target_column(model), *([Column(weight, "numeric", "DOUBLE")] if weight else [])]
    _, scoring = open_data(
        engine, model, data, needed, batch_columns(model), model.options.get("entity") or ()
    )
    rows = _read(engine, model, scoring)
    all_rows = NodeCounter(
        dataset_scorer(engine, replace(model, by=None, trees=model.trees[:1]), rows.relation)
    )
    if not all_rows.root(0).weight:
        raise SqlTreeError(f"No row of {rows.source} has any weight under the model's class_weight.")
    groups = NodeCounter(dataset_scorer(engine, model, rows.relation)) if len(model.trees) > 1 else None
    roots = [all_rows.root(0), *(groups.root(at) for at in range(1, len(model.trees)) if groups)]
    model = _with_factors(model, roots)
    factors = [model.class_factors(tree) for tree in model.trees]
    found = (groups.nodes(factors) if groups else {}) | all_rows.nodes(factors)

    if absent := [repr(tree.group) for tree, root in zip(model.trees, roots, strict=True) if not root.weight]:
        warn(
            f"These groups have no rows here, and lose their own trees: {listing(absent[:5], len(absent))}. "
            "The tree of all rows will score them."
        )
    trees = (
        _recounted(model, tree, [found[at, node.id] for node in tree.nodes])
        for at, tree in enumerate(model.trees)
        if roots[at].weight
    )
    read = {name: getattr(rows, name) for name in ("target", "features", "source", "report")}
    # What was measured on held-out rows was measured for the old counts.
    model = replace(model, held_out=None, importances=None, calibration=None)
    model = smoothed(replace(model, trees=tuple(trees), trained_at=datetime.now(UTC), **read))
    model = decision.relabelled(model) if model.classes else with_training_quantiles(engine, model, rows)
    model = isotonic(with_spans(engine, model, rows))
    return with_batch_distributions(engine, model, batch_of(engine, model, scoring, weight))


def _read(engine: Engine, model: Model, scoring: Scoring) -> Dataset:
    """Of the features, only those that the model tests are read."""
    weight, is_regression = model.options.get("weight"), model.task == "regression"
    typed, label = scoring.typed, scoring.source.label
    tested = {f"x{at}": model.features[at] for at in model.tested_features}
    columns = {key: typed[column.name] for key, column in tested.items()}
    columns |= {"g": typed[model.by.name]} if model.by else {}
    columns["y"] = (
        f"CAST({typed[model.target.name]} AS DOUBLE)" if is_regression else typed[model.target.name]
    )
    columns["w"] = f"CAST({typed[weight] if weight else 1} AS DOUBLE)"
    columns |= {"exposure": f"CAST({typed[model.exposure.name]} AS DOUBLE)"} if model.exposure else {}
    relation = work_relation(engine, scoring.relation, columns, materialise=not scoring.source.is_cheap)
    found = profile(engine, relation, list(columns), numeric_target=is_regression)
    check_rows(found, label, model.target.name, weight, is_regression)
    if is_regression:
        name = model.options["criterion"]
        least = found.figures["least_y"]
        check_least(f"criterion={name!r}", CRITERIA[name].least_target, repr(model.target.name), least)
    factors = model.options.get("class_factors") or ()
    ignored = [label for label, factor in zip(model.classes, factors, strict=False) if not factor]
    relation = engine.render("refit/positive_weight.sql", relation=relation, ignored=ignored)
    if model.exposure:
        relation = work_relation(engine, relation, {key: key for key in columns} | _AS_RATES)
    if not is_regression:
        _refuse_other_classes(engine, model, relation)
    read = {column: replace(column, n_missing=found.n_missing(key)) for key, column in tested.items()}
    return Dataset(
        relation=relation,
        n_rows=found.n_rows,
        features=tuple(read.get(column, column) for column in model.features),
        categories=(),
        target=replace(model.target, n_missing=found.n_read - found.n_rows),
        task=model.task,
        classes=model.classes,
        weighted=weight is not None or model.exposure is not None,
        exposure=model.exposure,
        source=label,
        report=LoadReport(found.n_read, found.n_read - found.n_rows, tuple(read.values())),
    )


def _refuse_other_classes(engine: Engine, model: Model, relation: str) -> None:
    scorer = dataset_scorer(engine, model, relation)
    checks = [{"column": "y", "test": f"{scorer.actual()} < 0"}]
    ((count, example),) = engine.rows(
        engine.render("score/run/unseen.sql", scored=f"SELECT y FROM {relation} AS given", checks=checks)
    )
    if count:
        raise SqlTreeError(
            f"In {count:,} of the rows, {model.target.name!r} is a class that the model never saw, such as "
            f"{example!r}. Leave those rows out, or train a new model."
        )


def _with_factors(model: Model, roots: Sequence[NodeStats]) -> Model:
    """Balanced classes are balanced in the new rows."""
    if model.options.get("class_weight") != "balanced":
        return model

    def factors(root: NodeStats) -> list[float]:
        weights = (root.classes.get(at) for at in range(len(model.classes)))
        return [root.weight / len(root.classes) / weight if weight else 1.0 for weight in weights]

    options = {**model.options, "class_factors": factors(roots[0])}
    if model.by is not None:
        pairs = zip(model.trees[1:], roots[1:], strict=True)
        options["group_class_factors"] = {tree.group: factors(root) for tree, root in pairs if root.weight}
    return replace(model, options=options)


def _recounted(model: Model, tree: TreeData, found: Sequence[NodeCount]) -> TreeData:
    """A node that no row comes to predicts as its parent does."""
    criterion, nodes = CRITERIA[model.options["criterion"]], list[Node]()
    for node, counted in zip(tree.nodes, found, strict=True):
        count = class_weighted(counted.count, model.class_factors(tree))
        weight, weights = count.weight, tuple(count.classes.get(at, 0.0) for at in range(len(model.classes)))
        if not weight:
            parent = nodes[node.parent or 0]
            probabilities, value = parent.probabilities, parent.value
        else:
            probabilities, value = tuple(each / weight for each in weights), None if weights else count.mean
        nodes.append(
            replace(
                node,
                weight=weight,
                rows=count.rows,
                impurity=criterion.impurity(count) if weight else 0.0,
                class_weights=weights,
                probabilities=probabilities,
                value=value,
                deviation=None,
                residual_std=None,
                share=counted.share,
                n_missing=counted.n_missing,
                candidates=() if node.is_leaf else node.candidates,
            ).with_std(math.sqrt(count.squares / (weight or 1)))
        )
    return replace(tree, nodes=tuple(nodes), is_stale=False)
