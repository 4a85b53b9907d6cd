"""Exported SQL of trees that were really trained, against the walker and against `predict`."""

import functools
import math
import random
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from sqltree.model import Column
from tests import models, walker
from tests.conformance.engines import ZONED, check
from tests.reference import PENGUINS, reference_path, reference_sets
from tests.score.training import events, predictions, trained

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")

MOST_ROWS = 2_000
BLANKED = 0.2


@functools.cache
def real_case(name, options):
    """A model of the set with some cells blanked, and other rows of it that are blanked too."""
    entry = {"target": "species", "categorical": ["island", "sex"]}
    path = PENGUINS
    if name != "penguins":
        entry = reference_sets()[name]
        path = reference_path(entry["file"])
    frame = pd.read_csv(path, dtype=dict.fromkeys(entry["categorical"], str), dtype_backend="numpy_nullable")
    frame = frame.drop(columns="fold", errors="ignore").sample(min(len(frame), MOST_ROWS), random_state=0)
    is_blank = np.random.default_rng(0).random(frame.shape) < BLANKED
    frame = frame.mask(is_blank & (frame.columns != entry["target"]))
    types = {"Int64": "BIGINT", "Float64": "DOUBLE", "boolean": "BOOLEAN"}
    columns = {name: types.get(str(dtype), "VARCHAR") for name, dtype in frame.dtypes.items()}
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    codes = [name for name in entry["categorical"] if name != entry["target"]]
    tree = trained(columns, rows[len(rows) // 4 :], entry["target"], categorical=codes, **dict(options))
    return tree, rows[:500], predictions(tree, rows[:500])


def check_like_predict(runner, tree, rows, predicted):
    model = tree._model
    columns = models.columns_of(model)
    held = runner.load(columns, [{column.name: row[column.name] for column in columns} for row in rows])
    found = [answers[0] for answers in check(runner, model, held)]
    assert walker.agree(found, [runner.label(each) for each in predicted])
    return found


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("penguins", {"prune": "none"}),
        ("penguins", {"algorithm": "c45", "by": "island"}),
        ("credit-g", {"algorithm": "c45"}),
        ("adult", {"prune": "none", "max_depth": 8}),
        ("vote", {"algorithm": "id3", "max_depth": 5}),
        ("segment", {"algorithm": "c45", "max_depth": 6}),
        ("auto-mpg", {"prune": "none", "max_depth": 6}),
        ("abalone", {"task": "regression", "missing": "fractional", "prune": "none", "max_depth": 5}),
    ],
    ids=lambda each: each if isinstance(each, str) else each.get("algorithm", "cart"),
)
def test_real_sets_with_a_fifth_of_cells_blanked(runner, name, options):
    tree, rows, predicted = real_case(name, tuple(options.items()))
    assert tree.n_leaves > 5
    check_like_predict(runner, tree, rows, predicted)


@functools.cache
def event_case(algorithm):
    columns, rows = events(400, seed=0)
    tree = trained(columns, rows, algorithm=algorithm, prune="none", max_depth=6)
    rows += events(200, seed=1, unseen=True)[1]
    return tree, rows, predictions(tree, rows)


@pytest.mark.parametrize("algorithm", ["cart", "c45"])
def test_dates_decimals_and_float32(runner, algorithm):
    check_like_predict(runner, *event_case(algorithm))


def neighbours(sql_type, low, high):
    return sql_type, [(low, "a"), (high, "b")], []


TENTH, NOON = Decimal("0.1"), datetime(2024, 3, 1, 12)
TICK = timedelta(microseconds=1)
DISTINCT_TEXTS = [text for text in models.HOSTILE if text == text.strip(" ")]
"""Training takes a text with outer spaces for the one without them."""
EDGES = {
    "midpoint": ("DOUBLE", [(0.1, "a"), (0.3, "b")], [(0.2, "a"), (0.20000001, "b")]),
    "small": neighbours("DOUBLE", 2e-9, 6e-9),
    "large": neighbours("BIGINT", 1700000000, 1700000010),
    "huge": neighbours("DOUBLE", 1.2e308, 1.6e308),
    "next double": neighbours("DOUBLE", 0.1, math.nextafter(0.1, 1)),
    "next float": neighbours("FLOAT", 1.0, 1 + 2**-23),
    "minus infinity": neighbours("DOUBLE", -math.inf, 0.0),
    "infinity": neighbours("DOUBLE", 0.0, math.inf),
    "both infinities": neighbours("DOUBLE", -math.inf, math.inf),
    "next bigint": neighbours("BIGINT", 2**53, 2**53 + 1),
    "next decimal": neighbours("DECIMAL(38,20)", TENTH, TENTH + Decimal("1e-20")),
    "next day": neighbours("DATE", date(2024, 2, 29), date(2024, 3, 1)),
    "next time": neighbours("TIME", time(12), time(12, 0, 0, 1)),
    "next timestamp": neighbours("TIMESTAMP", NOON, NOON + TICK),
    "next instant": neighbours(ZONED, NOON.replace(tzinfo=UTC), NOON.replace(tzinfo=UTC) + TICK),
    "only missing differs": ("DOUBLE", [(1.0, "a"), (2.0, "a"), (None, "b"), (None, "b")], [(9.0, "a")]),
    "constant or missing": ("BIGINT", [(7, "a"), (7, "a"), (None, "b"), (None, "b")], [(8, "a")]),
    "none missing": ("DOUBLE", [(-5.0, "a"), (5.0, "b"), (6.0, "b")], [(None, "b"), (math.nan, "b")]),
    "unseen is not missing": ("VARCHAR", [("tea", "a")] * 3 + [(None, "b")], [("juice", "a")]),
    "hostile text": ("VARCHAR", [(text, f"<{text}> {k}") for k, text in enumerate(DISTINCT_TEXTS)], []),
    "300 categories": ("VARCHAR", [(f"k{k}", "abc"[k % 3]) for k in range(300)] * 2, []),
    "one class": ("DOUBLE", [(1.0, "a"), (2.0, "a")], [(None, "a")]),
    "one row": ("DOUBLE", [(1.0, "a")], [(2.0, "a")]),
    "whole classes": ("BIGINT", [(1, 0), (2, 0), (3, 2), (4, 2)], []),
    "large offset": ("BIGINT", [(0, 1e9), (0, 1e9), (1, 1e9 + 1), (1, 1e9 + 1)], []),
    "sizes": ("VARCHAR", [("s", 1.0), ("m", 10.0), ("l", 100.0)], []),
}
"""The type of x, the pairs (x, y) that a tree learns, and further pairs that it must give."""


@functools.cache
def edge_tree(name):
    sql_type, pairs, _ = EDGES[name]
    target = {str: "VARCHAR", int: "BIGINT", float: "DOUBLE"}[type(pairs[0][1])]
    task = "regression" if target == "DOUBLE" else "classification"
    return trained(
        {"x": sql_type, "y": target},
        [{"x": x, "y": y} for x, y in pairs],
        task=task,
        features=["x"],
        prune="none",
    )


@pytest.mark.parametrize("name", EDGES)
def test_edge_cases(runner, name):
    sql_type, learnt, further = EDGES[name]
    model = edge_tree(name)._model
    pairs = [(x, y) for x, y in learnt + further if runner.held(x) is x]
    if runner.holds(model.features[0]):
        rows = runner.load(model.features, [{"x": x} for x, _ in pairs] or [{"x": None}])
        found = [answer for (answer,) in check(runner, model, rows, outputs=("prediction",))]
        assert found[: len(pairs)] == [y for _, y in pairs]
    else:
        assert (runner.dialect, sql_type) in (("sqlite", "DECIMAL(38,20)"), ("spark", "TIME"))


def test_a_float32_column_is_compared_as_a_double(runner):
    model = edge_tree("midpoint")._model
    rows = runner.load([Column("x", "numeric", "FLOAT")], [{"x": float(np.float32(0.2))}])
    assert check(runner, model, rows, outputs=("prediction",)) == [["b"]]


@functools.cache
def names_case():
    """Each column decides one class. A blend of so many classes names values of its own inside the SQL."""
    names = ["Body Mass (g)", "select", 'a"b', "a`b", "好瓜", "node", "weight", "prediction", "p", "${x}"]
    rows = [{name: float(name == y) for name in names} | {"y": y} for y in names] * 3
    tree = trained(dict.fromkeys(names, "DOUBLE") | {"y": "VARCHAR"}, rows, algorithm="id3")
    rng = random.Random(0)
    rows += [{name: rng.choice([0.0, 0.0, 1.0, None]) for name in names} for _ in range(50)]
    return tree, rows, predictions(tree, rows)


def test_awkward_column_names(runner):
    tree, rows, predicted = names_case()
    assert check_like_predict(runner, tree, rows, predicted)[:10] == tree.features


def test_xor(runner):
    rows = [{"a": a, "b": b, "y": a != b} for a in (False, True) for b in (False, True)]
    tree = trained(dict.fromkeys("aby", "BOOLEAN"), rows, prune="none")
    check_like_predict(runner, tree, rows, [row["y"] for row in rows])
