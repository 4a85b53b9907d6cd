"""Rules, drawings and the report of trees that the learner grew."""

import re
from functools import cache

import duckdb
import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError
from sqltree.model.rules import plain
from tests.present.samples import LABELS
from tests.present.test_drawings import cards, graphviz
from tests.present.test_report import OUTSIDE, OVERLAPS, press, rows, texts
from tests.reference import PENGUINS, ROOT, TEXTBOOK, reference_path

BIRDS = pd.read_csv(PENGUINS)
MELONS = pd.read_csv(TEXTBOOK / "watermelon_2.0.csv")


def _orders():
    """Dates, instants and a dozen categories, some missing, under a noisy target."""
    random = np.random.default_rng(0)
    day, hours, shop = (random.integers(size, size=400) for size in (200, 90, 12))
    late = (day // 50 % 2 + (hours > 40) + shop % 3 + (random.random(400) < 0.1)) % 3
    return pd.DataFrame(
        {
            "day": (pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D")).date,
            "sent": pd.Timestamp("2024-01-01", tz="UTC") + pd.to_timedelta(hours, "h"),
            "shop": pd.Series([f"s{each}" for each in shop]).mask(random.random(400) < 0.05),
            "late": late,
        }
    )


JOBS = {
    "penguins": (PENGUINS, "species", {"exclude": ["fold"]}),
    "melons": (MELONS, "好瓜", {"exclude": ["编号"], "algorithm": "id3", "classes": ["是", "否"]}),
    "c45": (BIRDS.dropna(), "sex", {"exclude": ["fold"], "algorithm": "c45"}),
    "mass": (BIRDS.dropna(subset="body_mass_g"), "body_mass_g", {"max_depth": 4, "prune": "none"}),
    "islands": (BIRDS, "species", {"by": "island", "max_depth": 3, "prune": "none"}),
    "orders": (_orders(), "late", {"max_depth": 7, "prune": "none"}),
}


@cache
def trained(job):
    data, target, options = JOBS[job]
    return sqltree.train(data, target, **options)


def read_as_sql(rule):
    """A rule's words, taken as a reader would take them."""
    terms = []
    for term in rule.split(" and "):
        term = term[1:-1] if term.startswith("(") else term
        words = re.sub(r"(\d{4}-\d\d-\d\d( [\d:+]+)?)", r"'\1'", term.removesuffix(" or missing"))
        low, name, test = re.fullmatch(r"(?:('[^']+'|[-\d.]+) < )?(\S+) (.*)", words).groups()
        sql = f'"{name}" {test}' + (f' AND "{name}" > {low}' if low else "")
        terms.append(f'({sql} OR "{name}" IS NULL)' if term.endswith(" or missing") else sql)
    return " AND ".join(terms)


def check_rules(tree, data, grouped=False):
    connection = duckdb.connect()
    connection.from_df(data).create("data")
    for rule in tree.rules.query("tree_id > 0" if grouped else "tree_id == 0").itertuples():
        counts = f"count(*) FILTER ({read_as_sql(rule.rule)}), count(*) FILTER ({rule.where_sql})"
        assert connection.execute(f"SELECT {counts} FROM data").fetchall() == [(rule.weight,) * 2], rule.rule
        assert all(
            sum(name in term.strip("(").split() for term in rule.rule.split(" and ")) <= 1 for name in data
        )


@pytest.mark.parametrize("job", JOBS)
def test_a_rule_names_each_column_once_and_its_words_select_its_training_rows(job):
    check_rules(trained(job), BIRDS if job == "penguins" else JOBS[job][0], grouped=job == "islands")


def test_the_rules_of_adult():
    data = pd.read_csv(reference_path("adult.csv.gz")).query("fold == 0")
    check_rules(sqltree.train(data, "income", exclude=["fold"], max_depth=7, prune="none"), data)


def test_dates_read_as_dates():
    text = "\n".join(trained("orders").rules["rule"])
    assert re.search(r"2024-\d\d-\d\d < day <= 2024-\d\d-\d\d\b", text)
    assert re.search(r"sent <= 2024-01-0\d \d\d:[03]0:00\+00:00", text)


def test_the_readme_shows_the_default_tree_of_penguins():
    """docs/pictures.md has the commands that draw it again."""
    assert (ROOT / "docs/images/penguins.svg").read_text("utf-8") == trained("penguins").to_svg() + "\n"


@pytest.mark.parametrize("job", ["melons", "islands", "orders"])
def test_every_node_is_drawn_and_no_text_leaves_its_box(job, visit, report_of):
    tree = trained(job)
    count = len(tree.nodes) + (job == "islands")
    page = visit(tree.to_svg(), "tree.svg")
    assert (page.locator("svg > g > g").count(), page.evaluate(OUTSIDE)) == (count, [])
    page = report_of(tree)
    page.click("#expand")
    assert (page.locator(".card").count(), page.evaluate(OVERLAPS)) == (count, 0)
    assert page.evaluate(
        "[...document.querySelectorAll('.condition')].every((c) => c.scrollWidth <= c.clientWidth)"
    )


def test_the_textbooks_tree_by_keyboard(report_of):
    page = report_of(trained("melons"), MELONS)
    assert rows(page, "#candidates")[:2] == [["纹理", "0.381"], ["脐部", "0.289"]]
    page.focus("#find")
    assert press(page, *["Tab"] * 6, *["ArrowDown"] * 4) == "根蒂 = '稍蜷'"
    assert texts(page, "#rule li") == ["纹理 = '清晰'", "and 根蒂 = '稍蜷'"]
    assert rows(page, "#confusion") == [["是", "8", "0"], ["否", "0", "9"]]


def test_the_pruning_curve_names_its_measure(report_of):
    shown = texts(report_of(trained("penguins")), "#curves li, #curves text")
    assert {"Training Brier score", "Held-out Brier score"} < set(shown)
    by_error = sqltree.train(PENGUINS, "species", exclude=["fold"], pruning_risk="error")
    assert {"Training error", "Held-out error", "20%"} < set(
        texts(report_of(by_error), "#curves li, #curves text")
    )
    assert "Change in estimated errors" in texts(report_of(trained("c45")), "#curves li, #curves text")
    mass = sqltree.train(BIRDS, "body_mass_g", max_depth=3, ccp_alpha=5000)
    assert "Training MSE" in texts(report_of(mass), "#curves li, #curves text")


def test_a_small_sample_is_no_drift_but_another_population_is(report_of):
    page = report_of(trained("mass"), BIRDS.sample(34, random_state=0))
    assert max(float(row[2]) for row in rows(page, "#steady")) > 0.1
    assert texts(page, "#changed .flag") == ["Features steady", "Outcome steady"]
    page = report_of(trained("mass"), BIRDS.query("island == 'Dream'").drop(columns="body_mass_g"))
    assert ["island", "moved"] in [row[:2] for row in rows(page, "#feature-drift")]


def test_hostile_text_stays_text_from_the_table_to_each_picture(report_of):
    labels = [label for label in LABELS if "\x00" not in label]
    categories = [f"{sorted(labels).index(label):03}[{label}]" for label in labels]  # Spaces stay inside.
    data = pd.DataFrame({"<img src=x>": categories * 2, "</title><b>": labels * 2})
    with pytest.warns(sqltree.SqlTreeWarning):  # The feature gives the target away.
        tree = sqltree.train(data, "</title><b>", algorithm="id3", classes=sorted(labels))
    shown = [*map(plain, tree.classes)]
    assert sorted(tree.classes) == sorted(labels)
    page = report_of(tree, data)
    assert page.locator(".card.leaf .prediction").all_inner_texts() == shown
    assert (page.locator("b, i, img").count(), page.locator("script").count()) == (0, 2)
    assert all(line.isprintable() for line in str(tree).split("\n"))
    assert all(
        "".join(lines[:-1]).endswith(s) for s, (_, lines) in zip(shown, cards(tree.to_svg())[1:], strict=True)
    )
    assert ["".join(lines[:-1]) for lines in graphviz(tree.to_dot())[0][1:]] == shown


def test_a_report_replaces_only_a_report(tmp_path):
    tree, path = trained("melons"), tmp_path / "index.html"
    tree.report(path, title="first")
    with pytest.raises(SqlTreeError, match="Use replace=True"):
        tree.report(path, title="second")
    tree.report(path, title="second", replace=True)
    with pytest.raises(SqlTreeError, match="纹理"):
        tree.report(path, MELONS.drop(columns="纹理"), replace=True)
    assert "<h1>second</h1>" in path.read_text("utf-8")
    path.write_text("<h1>My own page</h1>")
    for wrong, message in [
        (path, "not a sqltree report"),
        (tmp_path / "tree.pdf", "not an HTML file"),
        (tmp_path / "no" / "tree.html", "no folder"),
        (None, "must be a path"),
    ]:
        with pytest.raises(SqlTreeError, match=message):
            tree.report(wrong, replace=True)
    assert ([*tmp_path.iterdir()], path.read_text()) == ([path], "<h1>My own page</h1>")
