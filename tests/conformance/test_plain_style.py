"""Plain SQL agrees with the model on every input but those that docs/export.md lists."""

import math
import random
import unicodedata
from dataclasses import replace

import pytest

from sqltree.score import to_sql
from sqltree.sql.dialects.keywords import KEYWORDS
from tests import models
from tests.conformance.conftest import only_in
from tests.conformance.engines import check
from tests.conformance.test_made_up_trees import features_of
from tests.conformance.test_trained_trees import EDGES, edge_tree, event_case, real_case
from tests.models import X, build, leaf, split

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")


@pytest.fixture(autouse=True)
def default_zone_of_bigquery(runner, monkeypatch):
    if runner.dialect == "bigquery":
        monkeypatch.setattr(runner, "zone", "UTC")


def folded(text):
    return unicodedata.normalize("NFD", text).replace("\N{COMBINING ACUTE ACCENT}", "").casefold().rstrip()


def is_listed(model, column, value):
    """NaN, and text that a collation may take for another category."""
    if isinstance(value, str):
        return any(
            each != value and folded(each) == folded(value) for each in model.named_categories.get(column, ())
        )
    return isinstance(value, float) and math.isnan(value)


def loaded(runner, model, rows):
    columns = models.columns_of(model)
    return runner.load(
        columns,
        [
            {c.name: None if is_listed(model, c, row[c.name]) else row[c.name] for c in columns}
            for row in rows
        ],
    )


@pytest.mark.parametrize("kind", [1, 5, 9, 12])
def test_random_trees(runner, kind):
    model = models.every_kind(features=features_of(runner))[kind]
    check(runner, model, loaded(runner, model, models.random_rows(models.columns_of(model))), style="plain")


@pytest.mark.parametrize(
    "case",
    [
        lambda: real_case("penguins", (("prune", "none"),)),
        lambda: real_case("penguins", (("algorithm", "c45"), ("by", "island"))),
        lambda: event_case("cart"),
        lambda: event_case("c45"),
    ],
    ids=["penguins", "penguins by island", "events", "events c45"],
)
def test_trained_trees_on_old_and_new_rows(runner, case):
    tree, rows, _ = case()
    check(runner, tree._model, loaded(runner, tree._model, rows), style="plain")


@only_in("duckdb", "sqlite", "postgres", "mysql", "clickhouse", "bigquery")
@pytest.mark.parametrize("name", [name for name in EDGES if name != "hostile text"])
def test_every_training_row_of_the_edge_cases(runner, name):
    model = edge_tree(name)._model
    if runner.holds(model.features[0]):
        rows = runner.load(model.features, [{"x": x} for x, _ in EDGES[name][1]])
        check(runner, model, rows, outputs=("node",), style="plain")
    else:
        assert (runner.dialect, name) == ("sqlite", "next decimal")


def test_short_numbers_are_read_to_the_last_bit(runner):
    rng = random.Random(0)
    cuts = sorted(
        {round(rng.uniform(-1, 1) * 10 ** rng.randint(-3, 6), rng.randint(0, 12)) for _ in range(400)}
    )
    root = leaf(1, 0)
    for cut in reversed(cuts):
        root = split(0, cut, leaf(0, 1), root)
    rows = runner.load([X], [{"x": x} for cut in cuts if cut for x in (cut, math.nextafter(cut, math.inf))])
    check(runner, build(root), rows, outputs=("node",), style="plain")


def test_text_in_answers_and_comments_stays_text(runner):
    classes = (*models.HOSTILE, "a */ b", "x\rEND --", "100%", "a;b")
    model = replace(models.chain(len(classes) - 1, n_classes=len(classes)), classes=classes)
    rows = runner.load([X], [{"x": float(x)} for x in range(len(classes))])
    assert check(runner, model, rows, outputs=("prediction",), style="plain") == [[each] for each in classes]
    assert runner.select([to_sql(build(leaf(0, 1), classes=classes[-4:-2]), runner.dialect, style="plain")])[
        0
    ] == ["x\rEND --"]


def test_names_are_bare_only_where_the_engine_takes_them_so(runner):
    usual = (
        "age year month day status class level name type value state count size number text first last Sex"
    )
    names = [*usual.split(), *sorted(KEYWORDS)[::25], "user", "current_date", "2nd", "好瓜"]
    features = [replace(X, name=name) for name in dict.fromkeys(names)]
    root = leaf(1, 0)
    for at in range(len(features)):
        root = split(at, 0.5, root, leaf(0, 1), missing=at % 2)
    rows = runner.load(features, [{c.name: float(c is one) for c in features} for one in features])
    check(runner, build(root, features), rows, outputs=("node",), style="plain")
