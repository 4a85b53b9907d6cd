"""The report, and the SVG's text, in a real browser."""

import tempfile
from dataclasses import replace
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from sqltree.api.ensemble import wrap
from sqltree.model import Candidate
from sqltree.model.rules import plain
from sqltree.present import to_svg
from tests import walker
from tests.models import build, chain, columns_of, leaf, load, random_model, random_rows, split
from tests.present.samples import LABELS, hostile, many_categories, small

OUTSIDE = """() => [...document.querySelectorAll("svg > g > g")].flatMap((card) => {
    const box = card.querySelector("rect").getBBox();
    return [...card.querySelectorAll("text")]
        .filter((text) => text.getBBox().width > box.width)
        .map((text) => text.textContent);
})"""
OVERLAPS = """() => {
    const boxes = [...document.querySelectorAll(".card")].map((card) => card.getBoundingClientRect());
    const covers = (a, b) => a.left === b.left && a.top < b.bottom;
    return boxes.filter((a, at) => boxes.slice(0, at).some((b) => covers(a, b))).length;
}"""


def report(model, data=None, **options):
    with tempfile.TemporaryDirectory() as folder:
        wrap(model).report(Path(folder, "report.html"), data, **options)
        return Path(folder, "report.html").read_text("utf-8")


def resize(page, size):
    """Tables are fitted before the next frame is drawn."""
    page.set_viewport_size(size)
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def with_tree(model, **changes):
    return replace(model, trees=(replace(model.trees[0], **changes),))


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def rows(page, selector):
    return page.eval_on_selector_all(
        f"{selector} tbody tr", "(rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent))"
    )


def tree_name(model, tree_id):
    return "the tree for " + (f"region = {model.trees[tree_id].group!r}" if tree_id else "any other region")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return page.locator(":focus .condition").text_content()


def test_a_click_shows_the_rule_sql_and_classes(visit):
    page = visit(report(small(), title="loans"))
    assert (texts(page, "h1"), len(texts(page, ".card"))) == (["loans"], 5)
    page.click(".card:has-text('青绿')")
    assert texts(page, "#rule li") == ["x > 3.5", "and city in ('Bath, UK', '青绿')"]
    assert "<> 'Oslo'" in page.text_content("#sql")
    assert rows(page, "#classes") == [["b", "9", "90%", "90%"], ["a", "1", "10%", "10%"]]
    assert ["Positives", "90% b, lift 2, 100% of all b"] in rows(page, "#facts")
    assert rows(page, "#importance") == [["city", "", "57.1%"], ["x", "", "42.9%"]]


def test_bars_and_edges_follow_the_weights(visit):
    page = visit(report(small()))
    bars = page.eval_on_selector_all(".card:first-child .bar span", "(all) => all.map((s) => s.style.width)")
    assert bars == ["55%", "45%"]
    widths = page.eval_on_selector_all(
        "#edges path", "(all) => all.map((p) => +p.getAttribute('stroke-width'))"
    )
    assert sorted(width / max(widths) * 14 for width in widths) == pytest.approx([4, 6, 10, 14])


def test_runners_up_follow_the_chosen_split(visit):
    root, *others = small().trees[0].nodes
    candidates = (
        Candidate(1, None, 0, 0, 0, 0, 0.1, 1, False),
        Candidate(0, 3.5, 0, 0, 0, 0, 0.174, 1, True),
    )
    page = visit(report(with_tree(small(), nodes=(replace(root, candidates=candidates), *others))))
    assert rows(page, "#candidates") == [["x <= 3.5", "0.174"], ["city", "≥ 0.1"]]
    page.click(".card.leaf")
    assert not page.is_visible("#candidates")


def test_the_keyboard_alone_reaches_everything(visit):
    page = visit(report(small()))
    page.focus("#find")
    assert press(page, *["Tab"] * 6) == "all rows"
    assert press(page, "ArrowDown", "ArrowDown") == "x > 3.5"
    assert texts(page, "#rule li") == ["x > 3.5"]
    press(page, "ArrowLeft")
    assert (len(texts(page, ".card")), page.get_attribute(":focus", "aria-expanded")) == (3, "false")
    assert press(page, "Enter", "ArrowRight") == "city in ('Bath, UK', '青绿')"
    assert press(page, "End") == "city = 'Oslo' or missing"
    assert press(page, "ArrowLeft", "ArrowUp") == "x <= 3.5"
    assert press(page, "Home", " ", "ArrowDown") == "all rows"
    page.focus("nav a:last-child")
    assert press(page, "Tab", "Enter") == "city in ('Bath, UK', '青绿')"  # The best segment's link.


@pytest.mark.parametrize("options", [{}, {"multiway": True, "grouped": True, "n_classes": 0}])
def test_each_nodes_sql_selects_its_rows(visit, options):
    model = random_model(5, n_nodes=15, **options)
    data, connection = random_rows(columns_of(model)), duckdb.connect()
    load(connection, "data", columns_of(model), data)
    page = visit(report(model))
    page.click("#expand")
    shown = page.eval_on_selector_all(
        ".card",
        """(cards) => cards.map((card) => {
            card.click();
            return ["node-name", "sql"].map((id) => document.getElementById(id).textContent);
        })""",
    )
    reached = [
        f"Node {node.id}" + (f" of {tree_name(model, walker.tree_of(model, row))}" if model.by else "")
        for row in data
        for node in walker.path(model, row)
    ] + ["All groups"] * len(data)
    assert len(shown) == sum(len(tree.nodes) for tree in model.trees) + bool(model.by)
    for name, sql in shown:
        counted = connection.execute(f"SELECT count(*) FROM data WHERE {sql}").fetchall()
        assert counted == [(reached.count(name.removesuffix(", a leaf")),)]


def test_hostile_text_is_shown_as_it_is_and_does_nothing(visit):
    model = hostile()
    name = model.features[0].name
    page = visit(report(model, pd.DataFrame({name: LABELS, model.target.name: LABELS}), title="<b>t</b>"))
    shown = [*map(plain, LABELS)]
    assert page.title() == "<b>t</b> · sqltree report"
    assert page.locator(".card.leaf .prediction").all_inner_texts() == shown
    assert page.locator("#legend li").all_inner_texts() == shown
    assert [row[0] for row in rows(page, "#per-class")] == shown
    assert len(set(page.locator(".card.leaf .condition").all_inner_texts())) == len(LABELS)
    page.click(".card:has-text('onerror')")
    assert "'<img src=x onerror=alert(1)>'" in page.text_content("#sql")
    assert (page.locator("b, i, img").count(), page.locator("script").count()) == (0, 2)


def test_confusion_and_drift_on_given_data(visit):
    data = pd.DataFrame({"x": [1, 5, 5, 5], "city": ["Oslo", "Oslo", "Oslo", "青绿"], "y": list("abbb")})
    page = visit(report(small(), data))
    assert ["Accuracy", "50%"] in [row[:2] for row in rows(page, "#measures")]
    assert rows(page, "#confusion") == [["a", "1", "0"], ["b", "2", "1"]]
    # 0.3 ln 2.5
    worst = ["x > 3.5 and (city = 'Oslo' or missing)", "20% → 50%", "0.275", "0% → 100%", ""]
    assert rows(page, "#segment-drift")[0] == worst
    assert rows(page, "#segments")[0][1:4] == ["100%", "1", "90%"]
    page.click("#segment-drift summary")
    page.click("#segment-drift button")
    assert page.text_content("#node-name") == "Node 4, a leaf"
    assert ["Given data", "2 rows, rate of b 100%"] in rows(page, "#facts")


def test_regression_by_group_on_given_data(visit):
    north = split(0, 0.5, leaf(1, 10), leaf(1, 20))
    model = build(leaf(4, 30), classes=(), groups={"north": north, "south": leaf(2, 45)})
    data = pd.DataFrame(
        {"x": [0, 1, 0, 0], "region": ["north", "north", "south", "south"], "y": [12, 18, 43, 47]}
    )
    page = visit(report(model, pd.concat([data, data])))
    assert texts(page, ".card .prediction") == ["30", "15", "10", "20", "45", "30"]
    assert texts(page, "#quality strong") == ["2", "2", "0.983"]
    assert "One answer for every row gets 15.22." in page.text_content("#quality")
    assert texts(page, "#confusion") == []
    assert [row[1:4] for row in rows(page, "#segments")] == [
        ["45", "4", "45"],
        ["18", "2", "20"],
        ["12", "2", "10"],
    ]
    assert [row[:6] for row in rows(page, "#groups")] == [
        ["'north'", "its own", "4", "15", "15", "2"],
        ["'south'", "its own", "4", "45", "45", "2"],
    ]


def test_two_thousand_nodes_open_small_and_can_all_be_reached(visit):
    model = random_model(3, n_nodes=2000)
    page = visit(report(model))
    assert page.locator(".card").count() == 15
    page.fill("#find", "node 2000")
    page.keyboard.press("Enter")
    assert page.text_content("#node-name") == "Node 2000, a leaf"
    card, frame = (page.locator(each).bounding_box() for each in ("[aria-selected=true]", "#viewport"))
    assert all(
        0 <= card[at] - frame[at] <= frame[size] - card[size]
        for at, size in [("x", "width"), ("y", "height")]
    )
    page.click("#expand")
    assert (page.locator(".card").count(), page.evaluate(OVERLAPS)) == (2001, 0)
    page.click("#collapse")
    assert page.locator(".card").count() == 3
    assert page.locator(".card[tabindex='0']").count() == 1


def test_a_deep_chain_opens_to_its_end(visit):
    page = visit(report(chain(2000)))
    page.fill("#find", "x > 1999.5")
    page.keyboard.press("Enter")
    assert texts(page, "#rule li") == ["x > 1999.5"]
    assert page.locator(".card").count() == 4001


def test_a_split_of_thousands_of_branches_is_paged(visit):
    page = visit(report(many_categories(multiway=True, count=5000)))
    assert texts(page, ".card.more") == ["Show more branches (4,950 left)"]
    page.click(".card.more")
    assert texts(page, ".card.more") == ["Show more branches (4,750 left)"]
    page.fill("#find", "c04977")
    page.keyboard.press("Enter")
    assert texts(page, "#rule li") == ["city = 'c04977'"]


def test_a_list_of_many_categories_is_whole_on_demand(visit):
    page = visit(report(many_categories(multiway=False)))
    page.click(".card.leaf")
    assert page.text_content("#rule").endswith(" more) Show all")
    page.click("#rule button")
    assert page.text_content("#rule").count("'c") == 25_000
    assert page.text_content("#sql").count("'c") == 25_000


def test_one_leaf_fits_a_phone(visit):
    page = visit(report(build(leaf(1, 0))))
    resize(page, {"width": 390, "height": 800})
    assert texts(page, ".card .condition") == ["all rows"]
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.parametrize("model", [hostile(), random_model(2, n_nodes=200), random_model(2, n_classes=0)])
def test_svg_text_fits_its_boxes(visit, model):
    page = visit(to_svg(model), "tree.svg")
    assert page.locator("svg > g > g").count() == len(model.trees[0].nodes)
    assert page.evaluate(OUTSIDE) == []
