"""The options of `train` and `cv`: those of the table of options, with dashes."""

import re
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, make_dataclass
from typing import TYPE_CHECKING, Annotated, Any

import sqltree
from sqltree.cli.options import Source, assignments, given, items, option
from sqltree.errors import SqlTreeError, unknown
from sqltree.learn.options import SPECS, ModelKind

_KINDS: dict[ModelKind, str] = {
    "tree": "a single tree",
    "forest": "--ensemble forest",
    "boosted": "--ensemble boosted",
}
_OPTION_OF = {"patience": "early_stopping", "validation_table": "validation", "no_entity": "entity"}
"""The Python option behind each flag of another name."""


def _flag(name: str) -> tuple[str, Any, Any]:
    spec, dashed = SPECS[name], name.replace("_", "-")
    flags = [f"--{dashed}/--no-{dashed}"] if spec.kind.flag_type is bool else [f"--{dashed}"]
    annotated: Any = Annotated
    annotation = annotated[
        spec.kind.flag_type | None, option(spec.panel, spec.kind.metavar, spec.help, *flags)
    ]
    return name, annotation, field(default=None)


if TYPE_CHECKING:
    _Flags = object
else:
    _Flags = make_dataclass("_Flags", [_flag(name) for name, spec in SPECS.items() if spec.panel])


@dataclass
class Learning(_Flags):
    no_entity: Annotated[
        bool | None, option("Holding out", None, "Take no column for a customer's key.", "--no-entity")
    ] = None
    validation_table: Annotated[str | None, option("Holding out", "NAME", "A table of validation data.")] = (
        None
    )
    ensemble: Annotated[
        str | None, option("Ensembles", "KIND", "forest or boosted; default: a single tree.")
    ] = None
    patience: Annotated[
        int | None, option("Boosting", "N", "Stop after so many rounds without progress.")
    ] = None
    progress: Annotated[
        bool, option("Resources", None, "Draw a progress bar on a terminal.", "--progress/--no-progress")
    ] = True
    trace: Annotated[
        bool, option("Resources", None, "Print each SQL statement on standard error.", "--trace")
    ] = False

    def kind(self) -> ModelKind:
        """Refuses each flag that this kind of model lacks."""
        kinds: dict[str | None, ModelKind] = {None: "tree", "forest": "forest", "boosted": "boosted"}
        kind = kinds.get(None if self.ensemble is None else self.ensemble.lower())
        if kind is None:
            raise unknown("ensemble", self.ensemble, ["forest", "boosted"])
        for name, value in given(**asdict(self) | {"ensemble": None}).items():
            owners = SPECS[_OPTION_OF.get(name, name)].models
            if kind not in owners:
                flag = f"--{'no-' if value is False else ''}{name.replace('_', '-')}"
                raise SqlTreeError(
                    f"{flag} is for {' or '.join(_KINDS[each] for each in owners)}, "
                    f"and has no meaning for {_KINDS[kind]}."
                )
        return kind

    def keywords(self, source: Source, db: str) -> dict[str, Any]:
        flags = given(**asdict(self))
        options = {
            name: _PARSERS.get(name, items if isinstance(value, list) else _unchanged)(value)
            for name, value in flags.items()
            if name in SPECS
        }
        options["con"] = source.con(db, needed=self.validation_table is not None)
        options["trace"] = _print_statement if self.trace else None
        if self.no_entity:
            _refuse_both(flags, "entity", "--entity", "--no-entity")
            options["entity"] = False
        if self.validation_table is not None:
            _refuse_both(flags, "validation", "--validation", "--validation-table")
            options["validation"] = sqltree.Table(self.validation_table)
        elif isinstance(options.get("validation"), str):
            options["validation"] = source.files([flags["validation"]])
        if self.patience is not None:
            if flags.get("early_stopping") is False:
                _refuse_both(flags, "early_stopping", "--patience", "--no-early-stopping")
            if self.patience < 1:
                raise SqlTreeError(f"--patience must be at least 1, not {self.patience}.")
            options["early_stopping"] = self.patience
        return given(**options)


def _refuse_both(flags: Mapping[str, object], name: str, first: str, second: str) -> None:
    if name in flags:
        raise SqlTreeError(f"{first} and {second} cannot be given together. Choose one.")


def _unchanged(value: object) -> object:
    return value


def _number_or_text(text: str) -> object:
    """1 is a count, and 1.0 a share."""
    for read in (int, float):
        with suppress(ValueError):
            return read(text)
    return text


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


_PARSERS: dict[str, Callable[[Any], object]] = {
    "ordered": lambda texts: _lists(texts, "--ordered", "grade=A,B,C"),
    "date_parts": _date_parts,
    "first_splits": lambda texts: list(map(_first_split, items(texts) or ())),
    "monotonic": lambda texts: _directions(items(texts)),
    "class_weight": _class_weights,
    "max_features": _number_or_text,
    "validation": _number_or_text,
}
"""From a flag's text to the option's value, where that is neither the text itself nor a list of its items."""
