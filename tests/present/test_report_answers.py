"""What the report tells a reader who will never run sqltree: its figures, tables and charts."""

import itertools
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import Ensemble, Tree
from sqltree.model import PruningStep
from sqltree.model.ensemble import CurvePoint
from sqltree.model.segments import lower_bound
from sqltree.model.smoothing import smoothed
from sqltree.present.report import chart
from sqltree.present.words import figure, percent
from tests import ensembles
from tests.models import build, columns_of, leaf, random_model, split
from tests.present.samples import boosted, churn, churn_tree, hostile, small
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


def test_the_top_answers_in_sentences_and_says_what_each_figure_means(report_of):
    tree, new = churn_tree(), churn(1)
    page, found, is_yes = report_of(tree, new), tree.evaluate(new), new["churn"] == "yes"
    rate = percent((churn(0)["churn"] == "yes").mean())
    assert texts(page, "#predicted p")[:2] == [
        "Whether churn is yes.",
        f"It learnt from 1,500 rows, of which {rate} have churn = yes.",
    ]
    reached = percent(positives_in_top(tree, new, 150) / is_yes.sum())
    assert texts(page, "#quality .lead") == [
        f"The 10% of rows that it rates highest include {reached} of all with churn = yes."
    ]
    assert texts(page, "#quality dt")[0] == f"AUC {found.auc:.3f}"
    meanings = texts(page, "#quality dd") + [row[-1] for row in rows(page, "#measures")]
    assert len(meanings) >= 10 and all(re.search("(Higher|Lower) is better", each) for each in meanings)
    log_loss = ["Log loss", figure(found.log_loss, 3), figure(tree.held_out["log_loss"], 3)]
    assert log_loss in [row[:3] for row in rows(page, "#measures")]
    box = page.locator("#top-segments").bounding_box()
    assert box["y"] + box["height"] < 900


def positives_in_top(model, data, n_rows):
    """With ties broken at random, each tied row counts as its group's rate."""
    scores = model.predict_proba(data)["yes"].round(12).to_numpy()
    rates = (data["churn"] == "yes").groupby(scores).transform("mean").to_numpy()
    return rates[np.argsort(-scores)[:n_rows]].sum()


BOLD = """(all) => all.filter((each) => !each.children.length && +getComputedStyle(each).fontWeight >= 600)
    .map((each) => each.textContent)"""


def test_only_rates_on_unseen_rows_are_bold(report_of):
    data = pd.DataFrame({"x": 5, "city": ["Oslo"] * 10 + ["青绿"] * 20, "y": list("a" * 15 + "b" * 15)})
    page = report_of(Tree(small()), data)
    assert page.eval_on_selector_all("#top-segments li *", BOLD) == ["75% b"]
    assert texts(page, "#top-segments small") == ["Of 20 rows in the given data. In training 90% b, 10 rows."]
    assert page.eval_on_selector_all("#segments td", BOLD) == ["75%", "–", "0%"]
    page = report_of(Tree(small()))
    assert page.eval_on_selector_all("#top-segments li *, #segments td, #reached dd", BOLD) == []
    # Wilson's lower bound for 9 of 10, with 20 more rows at the average of 45%.
    assert texts(page, "#top-segments .headline") == ["At least 42.3% b"]


@pytest.mark.parametrize(
    ("method", "judge", "said"),
    [
        ("random rows", "10 folds", "by cross-validation, on 1,200 rows: .* at random"),
        ("new entities", "holdout", "1,200 rows that were held out. Whole entities"),
        ("later periods", "5 folds", "tested on periods later than"),
        ("validation data", "validation", "the validation data"),
    ],
)
def test_without_data_the_top_has_the_held_out_figures_and_their_method(visit, method, judge, said):
    figures = {"n_rows": 1200, "accuracy": 0.8, "baseline": 0.7, "auc": 0.75, "recall": 0.5, "precision": 0.6}
    held_out = figures | {"method": method, "loss": 0.4}
    page = visit(
        report(replace(small(), held_out=held_out, options={**small().options, "pruning_judge": judge}))
    )
    assert texts(page, "#quality .lead, #quality dt") == [
        "It flags 50% of all rows with y = b, and 60% of its flags are right.",
        "AUC 0.750",
        "Accuracy 80%",
    ]
    assert re.search(said, page.text_content("#quality .note"))


@pytest.mark.parametrize(
    ("path", "risk", "shown", "baseline"),
    [
        ([(5, 0, 0.4), (3, 0.1, 0.3), (1, 0.5, 0.6)], "log_loss", "Log loss 0.3", "0.6"),
        ([(3, 0, 0.6), (1, 0.5, 0.5)], "brier", "Brier score, all classes 0.6", "0.5"),
        ([(5, 0, 0.4), (3, 0.1, 0.3), (1, 0.5, 0.45)], "error", "Accuracy 70%", "55%"),
        ([(5, 0, 0.4), (3, 0.1, 0.3), (2, 0.2, 0.35)], "error", "Accuracy 70%", "55%"),  # A forced split.
    ],
)
def test_a_tree_of_an_earlier_format_has_the_figure_of_its_pruning(visit, path, risk, shown, baseline):
    page = visit(report(pruned(*path, risk=risk)))
    assert texts(page, "#quality dt") == [shown]
    assert page.text_content("#quality dd").endswith(f"One answer for every row gets {baseline}.")
    assert "cross-validation" in page.text_content("#quality")


def test_a_tree_that_held_nothing_out_claims_no_quality(visit):
    page = visit(report(small()))
    assert texts(page, "#quality dd, #results") == []
    assert page.text_content("#quality .lead").startswith("Not known")


def test_scores_on_the_training_rows_say_so_and_stay_out_of_the_headline(report_of):
    tree = churn_tree()
    held_out = texts(report_of(tree), "#quality dt, #quality .lead")
    page = report_of(tree, churn(0).sample(frac=1, random_state=0))
    assert texts(page, "#measures thead th")[1] == "The training rows"
    assert "looks like the training rows" in page.text_content("#quality")
    assert texts(page, "#quality dt, #quality .lead") == held_out
    assert texts(page, "#top-segments .tested, #cutoff .tested") == []
    as_many_of_each_class = churn(1).assign(churn=churn(0)["churn"])
    assert texts(report_of(tree, as_many_of_each_class), "#measures thead th")[1] == "The given data"


def test_the_cut_off_moves_and_lists_the_segments_to_act_on(report_of):
    data = pd.DataFrame(
        {"x": 5, "city": ["青绿"] * 40 + ["Oslo"] * 160, "y": list("b" * 30 + "a" * 150 + "b" * 20)}
    )
    page = report_of(Tree(small()), data)
    page.fill("#share", "15")
    assert texts(page, "#reach") == ["The top 15% include 45% of all with y = b."]
    reached = ["30 of 200", "23 of 50", "75% 25% by chance", "0.9 lowest probability taken"]
    assert texts(page, "#reached dd") == reached
    assert rows(page, "#taken") == [["x > 3.5 and city in ('Bath, UK', '青绿')", "75%", "90%", "75%", "40"]]
    page.locator("#slider").fill("60")
    assert (page.input_value("#share"), texts(page, "#reached dd")[1]) == ("60", "40 of 50")
    assert [row[1] for row in rows(page, "#taken")] == ["all", "50%", "50%"]
    marker = [float(page.get_attribute("#cutoff .mark circle", name)) for name in ("cx", "cy")]
    assert marker == pytest.approx(
        [chart.LEFT * 0.4 + chart.RIGHT * 0.6, chart.BOTTOM * 0.2 + chart.TOP * 0.8]
    )
    for nonsense in ("0", "250", ""):
        page.fill("#share", nonsense)
        page.keyboard.press("Tab")
        assert (page.input_value("#share"), texts(page, "#reached dd")[0]) == ("60", "120 of 200")


def test_an_ensembles_cut_off_is_counted_on_the_data_or_else_on_held_out_rows(report_of):
    model, new = boosted(), churn(1)
    page = report_of(model, new)
    for share in (1, 15, 100):
        page.fill("#share", str(share))
        shown = [int(text.split()[0].replace(",", "")) for text in texts(page, "#reached dd")[:2]]
        assert shown == pytest.approx([15 * share, positives_in_top(model, new, 15 * share)], abs=0.5)
    page = report_of(model)
    assert "Counted on the held-out rows" in page.text_content("#cutoff")
    expected = positives_in_top(model, new, 150) / (new["churn"] == "yes").sum()
    assert float(re.findall(r"([\d.]+)%", page.text_content("#reach"))[1]) == pytest.approx(
        100 * expected, abs=8
    )


def test_a_nodes_shares_match_its_counts_and_its_probability_is_named(visit):
    model = build(split(0, 0.5, leaf(12, 4), leaf(0, 4)))
    page = visit(report(smoothed(replace(model, options={**model.options, "smoothing": 20}))))
    page.click(".card:has-text('x > 0.5')")
    assert texts(page, "#classes thead th") == ["Class", "Rows", "Share", "Probability"]
    assert rows(page, "#classes") == [["b", "4", "100%", "70%"], ["a", "0", "0%", "30%"]]


def test_all_leaves_are_listed_and_sort_by_rate_size_and_lift(visit):
    model = random_model(1, n_nodes=61, n_classes=2)
    leaves = [node for node in model.trees[0].nodes if node.is_leaf and node.weight]
    rates = sorted((node.class_weights[model.positive] / node.weight for node in leaves), reverse=True)
    page = visit(report(model))

    def column(heading):
        at = [text.startswith(heading) for text in texts(page, "#segments thead th")].index(True)
        return [row[at] for row in rows(page, "#segments")]

    bounds = sorted((lower_bound(model, model.trees[0], node) for node in leaves), reverse=True)
    assert column("Lower bound") == [*map(percent, bounds[:10])]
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
    assert "include 18.8% of all" in page.text_content("#quality .lead")


def test_data_without_a_positive_row_has_no_gains_of_its_own(report_of):
    page = report_of(Tree(small()), pd.DataFrame({"x": [1, 5], "city": "Oslo", "y": "a"}))
    assert texts(page, "figure:has-text('Gains') li") == ["The training rows", "By chance", "Cut-off"]


def test_the_pruning_chart_has_axis_titles_and_the_unpruned_tree(visit):
    page = visit(report(pruned((5, 0, 0.4), (3, 0.1, 0.2), (1, 0.5, 0.5))))
    assert texts(page, "#curves .axis") == ["Leaves", "Log loss"]
    assert points(page, "#curves .other polyline") == near([(1, 0), (0.5, 0.2), (0, 1)])
    assert points(page, "#curves .main polyline") == near([(1, 0.8), (0.5, 0.4), (0, 1)])
    assert points(page, "#curves .guide polyline") == near([(0.5, 0), (0.5, 1)])
    assert texts(page, "#curves .mark title") == ["Leaves: 5. Log loss: 0", "Leaves: 5. Log loss: 0.4"]
    assert texts(page, "#curves li")[2:] == ["This tree: 3 leaves", "Unpruned: 5 leaves"]


def test_a_boosted_model_shows_its_held_out_figures_curve_and_members(report_of):
    model = boosted()
    page, curve = report_of(model), model.learning_curve["held_out_loss"]
    assert f"AUC {model.held_out['auc']:.3f}" in texts(page, "#quality dt")
    assert len(points(page, "#curves .main polyline")) == len(curve)
    assert texts(page, "#curves li")[-1] == f"This model: {model.n_trees} rounds"
    page.select_option("#member", index=1)
    page.click("#expand")
    assert page.locator(".card").count() == len(model.tree(1).nodes)
    assert rows(page, "#facts")[0][0] == "Adds"


@pytest.mark.parametrize(
    ("losses", "options", "said"),
    [
        (
            [0.7, 0.5, 0.4, 0.41, 0.42],
            {"n_trees": 500, "early_stopping": 2},
            "4, since the last 2 had brought no",
        ),
        ([0.7, 0.5, 0.4], {"n_trees": 2, "early_stopping": 5}, "limit on n_trees.*more rounds may help"),
        ([0.7, 0.5, 0.4], {"n_trees": 500, "early_stopping": 5}, "limit on the model's size"),
        ([0.7, 0.5, 0.4], {"n_trees": 2, "early_stopping": False}, "2 rounds that n_trees asks for"),
    ],
)
def test_boosting_says_why_it_stopped(visit, losses, options, said):
    model = ensembles.boosted([split(0, 0.5, leaf(5, -1), leaf(5, 1))] * 2)
    curve = tuple(itertools.starmap(CurvePoint, enumerate(losses)))
    model = replace(model, options=model.options | options, ensemble=replace(model.ensemble, curve=curve))
    assert re.search(said, visit(report(model)).text_content("#curves p"))


@pytest.mark.parametrize("data", [None, churn(1).drop(columns="churn")], ids=["no data", "no target"])
def test_an_ensemble_shows_which_way_each_feature_pushes(report_of, data):
    page = report_of(boosted(), data)
    directions = {row[0]: row[-1] for row in rows(page, "#drivers")}
    assert list(directions)[:3] == boosted().importance["feature"][:3].tolist()
    assert (directions["tenure"][:7], directions["calls"][:7]) == ("↘ Falls", "↗ Rises")
    assert directions["contract"].startswith("Highest for 'monthly'")
    plotted = texts(page, ".effect:has(figcaption:text-is('tenure')) circle title")
    if data is not None:
        found = boosted().effects(data, ["tenure"])
        assert plotted == [f"{each.value}: {percent(each.effect)}" for each in found.itertuples()]
    heights = points(page, ".effect:has(figcaption:text-is('tenure')) polyline")[:, 1]
    assert len(heights) == len(plotted) and heights[0] > heights[-1]


def test_a_regression_shows_its_drivers_and_segments_from_both_ends(visit):
    cheap = split(0, 1.5, split(0, 0.5, leaf(300, 10), leaf(300, 11)), leaf(310, 12))
    page = visit(report(build(split(0, 2.5, cheap, split(0, 3.5, leaf(90, 40), leaf(10, 45))), classes=())))
    assert texts(page, "#top-segments .headline") == ["Predicts 40.5", "Predicts 12", "Predicts 10"]
    assert texts(page, "#top-segments button") == ["x > 2.5", "1.5 < x <= 2.5", "x <= 0.5"]
    assert rows(page, "#drivers") == [["x", "", "100%", "↗ Rises with it: 10 at 0.5 or less, 45 above 3.5."]]


def test_a_forest_is_measured_out_of_bag_against_the_spread_of_its_target(report_of):
    forest = sqltree.train_forest(churn(0), "charge", n_trees=8, max_depth=3)
    page = report_of(forest)
    assert texts(page, "#quality dt")[1] == f"RMSE {figure(forest.held_out['rmse'])}"
    baseline = texts(page, "#quality dd")[1].split()[-1].removesuffix(".")
    assert float(baseline) == pytest.approx(churn(0)["charge"].std(), rel=0.02)
    assert "Measured out of bag" in page.text_content("#quality")


def test_every_kind_of_ensemble_has_a_report(report_of):
    for model in ensembles.every_kind():
        page = report_of(Ensemble(model))
        assert len(texts(page, "#member option")) == min(6, len(model.trees))
        assert len(rows(page, "#importance")) <= len(columns_of(model))
        assert not re.search(r"\b(nan|NaN|None|undefined)\b", page.inner_html("main"))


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


def test_a_large_ensembles_effects_come_from_its_trees_and_not_from_scoring_the_data(visit):
    roots = [split(0, 0.5, leaf(9, 1), leaf(1, 9))] * 1700
    page = visit(report(ensembles.forest(roots), pd.DataFrame({"x": [0.0, 1.0]})))
    assert rows(page, "#drivers")[0][-1] == "↗ Rises with it: 10% at 0.5 or less, 90% above 0.5."
