"""The options of reasons and contributions, and the commands `effects` and `evaluate-by`."""

from dataclasses import dataclass
from typing import Annotated, Any

import sqltree
from sqltree.cli.console import print_frame, say, working
from sqltree.cli.deciding import Positive
from sqltree.cli.options import (
    DEFAULT_DB,
    Columns,
    Db,
    Json,
    Name,
    Paths,
    Source,
    Weighting,
    assignments,
    items,
    option,
    renames,
)

_PANEL = "Reasons and contributions"


@dataclass
class Attribution:
    method: Annotated[str, option(_PANEL, "METHOD", "path (the default), or shap for exact TreeSHAP.")] = (
        "path"
    )
    codes: Annotated[
        list[str] | None, option(_PANEL, "LIST", "Your reason code for each feature, as in age=R1,tenure=R1.")
    ] = None

    def keywords(self) -> dict[str, Any]:
        return {"method": self.method, "codes": assignments(items(self.codes), "--codes", "age=R1,income=R2")}


def effects(
    *,
    name: Name,
    data: Paths = None,
    features: Annotated[list[str] | None, option(None, "LIST", "The features; default: all.")] = None,
    label: Annotated[str | None, option(None, "CLASS", "The class; default: the positive one.")] = None,
    weighting: Weighting,
    as_json: Json = False,
    columns: Columns = None,
    db: Db = DEFAULT_DB,
    source: Source,
) -> None:
    """Partial dependence: the mean prediction if every row had one value of a feature."""
    rows, model = source.data(data), sqltree.load(db, name)
    with working("Scoring"):
        table = model.effects(
            rows,
            items(features),
            label=label,
            weight=weighting.chosen(),
            columns=renames(columns),
            con=source.con(db),
        )
    print_frame(table, as_json)


def evaluate_by(
    *,
    name: Name,
    data: Paths = None,
    by: Annotated[str, option(None, "COL", "The column, which need not be a feature.", "--by")],
    positive: Positive = None,
    weighting: Weighting,
    as_json: Json = False,
    columns: Columns = None,
    db: Db = DEFAULT_DB,
    source: Source,
) -> None:
    """Measure a model for each value of a column, with 95% intervals."""
    rows, model = source.data(data), sqltree.load(db, name)
    with working("Evaluating"):
        table = model.evaluate_by(
            rows,
            by,
            positive=positive,
            weight=weighting.chosen(),
            columns=renames(columns),
            con=source.con(db),
        )
    if weight := table.attrs["weight"]:
        say(f"Rows are weighted by {weight!r}.")
    print_frame(table, as_json)
