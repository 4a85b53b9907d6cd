"""The training values around each threshold, and the shortest threshold between them."""

import re
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree.model import Column
from sqltree.model.rounding import rounded, shortest
from sqltree.model.values import threshold_text
from tests import walker
from tests.models import X

SINGLE = Column("x", "numeric", "FLOAT")
HOUR = 3_600_000_000


def single(value):
    return float(np.float32(value))


@pytest.mark.parametrize(
    ("column", "low", "threshold", "high", "expected"),
    [
        (X, 0.4817, 0.50335, 0.525, 0.5),
        (X, 43.3, 43.35, 43.4, 43.3),
        (X, 0.95, 0.975, 1.0, 0.97),
        (X, -0.031, 0.0125, 0.056, 0.0),
        (X, -1160.0, -1102.5, -1045.0, -1100.0),
        (X, 1.2e308, 1.45e308, 1.7e308, 1.4e308),
        (X, 0.1, 0.1, 0.10000000000000002, 0.1),
        (SINGLE, single(0.1), 0.15, single(0.2), 0.15),
        (SINGLE, single(0.7), 0.75, single(0.8), 0.7),
        (Column("x", "numeric", "BIGINT"), 206, Decimal("206.5"), 207, 206),
        (Column("x", "numeric", "HUGEINT"), 10**37 + 1, Decimal(f"{10**37 + 1}.5"), 10**37 + 2, 10**37 + 1),
        (Column("x", "timestamp", "TIMESTAMP"), 20 * HOUR, 25 * HOUR, 30 * HOUR, 24 * HOUR),
        (Column("x", "time", "TIME"), HOUR + 7, 3 * HOUR // 2 + 3, 2 * HOUR, 3 * HOUR // 2),
    ],
)
def test_the_shortest_threshold(column, low, threshold, high, expected):
    assert shortest(column, threshold, low, high) == expected


def noisy():
    rng = np.random.default_rng(3)
    frame = pd.DataFrame({"a": rng.normal(size=400), "b": rng.normal(size=400).astype("float32")})
    frame["c"] = rng.integers(0, 5000, 400)
    frame["y"] = np.where(frame.a + frame.b + frame.c / 3000 + rng.normal(size=400) > 1, "yes", "no")
    frame.loc[::9, "a"] = None
    return frame


@pytest.mark.parametrize(
    "options", [{"prune": "none"}, {"prune": "none", "max_bins": 8}, {"algorithm": "c45"}, {"prune": "error"}]
)
def test_rounding_moves_no_training_row_and_survives_saving(options):
    frame = noisy()
    with duckdb.connect() as con:
        tree = sqltree.train(frame, "y", **options)
        tree.save(con, "m")
        model, short = tree._model, rounded(sqltree.load(con, "m")._model)
    assert short.trees == rounded(model).trees != model.trees
    for row in frame.to_dict("records"):
        stops = [[node.id for node, _ in walker.arrivals(each, row)] for each in (model, short)]
        assert stops[0] == stops[1]


@pytest.mark.filterwarnings("ignore:The splits of")
@pytest.mark.parametrize(("edited", "expected"), [("3.25", [3.25, 30.0]), ("0.5", [0.5, 26.0])])
def test_an_edited_threshold_is_kept_and_so_are_those_that_it_sends_new_rows_to(edited, expected):
    frame = pd.DataFrame({"x": [1.0, 1.0, 1.0, 11.0, 41.0], "y": list("aaabc")})
    with duckdb.connect() as con:
        sqltree.train(frame, "y", prune="none").save(con, "m")
        con.execute(
            f"UPDATE sqltree_nodes SET threshold = {edited}, threshold_exact = '{edited}' WHERE node_id = 0"
        )
        nodes = rounded(sqltree.load(con, "m")._model).trees[0].nodes
    assert [node.threshold for node in nodes if node.children] == expected


@pytest.mark.parametrize(("algorithm", "expected"), [("cart", "46.55"), ("c45", "46.4")])
def test_a_float_threshold_is_printed_short_everywhere(algorithm, expected):
    frame = pd.DataFrame({"x": np.float32([46.4, 46.7] * 10), "y": list("ab") * 10})
    tree = sqltree.train(frame, "y", algorithm=algorithm)
    texts = [str(tree), tree.to_dot(), tree.to_mermaid(), tree.to_svg(), str(tree.to_dict())]
    texts += [tree.to_sql(dialect) for dialect in ("duckdb", "postgres", "mysql", "spark")]
    for text in (*texts, tree.explain(frame)[0], *tree.rules["rule"], *tree.rules["where_sql"]):
        assert expected in text
        assert not re.search(r"46\.\d{3}", text)


def test_a_long_float_threshold_of_a_stored_model_is_printed_short():
    assert threshold_text(SINGLE, 0.150000002235174) == "0.15"
    assert threshold_text(SINGLE, single(0.7)) == "0.7"
    assert threshold_text(X, 0.150000002235174) == "0.150000002235174"
