"""The names of the columns that sqltree adds to a table."""

from collections.abc import Sequence

from sqltree.errors import SqlTreeError
from sqltree.model import Model
from sqltree.sql.dialects import Dialect


def added_name(model: Model, dialect: Dialect, preferred: str) -> str:
    """A name that the engine allows, and that hides none of the model's columns."""
    name = dialect.column_name(preferred)
    while is_column(model, name):
        name = dialect.column_name(f"sqltree_{name}")
    return name


def probability_names(model: Model, dialect: Dialect) -> list[str]:
    return distinct_names(dialect, [f"probability_{label}" for label in model.classes])


def distinct_names(dialect: Dialect, preferred: Sequence[str]) -> list[str]:
    """Engines ignore case in names, so of `Yes` and `yes` the second gets a number."""
    names: dict[str, str] = {}
    for position, each in enumerate(preferred):
        name = dialect.column_name(each)
        while name.casefold() in names:
            name = dialect.column_name(f"{name}_{position}")
        names[name.casefold()] = name
    return list(names.values())


def is_column(model: Model, name: str) -> bool:
    columns = (model.target, *model.features, *([model.by] if model.by else []))
    return name.casefold() in {column.input.name.casefold() for column in columns}


def check_distinct_inputs(model: Model, dialect: Dialect) -> None:
    """An engine that cuts long names would read one column for two."""
    stored: dict[str, str] = {}
    for name in (model.features[at].input.name for at in model.tested_features):
        if (other := stored.setdefault(dialect.stored_name(name), name)) != name:
            raise SqlTreeError(
                f"{other!r} and {name!r} are one name in {dialect.title}. "
                "Give the table's names for them with `columns`."
            )
