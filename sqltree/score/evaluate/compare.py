"""Runs two models on the same rows, and finds where their predictions differ."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from sqltree.data import Data
from sqltree.data.profile import work_relation
from sqltree.data.scoring import open_scoring
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError
from sqltree.model import TIE, Model
from sqltree.model.rules import rules
from sqltree.score.evaluate.comparison import Comparison
from sqltree.score.evaluate.evaluation import Evaluation
from sqltree.score.evaluate.labelled import Labelled, Weight, weight_columns, weight_in
from sqltree.score.evaluate.metrics import evaluation_of
from sqltree.score.run.ensemble_scorer import scorer_for
from sqltree.score.run.pairs import paired
from sqltree.score.run.predictions import class_values
from sqltree.score.run.reading import open_data, target_column
from sqltree.score.run.scorer import Scorer, needed_columns

_KEYS = ["stop_a", "stop_b", "label_a", "label_b", "n_rows", "n_known"]
_CLASSES = ["n_right_a", "n_right_b"]
_VALUES = ["n_changed", "prediction_a", "prediction_b", "outcome"]


def compare(engine: Engine, a: Model, b: Model, data: Data, weight: Weight = None) -> Comparison:
    if a.task != b.task or a.target.name.casefold() != b.target.name.casefold():
        raise SqlTreeError(
            f"The first model is a {a.task} of {a.target.name!r} and the second a {b.task} of "
            f"{b.target.name!r}, so their predictions cannot be compared."
        )
    rows_a, rows_b = _read(engine, a, b, data, weight)
    first, second = rows_a.scorer, rows_b.scorer
    is_regression = a.task == "regression"
    carry = {"y_a": rows_a.target, "y": rows_b.target}
    counting = engine.render(
        "score/evaluate/compare.sql",
        paired=paired(first, second, ["value" if is_regression else "label"], carry, prediction=True),
        is_regression=is_regression,
        actual_a=first.actual("y_a"),
        actual_b=second.actual(),
        tie=TIE,
    )
    cells = pd.DataFrame(engine.rows(counting), columns=_KEYS + (_VALUES if is_regression else _CLASSES))
    if cells.empty:
        raise SqlTreeError("The data has no rows to compare the models on.")
    changes = None
    if is_regression:
        cells = cells.astype({"outcome": float})
    else:
        cells, changes = _with_classes(cells, class_values(a), class_values(b))
    has_target = bool(cells["n_known"].any())
    if has_target:
        rows_a.check_weights()
    return Comparison(
        n_rows=int(cells["n_rows"].sum()),
        n_changed=int(cells["n_changed"].sum()),
        a=evaluation_of(rows_a) if has_target else None,
        b=_for_positive_of(a, rows_b) if has_target else None,
        changes=changes,
        segments=_segments(cells, first, second),
    )


def _for_positive_of(a: Model, rows: Labelled) -> Evaluation:
    """The default positive class is the rarer, which can change between trainings. Both take A's."""
    if a.positive is None:
        return evaluation_of(rows)
    positive = class_values(a)[a.positive]
    same = [at for at, each in enumerate(class_values(rows.scorer.model)) if not _differ(positive, each)]
    return evaluation_of(rows, *same[:1])


def _differ(first: object, second: object) -> bool:
    return first != second and str(first) != str(second)


def _read(engine: Engine, a: Model, b: Model, data: Data, weight: Weight) -> tuple[Labelled, Labelled]:
    """Opens the data once, so that both see the same rows of a sample, and types it as each model needs.

    Both are weighted alike: by default by A's column or, where the data lacks that, by B's.
    """
    needed, optional = weight_columns(weight, a, b)
    others = [column.name for column in (*needed, *optional, b.target)]
    opened = open_scoring(engine, data, [*needed_columns(a), *needed_columns(b), a.target], others)
    of_a = open_data(engine, a, opened, needed, [*optional, target_column(a)])[1]
    of_b = open_data(engine, b, opened, optional=[target_column(b)])[1]
    columns: dict[str, str] = {}
    names = []
    for side, model, scoring in (("first", a, of_a), ("second", b, of_b)):
        no_target = f"CAST(NULL AS {'STRING' if model.classes else 'DOUBLE'})"
        typed = {model.target.name: no_target, **scoring.typed}
        names.append({name: f"{side}{at}" for at, name in enumerate(typed)})
        columns |= {names[-1][name]: sql for name, sql in typed.items()}
    relation = work_relation(engine, of_a.relation, columns, materialise=not of_a.source.is_cheap)
    name = weight_in(of_a, [*needed, *optional])
    first, second = (
        Labelled(
            scorer_for(engine, model, relation, own),
            own[model.target.name],
            names[0][name] if name else None,
            name,
        )
        for model, own in zip((a, b), names, strict=True)
    )
    return first, second


def _with_classes(
    cells: pd.DataFrame, of_a: Sequence[Any], of_b: Sequence[Any]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The models may order their classes differently, or hold 1 as 1.0 or as text."""
    pairs = [
        (of_a[first], of_b[second]) for first, second in zip(cells["label_a"], cells["label_b"], strict=True)
    ]
    is_changed = [_differ(first, second) for first, second in pairs]
    counts = cells.pivot_table("n_rows", "label_a", "label_b", aggfunc="sum", fill_value=0)
    counts = counts.reindex(range(len(of_a)), fill_value=0).reindex(columns=range(len(of_b)), fill_value=0)
    counts = counts.set_axis(pd.Index(of_a, name="a")).set_axis(pd.Index(of_b, name="b"), axis="columns")
    before, after = zip(*pairs, strict=True)
    return cells.assign(
        n_changed=cells["n_rows"] * is_changed, prediction_a=before, prediction_b=after
    ), counts


def _segments(cells: pd.DataFrame, first: Scorer, second: Scorer) -> pd.DataFrame:
    """In a regression, a change is as large as its rows times their mean move."""
    is_regression = first.model.task == "regression"
    changed = cells[cells["n_changed"] > 0]
    size = changed["n_changed"]
    if is_regression:
        size = changed["n_rows"] * (changed["prediction_b"] - changed["prediction_a"]).abs()
    changed = changed.loc[size.sort_values(ascending=False, kind="stable").index]
    names = ["n_changed", "prediction_a", "prediction_b", "n_known"]
    segments = changed[[*names, *(["outcome"] if is_regression else _CLASSES)]]
    for side, scorer in (("a", first), ("b", second)):
        if scorer.model.ensemble is not None:
            segments[f"tree_id_{side}"] = segments[f"node_id_{side}"] = None
            segments[f"rule_{side}"] = "all rows"
            continue
        paths = [rules(scorer.model, tree) for tree in scorer.model.trees]
        stops = [scorer.numbering.nodes[number - 1] for number in changed[f"stop_{side}"]]
        segments[f"tree_id_{side}"] = [tree_id for tree_id, _ in stops]
        segments[f"node_id_{side}"] = [node.id for _, node in stops]
        segments[f"rule_{side}"] = [paths[tree_id][node.id].text for tree_id, node in stops]
    return segments.reset_index(drop=True)
