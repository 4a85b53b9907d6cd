"""What the report says has changed in the given data, and what it says was not checked."""

import re
from dataclasses import replace

import pandas as pd
import pytest

import sqltree
from sqltree import Ensemble, SqlTreeError, SqlTreeWarning, Tree
from sqltree.model import Column
from tests.importing.samples import lgbm, table, target
from tests.models import X, build, leaf, split
from tests.present.samples import boosted, churn, churn_tree, small
from tests.present.test_report import rows, texts

either_kind = pytest.mark.parametrize("trained", [churn_tree, boosted])


def flags(page):
    return {
        state: shown
        for state in ("moved", "steady", "unchecked")
        if (shown := texts(page, f"#changed .{state}"))
    }


@either_kind
def test_an_unchanged_batch_is_steady_in_what_was_checked(report_of, trained):
    assert flags(report_of(trained(), churn(1))) == {"steady": ["Features steady", "Outcome steady"]}
    for data in (churn(1).drop(columns="churn"), churn(1).assign(churn=None)):
        page = report_of(trained(), data)
        assert flags(page) == {"steady": ["Features steady"], "unchecked": ["Outcome not checked"]}
    assert flags(report_of(trained())) == {"unchecked": ["Not checked"]}


@either_kind
def test_newer_customers_are_told_in_words_and_the_mix_explains_their_outcome(report_of, trained):
    data = churn(1, 6000).query("tenure < 25")
    page, found = report_of(trained(), data), trained().drift(data).attrs
    assert flags(page) == {"moved": ["1 feature moved", "Score moved", "Outcome moved with the mix"]}
    feature, outcome = texts(page, "#changed p.text")
    assert re.fullmatch(r"tenure is above \S+ in \S+% of the rows, against \d+% in training.", feature)
    assert "The mix of rows explains that" in outcome
    assert all(reason in page.text_content("#drift") for reason in found["reasons"])
    assert {row[0] for row in rows(page, "#steady")} == {"calls", "contract", "charge"}


def test_the_segments_that_moved_share_no_rows(report_of):
    page = report_of(Tree(small()), pd.DataFrame({"x": [5] * 90 + [1] * 10, "city": "Oslo"}))
    assert sorted(row[1] for row in rows(page, "#segment-drift")) == ["20% → 90%", "30% → 10%", "50% → 0%"]


@either_kind
def test_an_outcome_that_moved_by_itself_is_not_put_down_to_the_mix(report_of, trained):
    data = churn(1)
    page = report_of(trained(), data.assign(churn=data["churn"].mask(data.index < 300, "yes")))
    assert flags(page) == {"moved": ["Outcome moved"]}
    assert "The mix of rows alone would give" in page.text_content("#changed")


def test_a_blanked_feature_shows_nothing_green_and_keeps_its_effect(report_of):
    page = report_of(boosted(), churn(1).assign(tenure=float("nan")))
    assert list(flags(page)) == ["moved"]
    assert "tenure is missing in 100% of the rows" in page.text_content("#changed")
    assert {row[0]: row[-1] for row in rows(page, "#drivers")}["tenure"].startswith("↘ Falls")


def test_a_feature_that_the_data_lacks_is_not_counted_as_steady(report_of):
    tree = sqltree.train(churn(0), "churn", max_depth=1, prune="none", first_splits=["tenure"])
    page = report_of(tree, churn(1).drop(columns="charge"))
    assert flags(page) == {"steady": ["3 of 4 features steady", "Outcome steady"]}
    assert [row[:2] for row in rows(page, "#feature-drift")] == [["charge", "not checked"]]


@pytest.mark.parametrize(("trained", "kind"), [(churn_tree, Tree), (boosted, Ensemble)])
def test_a_model_without_distributions_is_never_green(report_of, trained, kind):
    model = kind(replace(trained()._model, distributions=()))
    for data in (churn(1), churn(1).assign(churn=None), churn(1).drop(columns="churn")):
        page = report_of(model, data)
        assert list(flags(page)) == ["unchecked"] and "with_reference" in page.text_content("#changed")


@either_kind
def test_an_empty_batch_or_one_without_a_feature_is_refused(tmp_path, trained):
    for data, cause in [(churn(1).head(0), "no rows"), (churn(1).drop(columns="tenure"), "'tenure'")]:
        with pytest.raises(SqlTreeError, match=cause):
            trained().report(tmp_path / "report.html", data)
    assert list(tmp_path.iterdir()) == []


def test_an_imported_model_claims_only_what_it_knows(report_of):
    model, data = sqltree.from_lightgbm(lgbm(), target="y"), table()[0].assign(y=target("two"))
    page = report_of(model)
    assert "imported from LightGBM" in page.text_content("header")
    assert "trained elsewhere" in page.text_content("#predicted")
    assert page.text_content("#quality .lead").startswith("Not known")
    assert texts(page, "#curves, #cutoff") == [] and len(texts(page, ".effect")) > 1
    page = report_of(model, data)
    assert texts(page, "#quality dt")[0] == f"AUC {model.evaluate(data).auc:.3f}"
    assert flags(page) == {"unchecked": ["Not checked"]} and page.is_visible("#reach")
    page = report_of(sqltree.from_lightgbm(lgbm(), target="y", data=data), data)
    assert flags(page) == {"steady": ["Features steady", "Outcome steady"]}


def test_a_new_group_has_its_own_outcome_and_the_leaves_of_the_fallback(report_of):
    whole = split(1, 0.5, leaf(30, 10), leaf(10, 30))
    groups = {"north": split(0, 0.5, leaf(20, 0), leaf(0, 20)), "south": leaf(20, 20)}
    model = build(
        whole, [X, Column("z", "numeric", "DOUBLE"), Column("idle", "numeric", "DOUBLE")], groups=groups
    )
    regions = ["north"] * 40 + ["south"] * 40 + ["east"] * 20
    data = pd.DataFrame(
        {"x": [0, 1] * 50, "z": [0, 1] * 50, "region": regions, "y": list("ab" * 44 + "a" * 12)}
    )
    with pytest.warns(SqlTreeWarning, match="east") as warned:
        page = report_of(Tree(model), data)
    assert len(warned) == 1
    assert "New in region: 'east' (20 rows)" in page.text_content("#changed")
    assert [row[:5] for row in rows(page, "#groups")] == [
        ["'east'", "that for any other region", "20", "20%", "50%"],
        ["'north'", "its own", "40", "50%", "50%"],
        ["'south'", "its own", "40", "50%", "50%"],
    ]
    assert [row[:3] for row in rows(page, "#segments") if "other" in row[0]] == [
        ["any other region and z > 0.5", "40%", "10"],
        ["any other region and z <= 0.5", "0%", "10"],
    ]
    page.click("#groups button")
    assert texts(page, "#node-name, #rule li") == [
        "Node 0 of the tree for any other region",
        "any other region",
    ]
    assert ["Given data", "20 rows, rate of b 20%"] in rows(page, "#facts")
    page.click("#segments tbody button")
    assert page.text_content("#node-name") == "Node 2 of the tree for region = 'north', a leaf"
    assert "uses 2 of 3 features" in page.text_content("header") and len(rows(page, "#importance")) == 2
    assert "Not used: idle." in page.text_content("#importance")
