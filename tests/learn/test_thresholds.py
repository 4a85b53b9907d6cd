"""Round thresholds in the default tree, and short ones for FLOATs."""

import re

import duckdb
import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree.learn.exact.thresholds import round_threshold
from sqltree.learn.matrix.keys import Key
from sqltree.model import Column
from sqltree.model.values import threshold_text
from tests.models import X

SINGLE = Column("x", "numeric", "FLOAT")
HOUR = 3_600_000_000


def single(value):
    return float(np.float32(value))


@pytest.mark.parametrize(
    ("column", "low", "high", "expected"),
    [
        (X, 0.95, 1.0, 0.97),
        (X, 43.2, 43.3, 43.2),
        (X, -0.031, 0.056, 0.0),
        (X, -1160.0, -1045.0, -1100.0),
        (X, 10.0, 19.5, 15.0),
        (X, 1.2e308, 1.7e308, 1.5e308),
        (X, 0.1, 0.10000000000000002, 0.1),
        (SINGLE, single(0.1), single(0.2), 0.15),
        (SINGLE, single(0.7), single(0.8), 0.7),
        (Column("x", "numeric", "BIGINT"), 206, 207, 206),
        (Column("x", "numeric", "BIGINT"), 48_210, 51_377, 50_000),
        (Column("x", "numeric", "HUGEINT"), 10**37 + 1, 10**37 + 2, 10**37 + 1),
        (Column("x", "timestamp", "TIMESTAMP"), 20 * HOUR, 30 * HOUR, 24 * HOUR),
        (Column("x", "time", "TIME"), HOUR + 7, 2 * HOUR, 3 * HOUR // 2),
    ],
)
def test_the_roundest_threshold_near_the_middle_of_a_gap(column, low, high, expected):
    assert round_threshold(Key(0, column, column.sql_type), low, high) == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, 2), ({"max_bins": 8}, 2), ({"prune": "none"}, 2.5), ({"algorithm": "id3"}, 2.5)],
)
def test_only_the_default_tree_rounds_and_all_its_sql_agrees(options, expected):
    frame = pd.DataFrame({"calls": [0, 1, 2, 3, 4] * 20}).assign(y=lambda rows: rows["calls"] > 2)
    tree = sqltree.train(frame, "y", **options)
    assert tree.nodes["threshold"].dropna().tolist() == [expected]
    assert f"calls > {expected} " in str(tree)
    between = pd.DataFrame({"calls": [2.0, 2.25, 2.5, 2.75]})
    for style in ("exact", "plain"):
        with duckdb.connect() as con:
            con.register("t", between)
            answers = con.execute(f"SELECT {tree.to_sql(style=style)} FROM t").fetchall()
        assert (
            [answer for (answer,) in answers]
            == tree.predict(between).tolist()
            == (between["calls"] > expected).tolist()
        )


@pytest.mark.parametrize(("algorithm", "expected"), [("cart", "46.5"), ("id3", "46.55"), ("c45", "46.4")])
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
