import io
import json
import re
from datetime import date

import pandas as pd
import pytest
from rich.console import Console

import sqltree
from sqltree.model import Column
from sqltree.model.decision import decided
from sqltree.model.rules import plain
from sqltree.present import rules_text, to_dict, to_json, to_rich, to_text, words
from tests.models import build, chain, every_kind, leaf, split
from tests.present.samples import CITY, LABELS, hostile, many_categories, small

RARE = build(split(0, 0.5, leaf(78, 2), split(0, 1.5, leaf(11, 1), leaf(5, 3))), classes=("no", "yes"))


def test_printed_tree_ends_with_its_segments_best_first():
    assert to_text(RARE).splitlines() == [
        "y: classification tree (cart), 3 leaves, depth 2",
        "Positive class: yes, the rarer one.",
        "Each leaf predicts its most probable class. Set a threshold to predict yes more often.",
        "No rows were held out, so evaluate it on new ones.",
        "all rows  (100 rows, 6% yes)",
        "├── x <= 0.5 → no  (80 rows, 2.5% yes, lift 0.417, 33.3% of all yes)",
        "└── x > 0.5  (20 rows, 20% yes, lift 3.33, 66.7% of all yes)",
        "    ├── x <= 1.5 → no  (12 rows, 8.3% yes, lift 1.39, 16.7% of all yes)",
        "    └── x > 1.5 → no  (8 rows, 37.5% yes, lift 6.25, 50% of all yes)",
        "",
        "Segments, best first, by a lower bound on their rate of yes",
        " rate  lift  of all yes  rows  share of rows  rule",
        "37.5%  6.25         50%     8             8%  x > 1.5",
        " 8.3%  1.39       16.7%    12            12%  0.5 < x <= 1.5",
        " 2.5%  0.42       33.3%    80            80%  x <= 0.5",
    ]


def test_printed_rules_put_the_best_first_and_follow_the_decision():
    model = decided(RARE, threshold=0.3)
    assert "yes is predicted from a probability of 0.3." in to_text(model)
    assert rules_text(model).splitlines() == [
        "x > 1.5 → yes  (8 rows, 37.5% yes, lift 6.25, 50% of all yes)",
        "0.5 < x <= 1.5 → no  (12 rows, 8.3% yes, lift 1.39, 16.7% of all yes)",
        "x <= 0.5 → no  (80 rows, 2.5% yes, lift 0.417, 33.3% of all yes)",
    ]


def test_without_a_positive_class_a_leaf_shows_its_own_and_the_surest_is_first():
    model = build(split(0, 3.5, leaf(6, 0, 0), leaf(4, 9, 1)), classes="abc")
    assert to_text(model).splitlines()[2:] == [
        "all rows  (20 rows)",
        "├── x <= 3.5 → a  (6 rows, 100%)",
        "└── x > 3.5 → b  (14 rows, 64.3%)",
    ]
    assert rules_text(model).splitlines() == [
        "x <= 3.5 → a  (6 rows, 100%, lift 2)",
        "x > 3.5 → b  (14 rows, 64.3%, lift 1.43)",
    ]


def test_class_weight_shows_rows_and_the_real_rate_and_points_to_threshold():
    data = pd.DataFrame({"x": [0] * 80 + [1] * 20, "y": ["no"] * 78 + ["yes"] * 10 + ["no"] * 12})
    tree = sqltree.train(data, "y", class_weight={"yes": 6}, prune="none")
    assert "x > 0.5 → yes  (20 rows, weight 60, 40% yes real, 80% reweighted, lift 4, 80% of all yes)" in str(
        tree
    )
    figures = tree.rules.set_index("node_id").loc[2, "weight":"positive_share"].to_dict()
    assert figures == pytest.approx(
        {"weight": 60, "support": 0.4, "confidence": 0.8, "lift": 2}
        | {"n_rows": 20, "positive_rate": 0.4, "positive_lift": 4, "positive_share": 0.8}
    )
    for shown in (str(tree), rules_text(tree._model), tree.to_svg(), tree.to_dot(), tree.to_mermaid()):
        assert "threshold" in shown
        assert "40% yes real, 80% reweighted" in shown


def test_one_leaf():
    model = build(leaf(1, 0))
    assert to_text(model).endswith("\nall rows → a  (1 row, 0% b)")
    assert to_dict(model) == json.loads(to_json(model)) == "a"


def test_groups_are_the_outermost_split():
    model = build(leaf(1, 2), groups={"north": split(0, 0.5, leaf(1, 0), leaf(0, 1)), "south": leaf(0, 1)})
    assert to_text(model).splitlines()[4:9] == [
        "├── region = 'north'  (2 rows, 50% a)",
        "│   ├── x <= 0.5 → a  (1 row, 100% a, lift 2, 100% of group's a)",
        "│   └── x > 0.5 → b  (1 row, 0% a, lift 0, 0% of group's a)",
        "├── region = 'south' → b  (1 row, 0% a)",
        "└── any other region → b  (3 rows, 33.3% a)",
    ]
    north = {"x": {"<=0.5": "a", ">0.5": "b"}}
    assert to_dict(model) == {"region": {"north": north, "south": "b", "missing": "b"}}


def test_means_show_their_difference_above_a_large_offset():
    text = to_text(build(split(0, 0.5, leaf(2, 1e6), leaf(2, 1e6 + 0.25)), classes=()))
    assert "→ 1,000,000  (" in text
    assert "→ 1,000,000.25  (" in text


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0%"), (1e-5, "<0.1%"), (0.25, "25%"), (0.99996, ">99.9%"), (1, "100%")]
)
def test_a_share_is_never_rounded_to_none_or_all(share, text):
    assert words.percent(share) == text


def test_colour_adds_nothing_but_its_own_codes():
    model = hostile()
    console = Console(file=io.StringIO(), force_terminal=True, color_system="standard", no_color=False)
    console.print(to_rich(model), soft_wrap=True)
    printed = console.file.getvalue()
    assert "\x1b[1;36m" in printed
    for code in ("0", "1", "2", "3", *(f"1;3{colour}" for colour in range(1, 7))):
        printed = printed.replace(f"\x1b[{code}m", "")
    assert printed == to_text(model) + "\n"


@pytest.mark.parametrize("show", [lambda model: to_text(model, None), rules_text])
def test_hostile_text_stays_on_its_own_printable_line(show):
    lines = show(hostile()).split("\n")
    assert all(line.isprintable() for line in lines)
    assert [line.split(" → ")[1].split("  (")[0] for line in lines[-len(LABELS) :]] == [*map(plain, LABELS)]


def test_a_deep_chain_prints_whole_in_narrow_blocks():
    text = re.sub(r", [\d.]+% c1[^)]*", "", to_text(chain(2000), None))  # The figures of the positive class.
    assert text.count("→") == 2001
    assert max(map(len, text.splitlines())) < 120
    assert "x > 15.5  (1,985 rows)  continued at node 32\n\nnode 32: x > 15.5\n├── x <= 16.5" in text


def test_a_long_list_is_counted_in_the_tree_and_whole_in_the_rules():
    model = many_categories(multiway=False)
    assert "'c00014', … 24,992 more) → a" in to_text(model)
    assert rules_text(model).count("'c") == 50_000


def test_keys_of_each_kind():
    cities = {"in ('Bath, UK', '青绿')": "b", "in ('Oslo') or missing": "a"}
    assert to_dict(small()) == {"x": {"<=3.5": "a", ">3.5": {"city": cities}}}
    assert to_dict(build(split(0, None, leaf(1, 0), leaf(0, 1)))) == {
        "x": {"not missing": "a", "missing": "b"}
    }


def test_a_category_called_missing_does_not_replace_the_missing_branch():
    root = split(0, [("'missing'",), ("missing",)], leaf(1, 0, 0), leaf(0, 1, 0), leaf(0, 0, 1), missing=2)
    branches = to_dict(build(root, [CITY], classes="abc"))["city"]
    assert branches == {"'missing'": "a", "\"'missing'\"": "b", "missing": "c"}


@pytest.mark.parametrize(
    ("sql_type", "classes", "labels", "in_json"),
    [
        ("INTEGER", ("0", "2"), [0, 2], [0, 2]),
        ("BOOLEAN", ("false", "true"), [False, True], [False, True]),
        (
            "DATE",
            ("2024-01-01", "2024-01-02"),
            [date(2024, 1, 1), date(2024, 1, 2)],
            ["2024-01-01", "2024-01-02"],
        ),
    ],
)
def test_labels_keep_their_type(sql_type, classes, labels, in_json):
    model = build(
        split(0, 0.5, leaf(1, 0), leaf(0, 1)), classes=classes, target=Column("y", "categorical", sql_type)
    )
    assert repr(list(to_dict(model)["x"].values())) == repr(labels)
    assert repr(list(json.loads(to_json(model))["x"].values())) == repr(in_json)


@pytest.mark.parametrize("model", [*every_kind(), hostile()])
def test_json_is_the_mapping_and_safe_for_a_terminal(model):
    text = to_json(model)
    assert json.loads(text) == to_dict(model)
    assert text.replace("\n", "").isprintable()


def test_a_deep_chain_becomes_json():
    text = to_json(chain(2000))
    assert text.count("{") == text.count("}") == 4000
    assert '">1999.5": "c0"' in text


def test_slivers_do_not_crowd_out_the_large_segments_of_a_large_tree():
    root = split(0, 22.5, leaf(30, 20), split(0, 23.5, leaf(10, 40), leaf(1000, 0)))
    for at in reversed(range(22)):
        root = split(0, at + 0.5, leaf(0, 1) if at % 2 else leaf(8, 0), root)
    lines = to_text(build(root, classes=("no", "yes"))).partition("Segments")[2].splitlines()
    assert [line.split()[0] for line in lines[2:-2]] == ["80%", "40%"] + ["100%"] * 8
    assert lines[-2:] == [
        "Together: 9% of the rows, with 95.8% of all yes, at a rate of 63%.",
        "Of 25 segments, these have the most yes beyond chance. The rules list them all.",
    ]


def test_a_leaf_that_smoothing_overrules_shows_its_probability():
    rows = pd.DataFrame({"x": [0] * 18 + [1] * 2, "y": ["no"] * 18 + ["yes"] * 2})
    lines = str(sqltree.train(rows, "y", prune="none", smoothing=60).with_decision()).splitlines()
    assert [line[4:] for line in lines if "smoothed" in line] == [
        "x > 0.5 → no  (2 rows, 100% yes, lift 10, 100% of all yes, smoothed to a probability of 32.5%)"
    ]


def test_a_class_that_is_a_number_is_not_mistaken_for_a_figure():
    lines = to_text(build(split(0, 0.5, leaf(9, 1), leaf(5, 5)), classes=("0", "1"))).splitlines()
    assert "Positive class: 1, the rarer one." in lines
    assert "└── x > 0.5 → 0  (10 rows, 50% class 1, lift 1.67, 83.3% of all class 1)" in lines
