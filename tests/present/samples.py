"""Models that are hard to show."""

from functools import cache

import numpy as np
import pandas as pd

import sqltree
from sqltree.model import Column
from tests.models import HOSTILE, build, leaf, split

LABELS = (
    *HOSTILE,
    " a",
    "a  b",
    "a b",
    "a\u200bb",
    "é",
    "e\u0301",
    "'a'",
    'a"b',
    "\\N",
    "&amp;",
    "&",
    "青绿",
    "\x1b[31mred\x1b]0;title\x07",
    "\x9b2J\x00\u202e",
    "[bold red]x[/]",
    ":smile:",
    "</script><script>alert(1)</script>",
    "<!--<script>",
    "<img src=x onerror=alert(1)>",
    "]]>",
    "**x** `y` _z_",
    "%%{init: {}}%%",
    "#35;",
    "1. item",
    "direction LR",
    "$$x$$",
    "fa:fa-car",
    "missing",
)
CITY = Column("city", "categorical", "VARCHAR")


def hostile():
    """A branch for each of LABELS, which predicts that same text; the names are as bad."""
    feature = Column('<i>"x"</i>\x1b[2J[/]', "categorical", "VARCHAR")
    leaves = [leaf(*(int(other == label) for other in LABELS)) for label in LABELS]
    root = split(0, [(label,) for label in LABELS], *leaves)
    return build(root, [feature], classes=LABELS, target=Column("</title><b>y", "categorical", "VARCHAR"))


def many_categories(multiway, count=50_000):
    names = [f"c{at:05}" for at in range(count)]
    if multiway:
        leaves = [leaf(1 + at % 7, at % 3) for at in range(len(names))]
        return build(split(0, [(name,) for name in names], *leaves), [CITY])
    return build(split(0, [tuple(names[::2]), tuple(names[1::2])], leaf(9, 1), leaf(1, 5)), [CITY])


def small():
    """Five nodes: `x <= 3.5`, and above that a split of cities in which missing values were seen."""
    cities = split(1, [("Bath, UK", "青绿"), ("Oslo",)], leaf(1, 9), leaf(4, 0), missing=1)
    return build(split(0, 3.5, leaf(6, 0), cities), [Column("x", "numeric", "DOUBLE"), CITY])


def churn(seed, n=1500):
    """Customers, of whom about a sixth leave. Each seed is another sample of one population."""
    random = np.random.default_rng(seed)
    tenure, calls = random.integers(1, 72, n), random.poisson(1.2, n)
    contract = random.choice(["monthly", "one year", "two years"], n)
    odds = np.exp(-2 + 2 * (contract == "monthly") - 0.05 * tenure + 0.6 * calls)
    columns = {"tenure": tenure, "calls": calls, "contract": contract, "charge": random.integers(20, 120, n)}
    return pd.DataFrame(columns | {"churn": np.where(random.random(n) < odds / (1 + odds), "yes", "no")})


@cache
def churn_tree():
    return sqltree.train(churn(0), "churn", max_depth=4)


@cache
def boosted():
    return sqltree.train_boosted(churn(0), "churn", n_trees=8, early_stopping=8, learning_rate=0.3)
