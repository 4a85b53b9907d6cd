"""What a tree and an ensemble both do: predict, export as SQL, and save."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from sqltree import score, store
from sqltree.api.dbt import write_dbt
from sqltree.api.evaluating import Evaluable
from sqltree.api.inputs import Columns, Sheet, opened
from sqltree.api.reporting import write_report
from sqltree.data import Data, Table
from sqltree.model import Model
from sqltree.model.naming import checked_names, renamed
from sqltree.score.export.dbt import Additions
from sqltree.score.export.exporter import Export
from sqltree.sql.dialects import dialect_named
from sqltree.store import Database

Codes = Mapping[str, str] | None


class Predictor(Evaluable):
    """A trained model: a `Tree` or an `Ensemble`.

    It is immutable, holds no connection and can be pickled. Scoring data needs only the columns that the
    model tests, in any order. Methods that take `data` share these options:

        con: The DuckDB connection or file, or the SparkSession, through which it is read.
        columns: The data's names for columns that the model calls otherwise, as {"model name": "name here"}.
        sheet: The sheet to read, where the data is an Excel workbook.
        backend: "pandas", "polars" or "arrow": the kind of table that answers come in.
    """

    # Scoring

    def predict(
        self,
        data: Data,
        *,
        con: object = None,
        columns: Columns = None,
        sheet: Sheet = None,
        backend: str = "pandas",
    ) -> pd.Series[Any] | Any:
        """Each row's prediction, in input order and the target's own type. A DataFrame's index is kept."""
        return self._answer(score.predict, data, con, columns, sheet, backend)

    def predict_proba(
        self,
        data: Data,
        *,
        con: object = None,
        columns: Columns = None,
        sheet: Sheet = None,
        backend: str = "pandas",
    ) -> pd.DataFrame | Any:
        """Each row's class probabilities, with a column for each of `classes`.

        Under `class_weight` they are those of the reweighted world, and not real rates.
        """
        return self._answer(score.predict_proba, data, con, columns, sheet, backend)

    def predict_interval(
        self,
        data: Data,
        *,
        con: object = None,
        columns: Columns = None,
        sheet: Sheet = None,
        backend: str = "pandas",
    ) -> pd.DataFrame | Any:
        """For each row, the 5, 50 and 95% quantiles of its target, and the standard deviation of its error.

        The columns are `q05`, `q50`, `q95` and `std`. They come from the errors on held-out rows, and the
        interval contains the prediction. `evaluate` tells how many rows it covers.
        """
        return self._answer(score.predict_interval, data, con, columns, sheet, backend)

    def explain(
        self,
        data: Data,
        *,
        con: object = None,
        columns: Columns = None,
        sheet: Sheet = None,
        backend: str = "pandas",
    ) -> pd.Series[str] | Any:
        """Each row's path in words, saying where a missing or unseen value decided the way.

        An ensemble has no one path, and names the row's largest `contributions`.
        """
        return self._answer(score.explain, data, con, columns, sheet, backend)

    def reasons(
        self,
        data: Data,
        top: int = 3,
        *,
        method: str = "path",
        codes: Codes = None,
        con: object = None,
        columns: Columns = None,
        sheet: Sheet = None,
        backend: str = "pandas",
    ) -> pd.DataFrame | Any:
        """The `top` conditions that raised each row's probability of the positive class, or its value.

        The columns are `reason_1`, `reason_2` and so on, the strongest first. A row may have fewer.
        An ensemble gives the row's values of the features with the highest `contributions`, and so does a
        tree with `codes` or method="shap".

        Args:
            method: As for `contributions`.
            codes: Your own reason code for each feature. Features that share one are added up.
        """
        ask = partial(score.top_reasons, top=top, method=method, codes=codes)
        return self._answer(ask, data, con, columns, sheet, backend)

    def contributions(
        self,
        data: Data,
        label: object = None,
        *,
        method: str = "path",
        con: object = None,
        columns: Columns = None,
        sheet: Sheet = None,
        backend: str = "pandas",
    ) -> pd.DataFrame | Any:
        """What each feature adds to each row's score, and last the `base`. A row's columns sum to its score.

        The score is a probability or a predicted number, but in boosting the sum before the link, such as
        log odds.

        Args:
            label: The class whose score is meant. By default the positive class, else the predicted one.
            method: "path" credits each step down a tree to the feature that it tests (Saabas). "shap" gives
                the exact Shapley values of path-dependent TreeSHAP, and takes longer.
        """
        ask = partial(score.contributions, label=label, method=method)
        return self._answer(ask, data, con, columns, sheet, backend)

    def score_into(
        self,
        data: Data,
        output: str | os.PathLike[str] | Table,
        probabilities: bool | Literal["positive"] = False,
        node: bool = False,
        explain: bool = False,
        prefix: str = "",
        replace: bool = False,
        *,
        reasons: int | None = None,
        interval: bool = False,
        contributions: bool = False,
        method: str = "path",
        codes: Codes = None,
        spreadsheet_safe: bool = True,
        con: object = None,
        columns: Columns = None,
        sheet: Sheet = None,
        threads: int | None = None,
        memory_limit: str | None = None,
    ) -> int:
        """Writes the input's columns and `prediction` to a file or `Table`, and returns the number of rows.

        No row passes through Python, and the output appears whole or not at all.

        Args:
            probabilities: Add `probability_<class>` for each class; or with "positive", for the positive
                class alone, if there is one.
            node: Add `node_id`, as `apply` gives it.
            explain: Add `reason`, as `explain` gives it.
            prefix: Put this before the name of each added column, to avoid a clash with an input column.
            replace: Overwrite an existing output.
            reasons: Add so many columns from `reason_1` on, as the method `reasons` gives them.
            interval: Add `q05`, `q50`, `q95` and `std`, as `predict_interval` gives them.
            contributions: Add `contribution_<feature>` for each feature, and `contribution_base`.
            method: How contributions, and the reasons that rank them, are found.
            codes: As for `reasons`.
            spreadsheet_safe: In CSV, put an apostrophe before text that a spreadsheet would run as a formula.
        """
        running = {"threads": threads, "memory_limit": memory_limit, "writable": isinstance(output, Table)}
        with opened(data, con, sheet, columns, self._model, **running) as (engine, data):
            return score.score_into(
                engine,
                self._model,
                data,
                output,
                probabilities=probabilities,
                node=node,
                explain=explain,
                reasons=reasons,
                interval=interval,
                contributions=contributions,
                method=method,
                codes=codes,
                prefix=prefix,
                replace=replace,
                spreadsheet_safe=spreadsheet_safe,
            )

    def to_sql(
        self,
        dialect: str = "duckdb",
        output: str | Sequence[str] = "prediction",
        *,
        label: object = None,
        table: str | None = None,
        blend: bool = True,
        columns: Columns = None,
        style: str = "exact",
        case_sensitive: bool | None = None,
        top: int | None = None,
        method: str = "path",
        codes: Codes = None,
    ) -> str:
        """One SQL expression over the feature columns that gives the model's own answer.

        Args:
            dialect: duckdb, sqlite, postgres, mysql, clickhouse, spark, bigquery, snowflake or tsql.
            output: "prediction", "node", or "probability" of the class `label`; for regression also
                "q05", "q50", "q95" or "std", as `predict_interval` gives them. "score" is what the
                `contributions` sum to. "reasons" and "contributions" give named columns, to follow SELECT,
                as does a list of several outputs.
            top: How many reasons; by default 3. `method` and `codes` are as for `reasons`.
            table: Give a whole SELECT from this table, or from a template such as "{{ ref('orders') }}".
            blend: False gives a fractional tree's single CASE, where missing takes the heaviest branch.
            columns: The table's names for columns that the model calls otherwise.
            style: "plain" gives the CASE that a person would write: bare constants, guards only for NULL,
                and a comment on each leaf. NaN and text then compare as the engine compares them.
            case_sensitive: Whether the table's names were created in quotes, and so keep their case.
                By default they were not in Snowflake, and were in PostgreSQL.
        """
        return score.to_sql(
            self._renamed(columns),
            dialect,
            output,
            label=label,
            table=table,
            blend=blend,
            style=style,
            case_sensitive=case_sensitive,
            top=top,
            method=method,
            codes=codes,
            original=self._model,
        )

    def _renamed(self, columns: Columns) -> Model:
        return self._model if columns is None else renamed(self._model, checked_names(self._model, columns))

    def to_dbt(
        self,
        folder: str | os.PathLike[str],
        name: str,
        *,
        ref: str | None = None,
        source: str | None = None,
        macro: bool = False,
        dialect: str = "duckdb",
        style: str = "exact",
        probabilities: bool = False,
        node: bool = False,
        interval: bool = False,
        reasons: int | None = None,
        method: str = "path",
        codes: Codes = None,
        blend: bool = True,
        columns: Columns = None,
        case_sensitive: bool | None = None,
        replace: bool = False,
    ) -> list[Path]:
        """Writes a dbt macro, a model that calls it, their YAML and a data test, and returns the paths.

        The model adds `prediction`, and the positive class's probability, to the rows of `ref` or `source`.
        The test fails where the warehouse answers some made-up rows otherwise than this model does.
        Other options are those of `to_sql` and `score_into`.

        Args:
            folder: A dbt project, or a folder of its models.
            ref: The dbt model or seed to score.
            source: Or else the source, as "source.table".
            macro: Write no model, only the macro `sqltree_<name>` for models of your own.
        """
        names = {} if columns is None else checked_names(self._model, columns)
        export = Export(renamed(self._model, names), dialect_named(dialect, style, case_sensitive), blend)
        additions = Additions(probabilities, node, interval, reasons, method, codes)
        rows = {"ref": ref, "source": source}
        return write_dbt(self._model, names, export, folder, name, additions, macro, replace, **rows)

    # Keeping

    def report(
        self,
        path: str | os.PathLike[str],
        data: Data | None = None,
        *,
        title: str | None = None,
        replace: bool = False,
        con: object = None,
        columns: Columns = None,
        sheet: Sheet = None,
    ) -> None:
        """Writes one HTML page that needs no network. `replace` overwrites an earlier report.

        Given `data`, the page also shows drift and, where the data holds the target, the evaluation.
        """
        write_report(self._model, path, data, title, replace, con, sheet, columns)

    def save(self, db: Database, name: str, replace: bool = False) -> None:
        """Stores the model as rows in the `sqltree_*` tables of `db`, a DuckDB file's path or a connection.

        It is all or nothing, and also creates the macros `sqltree_predict_<name>` and, where there is a
        positive class, `sqltree_probability_<name>`. A name is made of letters,
        digits and underscores, and one that is taken is refused unless `replace` is true.
        """
        store.save(db, name, self._model, replace=replace)
