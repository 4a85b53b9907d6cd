"""Ensembles made without the learner, and the oracle that scores them in plain Python.

- `forest(roots, ...)` and `boosted(rounds, base, link, ...)`: from `leaf` and `split` of tests/models.py.
- `random_forest(seed, ...)`, `random_boosted(seed, ...)` and `every_kind()`: all splits on all column types.
- `score`, `predict_proba`, `predict` and `contributions` of a row, as `models.random_rows` makes them.
"""

import math
import random
from dataclasses import replace
from itertools import pairwise

from sqltree.model.ensemble import CurvePoint, EnsembleData
from sqltree.model.values import python_value
from tests import models, walker
from tests.models import FEATURES, X

_LOSSES = {"identity": "squared_error", "exp": "poisson", "logistic": "log_loss", "softmax": "log_loss"}


def _ensemble(trees, features, classes, target, **data):
    """The last two points of its curve are those of an early stop, beyond the last round."""
    n_rounds, root = trees[-1].round, trees[0].nodes[0]
    is_forest = data["kind"] == "forest"
    rounds = range(1, n_rounds + 1) if is_forest else range(n_rounds + 3)
    curve = tuple(CurvePoint(at, 0.3 + 0.4 * abs(n_rounds - at) / n_rounds) for at in rounds)
    shares = [len(classes) - at for at in range(len(classes))]
    ensemble = EnsembleData(
        weight=root.weight,
        class_weights=root.class_weights or tuple(root.weight * each / sum(shares) for each in shares),
        mean=None if classes else root.value,
        judge="out_of_bag" if is_forest else "holdout",
        curve=curve,
        **data,
    )
    stump = models.leaf(*[1] * (len(classes) or 2))
    single = models.build(stump, features, classes=classes, target=target)
    return replace(
        single,
        trees=tuple(trees),
        held_out={"method": "random rows", "n_rows": 20, "loss": 0.3}
        | ({"accuracy": 0.85} if classes else {"rmse": 0.3**0.5}),
        options={**single.options, "ensemble": data["kind"], "n_trees": n_rounds, "seed": 0},
        report=replace(single.report, rows_read=round(root.weight)),
        positive=None,
        ensemble=ensemble,
    )


def forest(roots, features=(X,), *, classes=("a", "b"), target=None):
    """`classes=()` makes a regression model."""
    trees = [
        replace(models.tree_data(root, features, not classes), round=at) for at, root in enumerate(roots, 1)
    ]
    loss = "brier" if classes else "squared_error"
    return _ensemble(trees, features, classes, target, kind="forest", link="identity", base=(), loss=loss)


def boosted(rounds, base=(0.0,), link="logistic", features=(X,), *, classes=None, target=None):
    """Each round is a root, or under `softmax` a list of one for each class. A leaf is (weight, value)."""
    if classes is None:
        classes = {"logistic": ("a", "b"), "softmax": class_names(len(base))}.get(link, ())
    trees = [
        replace(models.tree_data(root, features, regression=True), round=at, output=output)
        for at, roots in enumerate(rounds, 1)
        for output, root in enumerate(roots if isinstance(roots, list) else [roots])
    ]
    data = {"kind": "boosted", "link": link, "base": tuple(base), "loss": _LOSSES[link]}
    return _ensemble(trees, features, classes, target, **data)


def class_names(count):
    return ("a", "it's", "是", *(f"c{k}" for k in range(3, count)))[:count]


def random_forest(seed, *, n_trees=5, n_nodes=15, n_classes=3, features=FEATURES):
    """`n_classes=0` makes a regression model."""
    rng = random.Random(seed)
    roots = [models.random_spec(rng, features, n_nodes, n_classes, False, False) for _ in range(n_trees)]
    return forest(roots, features, classes=class_names(n_classes))


def random_boosted(seed, *, n_rounds=5, n_nodes=15, n_classes=2, link=None, features=FEATURES):
    """`n_classes=0` makes a regression model, whose `link` is "identity" or "exp"."""
    rng = random.Random(seed)
    link = link or {0: "identity", 2: "logistic"}.get(n_classes, "softmax")

    def member():
        root = models.random_spec(rng, features, n_nodes, 0, False, False)
        pending = [root]
        while pending:
            spec = pending.pop()
            spec.outcome = spec.outcome and (spec.outcome[0], rng.gauss(0, 1.5 / math.sqrt(n_rounds)))
            pending += spec.children
        return root

    base = [rng.uniform(-1, 1) for _ in range(n_classes if link == "softmax" else 1)]
    rounds = [[member() for _ in base] for _ in range(n_rounds)]
    return boosted(rounds, base, link, features, classes=class_names(n_classes))


def every_kind(seed=0, **options):
    """Forests of two classes, three and a number; then a boosted model for each link."""
    forests = [random_forest(seed * 100 + count, n_classes=count, **options) for count in (2, 3, 0)]
    links = [(2, "logistic"), (4, "softmax"), (0, "identity"), (0, "exp")]
    return forests + [
        random_boosted(seed * 100 + 10 + at, n_classes=count, link=link, **options)
        for at, (count, link) in enumerate(links)
    ]


def _path(model, tree, row):
    visited = [tree.nodes[0]]
    while (child := walker.step(model, tree.nodes, visited[-1], row)) is not None:
        visited.append(child)
    return visited


def _terms(model, label):
    """Where the score of a class or of a number starts, its members, and what a node is worth to it."""
    ensemble, label = model.ensemble, model.positive if label is None else label
    if ensemble.kind == "forest":
        count = len(model.trees)
        return 0.0, model.trees, lambda n: (n.probabilities[label] if model.classes else n.value) / count
    output = label if ensemble.link == "softmax" else 0
    sign = -1 if ensemble.link == "logistic" and label != model.positive else 1
    members = [tree for tree in model.trees if tree.output == output]
    return sign * ensemble.base[output], members, lambda node: sign * node.value


def score(model, row, label=None):
    """Before the link. `label` is a class's position, by default the positive class's."""
    start, members, worth = _terms(model, label)
    return math.fsum([start, *(worth(_path(model, tree, row)[-1]) for tree in members)])


def contributions(model, row, label=None):
    """The base, then a figure for each of `model.features`."""
    start, members, worth = _terms(model, label)
    parts = [[start], *([] for _ in model.features)]
    for tree in members:
        path = _path(model, tree, row)
        parts[0].append(worth(path[0]))
        for parent, child in pairwise(path):
            parts[1 + parent.feature].append(worth(child) - worth(parent))
    return [math.fsum(each) for each in parts]


def predict_proba(model, row):
    if model.ensemble.link == "logistic":
        scores = [0.0, score(model, row, 1)]
    else:
        scores = [score(model, row, label) for label in range(len(model.classes))]
    if model.ensemble.kind == "forest":
        return scores
    odds = [math.exp(each - max(scores)) for each in scores]
    return [each / math.fsum(odds) for each in odds]


def predict(model, row):
    """The class in the target's own type, under the model's threshold or costs; or the number."""
    if model.task == "regression":
        return math.exp(score(model, row)) if model.ensemble.link == "exp" else score(model, row)
    chances = predict_proba(model, row)
    utilities = dict(enumerate(chances))
    if model.costs is not None:
        utilities = {k: -math.fsum(p * model.costs[at][k] for at, p in enumerate(chances)) for k in utilities}
    if model.threshold is not None:
        utilities[model.positive] = (
            math.inf if chances[model.positive] >= model.threshold - 1e-12 else -math.inf
        )
    first = next(k for k, utility in utilities.items() if utility >= max(utilities.values()) - 1e-9)
    return python_value(model.target, model.classes[first])


def agree(found, expected):
    """Whether two answers are the same: classes exactly, and floats to within 1e-9."""
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(agree, found, expected))
    if isinstance(expected, float) and found is not None:
        return math.isclose(found, expected, rel_tol=1e-9, abs_tol=1e-9)
    return found == expected
