"""The options of `train` and `cv`: those of `sqltree.train`, with dashes."""

import re
import sys
from dataclasses import asdict, dataclass
from typing import Annotated, Any

import sqltree
from sqltree.cli.options import Source, assignments, given, items, option
from sqltree.errors import SqlTreeError

_COLUMNS, _GROWING, _PRUNING, _RUN = "Columns", "Growing", "Pruning", "Resources"


@dataclass
class Learning:
    features: Annotated[
        list[str] | None, option(_COLUMNS, "LIST", "Columns to use; default: all. Their order breaks ties.")
    ] = None
    exclude: Annotated[list[str] | None, option(_COLUMNS, "LIST", "Columns to leave out.")] = None
    categorical: Annotated[
        list[str] | None,
        option(_COLUMNS, "LIST", "Columns to treat as categories although they hold numbers."),
    ] = None
    ordered: Annotated[
        list[str] | None,
        option(_COLUMNS, "COL=LIST", "A column's categories from the lowest, as in grade=A,B,C. Repeatable."),
    ] = None
    date_parts: Annotated[
        list[str] | None,
        option(_COLUMNS, "[COL=]LIST", "Add quarter, month, day, weekday or hour of dates as features."),
    ] = None
    task: Annotated[str | None, option(_COLUMNS, "TASK", "auto (default), classification or regression.")] = (
        None
    )
    classes: Annotated[
        list[str] | None, option(_COLUMNS, "LIST", "The class order; default: sorted. Ties go to the first.")
    ] = None
    weight: Annotated[str | None, option(_COLUMNS, "COL", "A column of row weights.")] = None
    class_weight: Annotated[
        str | None, option(_COLUMNS, "WEIGHTS", "balanced, or a list such as yes=5,no=1.")
    ] = None
    by: Annotated[str | None, option(_COLUMNS, "COL", "Grow a tree for each value of this column.")] = None

    algorithm: Annotated[str | None, option(_GROWING, "NAME", "The preset: cart (default), c45 or id3.")] = (
        None
    )
    criterion: Annotated[
        str | None, option(_GROWING, "NAME", "gini, gain (or entropy), gain_ratio, squared_error or poisson.")
    ] = None
    categorical_splits: Annotated[str | None, option(_GROWING, "KIND", "binary or multiway.")] = None
    missing: Annotated[str | None, option(_GROWING, "RULE", "learn or fractional.")] = None
    max_depth: Annotated[int | None, option(_GROWING, "N", "The most edges from the root to a leaf.")] = None
    max_leaves: Annotated[int | None, option(_GROWING, "N", "Keep the best-first tree of this size.")] = None
    min_gain: Annotated[float | None, option(_GROWING, "X", "The least fall in impurity for a split.")] = None
    min_samples_split: Annotated[
        str | None, option(_GROWING, "SIZE", "The least weight to split, or a share such as 5%.")
    ] = None
    min_samples_leaf: Annotated[
        str | None, option(_GROWING, "SIZE", "The least weight in a branch, or a share such as 5%.")
    ] = None
    first_splits: Annotated[
        list[str] | None, option(_GROWING, "LIST", "Force the top levels, as in region,income:50000.")
    ] = None
    monotonic: Annotated[
        list[str] | None, option(_GROWING, "LIST", "The prediction only rises, or falls: income:+,debt:-.")
    ] = None
    max_bins: Annotated[
        int | None, option(_GROWING, "N", "Try only so many thresholds; a single tree tries all.")
    ] = None
    seed: Annotated[int | None, option(_GROWING, "N", "Decides folds, holdouts and draws.")] = None

    prune: Annotated[str | None, option(_PRUNING, "WAY", "none, pre, post, error or cost_complexity.")] = None
    validation: Annotated[
        str | None, option(_PRUNING, "DATA|X", "Validation data, or the fraction of rows to hold out.")
    ] = None
    validation_table: Annotated[str | None, option(_PRUNING, "NAME", "A table of validation data.")] = None
    confidence: Annotated[float | None, option(_PRUNING, "X", "With error; default: 0.25.")] = None
    ccp_alpha: Annotated[
        float | None, option(_PRUNING, "X", "The strength of cost_complexity; default: chosen for you.")
    ] = None
    pruning_risk: Annotated[
        str | None, option(_PRUNING, "RISK", "What that choice minimises: error, brier or log_loss.")
    ] = None
    smoothing: Annotated[
        float | None, option(_PRUNING, "X", "Shrink predictions toward the ancestors'; 0 for none.")
    ] = None
    prune_ties: Annotated[
        bool | None,
        option(
            _PRUNING, None, "With post: prune where accuracy stays equal.", "--prune-ties/--no-prune-ties"
        ),
    ] = None
    min_validation_gain: Annotated[
        float | None, option(_PRUNING, "X", "With pre: the rise in accuracy that a split must exceed.")
    ] = None

    progress: Annotated[
        bool, option(_RUN, None, "Draw a progress bar on a terminal.", "--progress/--no-progress")
    ] = True
    trace: Annotated[bool, option(_RUN, None, "Print each SQL statement on standard error.", "--trace")] = (
        False
    )

    def keywords(self, source: Source, db: str) -> dict[str, Any]:
        options = asdict(self)
        for name in ("features", "exclude", "categorical", "classes"):
            options[name] = items(options[name])
        options["ordered"] = _lists(self.ordered, "--ordered", "grade=A,B,C")
        options["date_parts"] = _date_parts(self.date_parts)
        options["first_splits"] = self.first_splits and list(
            map(_first_split, items(self.first_splits) or ())
        )
        options["monotonic"] = _directions(items(self.monotonic))
        options["class_weight"] = _class_weights(self.class_weight)
        options["validation"] = self._validation(source)
        options["con"] = source.con(db, needed=options.pop("validation_table") is not None)
        options["trace"] = _print_statement if self.trace else None
        return given(**options)

    def _validation(self, source: Source) -> object:
        if self.validation is None:
            return None if self.validation_table is None else sqltree.Table(self.validation_table)
        if self.validation_table is not None:
            raise SqlTreeError("--validation and --validation-table cannot be given together. Choose one.")
        try:
            return float(self.validation)
        except ValueError:
            return source.files([self.validation])


def _lists(texts: list[str] | None, flag: str, example: str) -> dict[str, list[str] | None] | None:
    found = assignments(texts, flag, example)
    return None if found is None else {name: items([text]) for name, text in found.items()}


def _date_parts(texts: list[str] | None) -> object:
    if texts and any("=" in text for text in texts):
        return _lists(texts, "--date-parts", "opened=month,weekday")
    return items(texts)


def _first_split(item: str) -> object:
    """`income`, `income:50000` or `region:north|south`. A time has colons too, so the first counts."""
    name, *value = re.split("<=|[:=]", item, maxsplit=1)
    if not value:
        return name
    values = [each.strip() for each in value[0].split("|")]
    return name.strip(), values if len(values) > 1 else values[0]


def _directions(entries: list[str] | None) -> dict[str, int] | None:
    if entries is None:
        return None
    directions: dict[str, int] = {}
    for entry in entries or [""]:
        found = re.fullmatch(r"(.*\S)\s*[:=]\s*([+-]1?|[10])", entry)
        if not found:
            raise SqlTreeError(
                f"--monotonic takes items such as income:+ or debt:-, and {entry!r} is not one."
            )
        name, sign = found.groups()
        if name in directions:
            raise SqlTreeError(f"--monotonic names {name!r} twice.")
        directions[name] = int(f"{sign}1" if sign in "+-" else sign)
    return directions


def _class_weights(text: str | None) -> str | dict[str, float] | None:
    if text is None or text == "balanced":
        return text
    weights = {}
    for item in items([text]) or [""]:
        label, equals, weight = item.rpartition("=")  # A class such as <=50K holds the sign too.
        try:
            weights[label.strip()] = float(weight if equals else "")
        except ValueError:
            raise SqlTreeError(
                f"--class-weight takes 'balanced' or a list such as yes=5,no=1, and {item!r} is neither."
            ) from None
    return weights


def _print_statement(sql: str) -> None:
    print(f"{sql};\n", file=sys.stderr)
