"""Choosing whom to act on: the options of a decision, and the commands `gains` and `decide`."""

from dataclasses import dataclass
from decimal import ROUND_FLOOR, Decimal
from typing import Annotated, Any

import sqltree
from sqltree.cli.console import print_frame, print_model, say, working
from sqltree.cli.options import (
    DEFAULT_DB,
    Columns,
    Db,
    Json,
    Name,
    Paths,
    Source,
    Weighting,
    given,
    items,
    option,
    renames,
)
from sqltree.errors import SqlTreeError

_PANEL = "Decision"

Positive = Annotated[str | None, option(_PANEL, "CLASS", "The class of interest; default: the rarer of two.")]


@dataclass
class Decision:
    positive: Positive = None
    threshold: Annotated[
        float | None, option(_PANEL, "X", "The least probability at which that class is predicted.")
    ] = None
    costs: Annotated[
        list[str] | None, option(_PANEL, "LIST", "Each ACTUAL:PREDICTED=COST, such as yes:no=10,no:yes=1.")
    ] = None

    def keywords(self) -> dict[str, Any]:
        return given(positive=self.positive, threshold=self.threshold, costs=_costs(items(self.costs)))


def gains(
    *,
    name: Name,
    data: Paths = None,
    positive: Positive = None,
    weighting: Weighting,
    as_json: Json = False,
    columns: Columns = None,
    db: Db = DEFAULT_DB,
    source: Source,
) -> None:
    """For each cut-off, the share of rows and of positives that it flags, and their precision and lift."""
    from sqltree.model.segments import REWEIGHTED

    rows, tree = source.data(data), sqltree.load(db, name)
    with working("Ranking"):
        table = tree.gains(
            rows, positive=positive, weight=weighting.chosen(), columns=renames(columns), con=source.con(db)
        )
    say(f"Positive class: {tree.positive if positive is None else positive}.")
    if weight := table.attrs["weight"]:
        say(f"Rows are weighted by {weight!r}.")
    if tree.options.get("class_weight"):
        say(REWEIGHTED)
    if not as_json:
        cutoffs = table["threshold"].tolist()
        table = table.assign(threshold=list(map(_typable, cutoffs, [*cutoffs[1:], -1.0])))
    print_frame(table, as_json)


def decide(
    *,
    model: Name,
    name: Annotated[
        str | None, option(None, "NEW", "Save under this name; default: the model's own.", "--name")
    ] = None,
    replace: Annotated[bool, option(None, None, "Overwrite a model of that name.", "--replace")] = False,
    decision: Decision,
    db: Db = DEFAULT_DB,
) -> None:
    """Save a model under another threshold or other costs, without training again, and print it."""
    tree = sqltree.load(db, model).with_decision(**decision.keywords())
    name = model if name is None else name
    tree.save(db, name, replace)
    say(f"Saved as {name!r} in {db}.")
    print_model(tree)


def _typable(cutoff: float, below: float) -> str:
    """Rounded down, and above the next cut-off, so that given as --threshold it flags the same rows."""
    for places in range(4, 15):
        short = Decimal(f"{cutoff:.15f}").quantize(Decimal(10) ** -places, ROUND_FLOOR)
        if float(short) > below:
            break
    return f"{short:f}"


def _costs(entries: list[str] | None) -> dict[tuple[str, str], float] | None:
    if entries is None:
        return None
    costs: dict[tuple[str, str], float] = {}
    for entry in entries or [""]:
        pair, _, cost = entry.rpartition("=")  # A class such as <=50K holds the sign too.
        try:
            actual, predicted = (label.strip() for label in pair.split("->" if "->" in pair else ":"))
            value = float(cost)
        except ValueError:
            raise SqlTreeError(
                f"--costs takes items of the form ACTUAL:PREDICTED=COST, such as yes:no=10, not {entry!r}. "
                "Where a class holds a colon, write ACTUAL->PREDICTED=COST."
            ) from None
        if costs.setdefault((actual, predicted), value) is not value:
            raise SqlTreeError(f"--costs gives {pair!r} twice.")
    return costs
