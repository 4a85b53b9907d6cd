"""An ensemble as text."""

from dataclasses import replace

import pytest

import sqltree
from sqltree import present
from sqltree.model import Column
from sqltree.model.ensemble import CurvePoint
from tests import ensembles
from tests.models import leaf, split

STUMP = split(0, 3.5, leaf(4, 1), leaf(0, 3))


def test_a_forest():
    assert str(sqltree.Ensemble(ensembles.forest([STUMP, STUMP]))).splitlines() == [
        "y: classification forest, 2 trees, 4 leaves, depth 1",
        "Positive class: b.",
        "Held out, 20 random rows, out of bag: accuracy 85%, Brier score 0.3.",
        "",
        "Learning curve: held-out Brier score by trees",
        "1  0.5  " + "█" * 30,
        "2  0.3  " + "█" * 18,
        "",
        "Importance on training rows",
        "x  100%  " + "█" * 30,
    ]


def test_a_long_curve_keeps_its_ends_and_the_round_where_training_stopped():
    model = ensembles.random_boosted(0, n_rounds=77, n_nodes=3, n_classes=3)
    head, curve, _ = present.to_text(model).split("\n\n")
    assert "231 trees in 77 rounds" in head
    rounds = {int(line.split()[0]): line for line in curve.splitlines()[1:]}
    assert (min(rounds), max(rounds)) == (0, 79)
    assert len(rounds) <= 11
    assert [number for number, line in rounds.items() if line.endswith("kept up to here")] == [77]


@pytest.mark.parametrize("losses", [(), (0.0, 0.0), (-1.0, -2.5)])
def test_a_curve_that_is_absent_flat_or_negative(losses):
    model = ensembles.boosted([leaf(5, 0.5)], link="exp")
    curve = tuple(map(CurvePoint._make, enumerate(losses)))
    text = present.to_text(replace(model, ensemble=replace(model.ensemble, curve=curve), held_out=None))
    assert "No rows were held out" in text
    assert ("Learning curve" in text) == bool(losses)
    assert text.count("█") == (30 if any(losses) else 0)


def test_names_stay_text():
    model = ensembles.forest([STUMP], [Column("[red]\x1b[2J", "numeric", "DOUBLE")])
    assert present.to_rich(model).plain == present.to_text(model)
    assert "[red]" in present.to_text(model)
    assert "\x1b" not in present.to_text(model)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("to_svg", r"tree\(0\).to_svg"),
        ("rules", r"tree\(0\).rules"),
        ("refit", "again"),
        ("apply", "contrib"),
    ],
)
def test_what_only_a_tree_has_is_refused_with_advice(name, advice):
    forest = sqltree.Ensemble(ensembles.forest([STUMP]))
    assert not hasattr(forest, name)
    with pytest.raises(sqltree.SqlTreeError, match=advice):
        getattr(forest, name)
