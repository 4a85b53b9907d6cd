"""What the report tells a reader who will never run sqltree: its figures, tables and charts."""

import itertools
import math
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import Ensemble, SqlTreeError, SqlTreeWarning, Tree
from sqltree.model import PruningStep
from sqltree.present.report import chart
from sqltree.present.words import figure, percent
from tests import ensembles
from tests.models import build, columns_of, leaf, random_model, split
from tests.present.samples import churn, churn_tree, hostile, small
from tests.present.test_report import report, rows, texts, with_tree


def steps(*path):
    """Each is (leaves, training risk, held-out risk), from the unpruned tree on. Three leaves are kept."""
    return tuple(
        PruningStep("cost_complexity", "prune", 0, 0, 0, a[0], b[0], a[1], b[1], b[0] >= 3, 0.1, b[2], a[2])
        for a, b in itertools.pairwise(path)
    )


def pruned(*path, risk="log_loss"):
    model = with_tree(small(), pruning=steps(*path))
    return replace(model, options={**model.options, "pruning_risk": risk, "pruning_judge": "10 folds"})


def points(page, selector):
    """A line's points, as shares of the plot from its lower left corner."""
    pairs = (map(float, pair.split(",")) for pair in page.get_attribute(selector, "points").split())
    width, height = chart.RIGHT - chart.LEFT, chart.BOTTOM - chart.TOP
    return np.array([((x - chart.LEFT) / width, (chart.BOTTOM - y) / height) for x, y in pairs])


def near(expected):
    return pytest.approx(np.array(expected, float), abs=1e-3)


def test_the_first_screen_has_the_target_the_quality_and_the_best_segments(report_of):
    tree, new = churn_tree(), churn(1)
    page, found = report_of(tree, new), tree.evaluate(new)
    assert texts(page, "#predicted .lead") == ["Whether churn is yes."]
    assert texts(page, "#predicted dd") == ["1,500", percent((churn(0)["churn"] == "yes").mean())]
    assert texts(page, "#quality dd")[1:] == [
        f"{figure(found.auc, 3)} by chance 0.5",
        f"{percent(found.accuracy)} baseline {percent(found.baseline)}",
    ]
    leaves = tree.apply(churn(0))
    is_yes = churn(0)["churn"] == "yes"
    best = (is_yes - is_yes.mean()).groupby(leaves).sum().idxmax()
    assert f"{percent(is_yes[leaves == best].mean())} yes" in texts(page, "#chief strong")
    assert f"{percent((new['churn'] == 'yes')[tree.apply(new) == best].mean())} in the given" in (
        page.text_content("#chief")
    )
    box = page.locator("#summary").bounding_box()
    assert box["y"] + box["height"] < 900


@pytest.mark.parametrize(
    ("path", "risk", "shown"),
    [
        ([(5, 0, 0.4), (3, 0.1, 0.3), (1, 0.5, 0.6)], "log_loss", ["50% less than the", "0.3 baseline 0.6"]),
        ([(3, 0, 0.6), (1, 0.5, 0.5)], "brier", ["20% more than the", "0.6 baseline 0.5"]),
        ([(5, 0, 0.4), (3, 0.1, 0.3), (1, 0.5, 0.45)], "error", ["70% baseline 55%"]),
        (
            [(5, 0, 0.4), (3, 0.1, 0.3), (2, 0.2, 0.35)],
            "error",
            ["70% baseline 55%"],
        ),  # A forced split stays.
    ],
)
def test_without_data_the_held_out_figure_is_that_of_pruning(visit, path, risk, shown):
    page = visit(report(pruned(*path, risk=risk)))
    assert [text.removesuffix(" baseline") for text in texts(page, "#quality dd")] == shown
    assert "cross-validation" in page.text_content("#quality")
    assert texts(page, "#results h2") == ["Results on the training rows"]


def test_a_tree_that_held_nothing_out_claims_no_quality(visit):
    page = visit(report(small()))
    assert texts(page, "#quality dd") == []
    assert page.text_content("#quality .lead").startswith("Not known")


def test_scores_on_the_training_rows_say_so_and_stay_out_of_the_headline(report_of):
    tree = churn_tree()
    held_out = texts(report_of(tree), "#quality dd")
    page = report_of(tree, churn(0).sample(frac=1, random_state=0))
    assert texts(page, "#results h2") == ["Results on the training rows"]
    assert "looks like the training rows" in page.text_content("#quality")
    assert texts(page, "#quality dd") == held_out != []
    as_many_of_each_class = churn(1).assign(churn=churn(0)["churn"])
    assert texts(report_of(tree, as_many_of_each_class), "#results h2") == ["Results on the given data"]


def test_all_leaves_are_listed_and_sort_by_rate_size_and_lift(visit):
    model = random_model(1, n_nodes=61, n_classes=2)
    leaves = [node for node in model.trees[0].nodes if node.is_leaf and node.weight]
    rates = sorted((node.class_weights[model.positive] / node.weight for node in leaves), reverse=True)
    page = visit(report(model))

    def column(heading):
        at = [text.startswith(heading) for text in texts(page, "#segments thead th")].index(True)
        return [row[at] for row in rows(page, "#segments")]

    assert column("Rate") == [*map(percent, rates[:10])]
    page.click(".sort:text-is('Rows')")
    sizes = sorted((node.weight for node in leaves), reverse=True)
    assert column("Rows") == [figure(size, 3) for size in sizes[:10]]
    page.click("#more")
    page.click(".sort:text-is('Lift')")
    assert column("Rate") == [*map(percent, rates)] and len(rates) > 20
    page.click(".sort:text-is('Lift')")
    assert column("Rate") == [*map(percent, rates[::-1])]
    assert texts(page, "[aria-sort=ascending]") == ["Lift"]


def test_gains_and_calibration_are_drawn_from_the_rows(report_of):
    cities = ["Oslo"] * 6 + ["青绿"] * 4
    page = report_of(Tree(small()), pd.DataFrame({"x": 5, "city": cities, "y": list("aaaaabbbba")}))
    gains, calibration = "figure:has-text('Gains')", "figure:has-text('Calibration')"
    assert points(page, f"{gains} .main polyline") == near([(0, 0), (0.4, 0.75), (1, 1)])
    assert points(page, f"{gains} .other polyline") == near([(0, 0), (0.5, 1), (1, 1)])
    assert points(page, f"{calibration} .main polyline") == near([(0, 1 / 6), (0.9, 0.75)])
    assert texts(page, "#quality dd")[0] == "18.8% by chance 10%"


def test_data_without_a_positive_row_has_no_gains_of_its_own(report_of):
    page = report_of(Tree(small()), pd.DataFrame({"x": [1, 5], "city": "Oslo", "y": "a"}))
    assert texts(page, "figure:has-text('Gains') li") == ["The training rows", "By chance"]


def test_the_pruning_chart_has_axis_titles_and_the_unpruned_tree(visit):
    page = visit(report(pruned((5, 0, 0.4), (3, 0.1, 0.2), (1, 0.5, 0.5))))
    assert texts(page, "#curves .axis") == ["Leaves", "Log loss"]
    assert points(page, "#curves .other polyline") == near([(1, 0), (0.5, 0.2), (0, 1)])
    assert points(page, "#curves .main polyline") == near([(1, 0.8), (0.5, 0.4), (0, 1)])
    assert points(page, "#curves .guide polyline") == near([(0.5, 0), (0.5, 1)])
    assert texts(page, "#curves .mark title") == ["Leaves: 5. Log loss: 0", "Leaves: 5. Log loss: 0.4"]
    assert texts(page, "#curves li")[2:] == ["This tree: 3 leaves", "Unpruned: 5 leaves"]


def test_nothing_changed_is_no_shift(report_of):
    for data in (churn(0), churn(1)):
        assert texts(report_of(churn_tree(), data), ".flag") == ["No shift"] * 2


def test_an_outcome_that_moved_is_not_called_no_shift(report_of):
    data = churn(0)
    page = report_of(churn_tree(), data.assign(churn=data["churn"].mask(data.index < 300, "yes")))
    assert texts(page, "#changed .flag") == ["Outcome moved"]


def test_a_new_group_shows_and_the_fallback_has_one_name_and_no_rows_of_its_own(report_of):
    whole = split(0, 0.5, leaf(30, 10), leaf(10, 30))
    model = build(whole, groups={"north": split(0, 0.5, leaf(20, 0), leaf(0, 20)), "south": leaf(20, 20)})
    model = replace(
        model, trees=(replace(model.trees[0], pruning=steps((3, 0, 0.4), (1, 0.5, 0.5))), *model.trees[1:])
    )
    data = pd.DataFrame({"x": [0, 1] * 50, "region": ["north"] * 40 + ["south"] * 40 + ["east"] * 20})
    with pytest.warns(SqlTreeWarning, match="east"):
        page = report_of(Tree(model), data)
    assert texts(page, "#changed .flag") == ["Large shift", "New groups"]
    assert "New in region: 'east' (20 rows)" in page.text_content("#changed")
    assert rows(page, "#drift")[0][:3] == ["any other region", "–", "0% → 20%"]
    # Twice 0.1 ln(5/4), and 0.195 ln 40 for the new rows against half a row.
    assert texts(page, "#drift strong") == [f"{0.2 * math.log(1.25) + 0.195 * math.log(40):.3f}"]
    assert "3 leaves" in page.text_content("header") and len(rows(page, "#segments")) == 3
    page.click("#drift button")
    assert (
        texts(page, "#rule li, #curves figcaption, [aria-selected=true] .condition")
        == ["any other region"] * 3
    )
    sizes = texts(page, ".card .outcome span:last-child")
    assert sizes[-3:] == ["learnt from all groups", "50% of this tree", "50% of this tree"]
    assert [row[0] for row in rows(page, "#facts") if "Drift" in row[0]] == ["Drift in share of rows"]


@cache
def boosted():
    return sqltree.train_boosted(churn(0), "churn", n_trees=8, early_stopping=8)


def test_a_boosted_model_shows_its_held_out_loss_curve_importance_and_members(report_of):
    model = boosted()
    page, curve = report_of(model), model.learning_curve["held_out_loss"]
    assert f"{model.held_out['auc']:.3f} baseline 0.5" in texts(page, "#quality dd")
    assert len(points(page, "#curves .main polyline")) == len(curve)
    assert texts(page, "#curves li")[-1] == f"This model: {model.n_trees} rounds"
    assert rows(page, "#chief")[0][0] == model.importance["feature"][0]
    page.select_option("#member", index=1)
    page.click("#expand")
    assert page.locator(".card").count() == len(model.tree(1).nodes)
    assert rows(page, "#facts")[0][0] == "Adds"


def test_an_ensemble_on_given_data(report_of):
    model, new = boosted(), churn(1)
    page = report_of(model, new)
    assert f"{figure(model.evaluate(new).auc, 3)} by chance 0.5" in texts(page, "#quality dd")
    assert texts(page, ".chart figcaption, .flag") == ["Outcome steady", "Gains", "Calibration"]
    assert texts(report_of(model, churn(0)), "#results h2") == ["Results on the training rows"]
    assert texts(report_of(model, new.assign(churn="yes")), ".flag") == ["Outcome moved"]
    with pytest.raises(SqlTreeError, match="churn"):
        report_of(model, new.drop(columns="churn"))


def test_a_forests_baseline_is_the_spread_of_its_target(report_of):
    forest = sqltree.train_forest(churn(0), "charge", n_trees=8, max_depth=3)
    rmse, baseline = texts(report_of(forest), "#quality dd")[1].split(" baseline ")
    assert rmse == figure(forest.held_out["rmse"])
    assert float(baseline) == pytest.approx(churn(0)["charge"].std(), rel=0.02)


def test_every_kind_of_ensemble_has_a_report(report_of):
    for model in ensembles.every_kind():
        page = report_of(Ensemble(model))
        assert len(texts(page, "#member option")) == min(6, len(model.trees))
        assert len(rows(page, "#importance")) <= len(columns_of(model))
        assert "nan" not in page.inner_html("#summary") + page.inner_html("#curves")


def test_a_large_forest_makes_a_small_page(visit):
    text = report(ensembles.random_forest(0, n_trees=8, n_nodes=1001))
    page = visit(text)
    page.click("#expand")
    assert page.locator(".card").count() == 255 and len(text) < 2_000_000
    assert "The first 6 of 8" in page.text_content("#drawing") and "more nodes" in page.text_content("#tree")


def test_hostile_text_stays_text_in_an_ensemble_and_in_charts(report_of):
    names = hostile()
    labels = ("<img src=x onerror=alert(1)>", "</script><b>")
    root = split(0, [labels[:1], labels[1:]], leaf(5, -1), leaf(5, 1))
    model = ensembles.boosted([root], features=names.features, classes=labels, target=names.target)
    page = report_of(
        Ensemble(model), pd.DataFrame({names.features[0].name: labels, names.target.name: labels})
    )
    assert "Share of all </script><b>" in texts(page, ".axis")
    assert (page.locator("b, i, img").count(), page.locator("script").count()) == (0, 2)
