"""Reads data and hands back what the learner or the scorer would see."""

from dataclasses import dataclass

from sqltree.data import read_scoring, read_training
from sqltree.engines.connect import connect
from sqltree.model.dataset import Dataset


@dataclass
class Read:
    dataset: Dataset
    columns: dict
    """Each feature's values by its name, and y, w, g and fold. Dates and times are given as text."""

    @property
    def types(self):
        return {column.name: column.sql_type for column in self.dataset.features}


def fetch(engine, relation, expressions):
    types = engine.describe(
        f"SELECT {', '.join(f'{e} AS v{i}' for i, e in enumerate(expressions))} FROM {relation}"
    )
    shown = []
    for expression, sql_type in zip(expressions, types.values(), strict=True):
        value = f"timezone('UTC', {expression})" if "ZONE" in sql_type else expression
        shown.append(f"CAST({value} AS VARCHAR)" if sql_type.startswith(("DATE", "TIME")) else value)
    rows = engine.rows(f"SELECT {', '.join(shown)} FROM {relation}")
    return [[row[at] for row in rows] for at in range(len(shown))]


def contents(engine, dataset):
    keys = list(engine.describe(f"SELECT * FROM {dataset.relation}"))
    names = [column.name for column in dataset.features] + keys[len(dataset.features) :]
    return Read(dataset, dict(zip(names, fetch(engine, dataset.relation, keys), strict=True)))


def trained(data, target="y", con=None, **options):
    with connect(con) as engine:
        return contents(engine, read_training(engine, data, target, **options))


def scored(data, *columns, con=None, **options):
    with connect(con) as engine:
        scoring = read_scoring(engine, data, columns, **options)
        values = fetch(engine, scoring.relation, list(scoring.typed.values()))
        return dict(zip(scoring.typed, values, strict=True))


def column_csv(cells, delimiter=","):
    """A file with these cells in the column x, and two classes in y."""
    return "".join(
        f"{x}{delimiter}{y}\n" for x, y in [("x", "y"), *((c, "ab"[i % 2]) for i, c in enumerate(cells))]
    )
