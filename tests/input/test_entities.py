"""Which column is taken for the entity, and which targets are too like counts to be taken for classes."""

import uuid

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")


def customers(name, keys, n_customers=120, n_visits=5):
    random = np.random.default_rng(0)
    who = np.repeat(np.arange(n_customers), n_visits)
    return pd.DataFrame(
        {
            name: [keys(each) for each in who.tolist()],
            "spend": random.normal(size=len(who)),
            "y": random.integers(0, 2, len(who)),
        }
    )


def left_out(frame, **options):
    return sqltree.train(frame, "y", max_depth=0, **options).load_report.left_out


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("customer_id", int),
        ("CustomerID", "C{:05}".format),
        ("id", int),
        ("patient", int),
        ("store_id", int),
        ("contact", "person{}@example.com".format),
        ("token", lambda number: str(uuid.uuid5(uuid.NAMESPACE_OID, str(number)))),
    ],
)
@pytest.mark.parametrize("how", ["unnamed", "excluded"])
def test_a_key_that_repeats_is_the_entity(name, keys, how):
    options = {"exclude": [name]} if how == "excluded" else {}
    reason = left_out(customers(name, keys), **options)[name]
    assert "entity" in reason
    assert "120 values in 600 rows" in reason


def test_text_with_attributes_of_its_own_is_the_entity():
    frame = customers("who", "Person {}".format)
    assert "who" not in left_out(frame)
    assert "entity" in left_out(frame.assign(income=np.repeat(np.arange(120) * 7.5, 5)))["who"]


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("zip_code", "Z{:04}".format),
        ("shop", "shop_{}".format),
        ("age", int),
        ("region_id", lambda n: n % 12),
    ],
)
def test_a_category_or_a_measurement_stays_a_feature(name, keys):
    assert left_out(customers(name, keys)) == {}


@pytest.mark.parametrize("option", ["features", "categorical"])
def test_a_listed_key_stays_a_feature(option):
    assert left_out(customers("customer_id", int), **{option: ["customer_id"]}) == {}


def with_target(frequencies, first=0):
    y = np.repeat(np.arange(len(frequencies)) + first, frequencies)
    return pd.DataFrame({"x": np.random.default_rng(0).normal(size=len(y)), "y": y})


@pytest.mark.parametrize("frequencies", [(900, 80, 9, 1), (5, 30, 300, 280, 90, 8), (40, 90, 250, 300, 120)])
def test_a_count_or_a_scale_needs_its_task(frequencies):
    frame = with_target(frequencies, first=1)
    with pytest.raises(SqlTreeError, match=r"one peak and a thin tail.*task='regression'"):
        sqltree.train(frame, "y")
    for task in ("regression", "classification"):
        assert sqltree.train(frame, "y", task=task, max_depth=0).task == task


@pytest.mark.parametrize(
    "frequencies", [(50, 50, 50), (216, 184, 491), (300, 20, 280, 30), (900, 20), (6, 3, 1)]
)
def test_class_codes_stay_classes(frequencies):
    assert sqltree.train(with_target(frequencies), "y", max_depth=0).task == "classification"
