"""Ordered categories split only between neighbours, and read as ranges."""

import duckdb
import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError, SqlTreeWarning
from tests.cli.running import invoke, refusal, success

LEVELS = ["lo", "mid", "hi"]
ROWS = pd.DataFrame({"g": ["lo"] * 4 + ["mid"] * 3 + ["hi"] * 2, "y": list("aaaabbbaa")})
RULES = ["g <= 'lo'", "g = 'mid'", "g > 'mid'"]


def train(data, **options):
    return sqltree.train(data, "y", **{"prune": "none"} | options)


def as_categorical(frame, levels, ordered=True):
    return frame.assign(g=pd.Categorical(frame["g"], levels, ordered=ordered))


def test_the_middle_is_not_split_from_both_ends():
    for tree in (train(as_categorical(ROWS, LEVELS)), train(ROWS, ordered={"G": LEVELS})):
        assert set(tree.rules["rule"]) == set(RULES)
        assert tree.predict(ROWS).tolist() == ROWS["y"].tolist()
        assert tree.explain(ROWS).unique().tolist() == RULES
        assert tree.to_dict() == {"g": {"<= 'lo'": "a", "> 'lo'": {"g": {"<= 'mid'": "b", "> 'mid'": "a"}}}}
        assert "g: ordered categorical" in str(tree.load_report)
    assert train(as_categorical(ROWS, LEVELS), categorical=["g"]).n_leaves == 2
    assert train(as_categorical(ROWS, LEVELS, ordered=False)).n_leaves == 2


def test_a_level_that_training_lacked_goes_with_its_range():
    rows = pd.DataFrame({"g": list("BBCCDDEE"), "y": [0, 0, 1, 1, 1, 1, 2, 2]})
    tree = train(rows, ordered={"g": list("ABCDEF")})
    assert sorted(tree.rules["rule"]) == ["'B' < g <= 'D'", "g <= 'B'", "g > 'D'"]
    assert tree.predict(pd.DataFrame({"g": ["A", "F"]})).tolist() == [0, 2]
    with pytest.warns(SqlTreeWarning, match="Unseen.*'Z'"):
        assert tree.predict(pd.DataFrame({"g": ["Z"]})).tolist() == [1]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"algorithm": "c45", "prune": "error"},
        {"categorical_splits": "multiway"},
        {"by": "shop", "missing": "fractional"},
        {"prune": "post", "validation": "other rows"},
        {"task": "regression", "weight": "shop"},
    ],
    ids=str,
)
def test_it_is_the_tree_of_the_ranks_wherever_it_is_scored(options, tmp_path):
    rng = np.random.default_rng(0)
    levels = ["one", "two", "three", "it's", "five", "six"]
    rank = pd.Series(rng.integers(0, 6, 240)).mask(rng.random(240) < 0.15).astype("Int64")
    y = np.where(rng.random(240) < 0.1, 0, (rank // 2 % 2).fillna(2)).astype(int)
    ranks = pd.DataFrame({"g": rank, "shop": rng.integers(1, 3, 240), "y": y})
    words = ranks.assign(g=rank.map(dict(enumerate(levels))))

    def fitted(frame, **more):
        held = {"validation": frame[160:]} if "validation" in options else {}
        return train(frame[:160], **{"task": "classification"} | options | held | more)

    tree, expected = fitted(words, ordered={"g": levels}), fitted(ranks)
    assert tree.n_leaves == expected.n_leaves > 2
    tree.save(tmp_path / "m.duckdb", "m")
    loaded = sqltree.load(tmp_path / "m.duckdb", "m")
    assert loaded._model == tree._model
    assert " in (" not in str(loaded)
    answers = pytest.approx(expected.predict(ranks).tolist())
    assert loaded.predict(words).tolist() == answers
    with duckdb.connect(tmp_path / "m.duckdb") as con:
        con.register("t", words)
        for sql in (tree.to_sql(), "sqltree_predict_m(t)"):
            assert [answer for (answer,) in con.sql(f"SELECT {sql} FROM t").fetchall()] == answers


def test_missing_against_all_levels():
    rows = pd.DataFrame({"g": ["lo", "hi", None, None], "y": list("aabb")})
    tree = train(rows, ordered={"g": LEVELS})
    assert sorted(tree.rules["rule"]) == ["g IS NOT NULL", "g IS NULL"]
    assert tree.predict(rows).tolist() == list("aabb")


def test_cross_validation_keeps_the_order():
    rows = pd.concat([ROWS.assign(fold=fold) for fold in range(2)])
    figures = sqltree.cross_validate(rows, "y", "fold", ordered={"g": LEVELS}, prune="none")
    assert figures[["n_leaves", "accuracy"]].to_numpy().tolist() == [[3, 1], [3, 1]]


def test_categoricals_of_other_values():
    rows = pd.DataFrame({"g": [1, 1, 2, 2, 3, 3], "y": list("aabbaa")})
    assert set(train(as_categorical(rows, [1, 2, 3], ordered=False)).rules["rule"]) == {
        "g in (1, 3)",
        "g = 2",
    }
    assert set(train(as_categorical(rows, [2, 1, 3])).rules["rule"]) == {"g <= 2", "g > 2"}
    assert str(train(as_categorical(rows, [1, 2, 3]))) == str(train(rows))
    bands = rows.assign(g=pd.cut(rows["g"] * 5, [0, 5, 10, 15]))
    assert "g = '(5, 10]'" in train(bands).rules["rule"].tolist()
    assert train(bands).predict(bands).tolist() == list("aabbaa")


def test_a_multiway_split_of_a_categorical_keeps_a_branch_for_each():
    assert str(train(as_categorical(ROWS, LEVELS), algorithm="id3")) == str(train(ROWS, algorithm="id3"))


@pytest.mark.parametrize(
    ("ordered", "message"),
    [
        ({"g": ["lo", "hi"]}, "every category of 'g', but lacks 'mid'"),
        ({"g": [*LEVELS, "lo"]}, "'lo' more than once"),
        ({"gg": LEVELS}, "Did you mean 'g'"),
        ({"y": ["a", "b"]}, "given as target"),
        ({"g": set(LEVELS)}, "as a list"),
        ({"g": "lo,mid,hi"}, "as a list"),
        (["g"], "as a list"),
    ],
)
def test_refusals(ordered, message):
    with pytest.raises(SqlTreeError, match=message):
        train(ROWS, ordered=ordered)


def test_on_the_command_line(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    ROWS.to_csv("a.csv", index=False)
    command = ("train", "a.csv", "--target", "y", "--prune", "none", "--ordered")
    assert "--ordered must list every" in refusal(invoke(capfd, *command, "g=lo,hi"))
    assert "grade=A,B,C" in refusal(invoke(capfd, *command, "lo,mid,hi"))
    assert "g > 'mid'" in success(invoke(capfd, *command, "g=lo, mid, hi"))
