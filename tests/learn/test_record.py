"""What a tree keeps of the splits and subtrees that it passed over."""

import json

import duckdb
import pandas as pd
import pytest

import sqltree

ROWS = pd.DataFrame(
    {
        "x": [0] * 4 + [1] * 4,
        "city": list("aabcbddd"),
        "grade": list("LLMHMHHH"),
        "note": ["p", "q", "p", None, None, None, None, None],
        "y": [0] * 4 + [1] * 4,
    }
)


@pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")
def test_a_categorical_runner_up_keeps_one_side():
    tree = sqltree.train(ROWS, "y", prune="none", ordered={"grade": list("LMH")})
    with duckdb.connect() as con:
        tree.save(con, "m")
        found = sqltree.load(con, "m").candidates.set_index("feature")
    sides = {name: (json.loads(row.categories), row.n_categories) for name, row in found[1:].iterrows()}
    # The three of d stand alone as well as a and c do, and the lower cut wins a tie.
    assert sides == {"city": (["d"], 1), "grade": (["L"], 1), "note": ([], 0)}
    assert found.loc["x", ["categories", "n_categories"]].isna().all()


@pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")
def test_a_runner_up_names_each_category_once_among_many_classes():
    labels = [at % 12 for at in range(240)]
    rows = pd.DataFrame({"x": labels, "city": ["ab"[y // 6] for y in labels], "y": [f"k{y}" for y in labels]})
    city = sqltree.train(rows, "y", prune="none", max_depth=1).candidates.set_index("feature").loc["city"]
    assert (len(json.loads(city["categories"])), city["n_categories"]) == (1, 1)


def test_the_held_out_risk_is_known_before_the_first_step_too():
    rows = pd.DataFrame({"x": range(200), "y": [(at > 99) != (at % 7 == 0) for at in range(200)]})
    steps = sqltree.train(rows, "y").pruning
    before, after = steps["validation_risk_before"].tolist(), steps["validation_risk"].tolist()
    assert before[1:] == after[:-1]
    assert min(after) < before[0] < after[-1]
