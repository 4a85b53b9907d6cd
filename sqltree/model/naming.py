"""A model's columns under the names that other data has for them."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from sqltree.errors import SqlTreeError, unknown
from sqltree.model.columns import Column
from sqltree.model.tree import Model


def checked_names(model: Model, columns: object) -> dict[str, str]:
    """The user's `columns`, keyed by the names as the model spells them."""
    if not isinstance(columns, Mapping) or not all(isinstance(each, str | int) for each in columns.values()):
        raise SqlTreeError(
            f"columns must map the model's names to the data's, such as columns={{'age': 'age_years'}}, "
            f"not {columns!r}."
        )
    inputs = [column.input for column in (*model.features, model.target, model.by, model.exposure) if column]
    others = [*filter(None, [model.options.get("weight")]), *model.report.left_out]
    known = list(dict.fromkeys([*(column.name for column in inputs), *others]))
    by_folded = {name.casefold(): name for name in known}
    names = {}
    for given, here in columns.items():
        name = str(given) if str(given) in known else by_folded.get(str(given).casefold())
        if name is None and str(here).casefold() in by_folded:
            raise SqlTreeError(
                f"The model has no column {given!r}. Its own name goes first: columns={ ({here: given})!r}."
            )
        if name is None:
            raise unknown("model column", given, known)
        names[name] = str(here)
    tested = [model.features[at].input.name for at in model.tested_features]
    taken = [
        names.get(name, name)
        for name in {*tested, *(each.name for each in (model.by, model.exposure) if each)}
    ]
    for name in names.values():
        if [each.casefold() for each in taken].count(name.casefold()) > 1:
            raise SqlTreeError(
                f"`columns` makes {name!r} stand for two of the model's columns. Map each to its own."
            )
    return names


def renamed(model: Model, names: Mapping[str, str]) -> Model:
    """The same trees over columns of other names."""
    return with_inputs(model, lambda column: replace(column, name=names.get(column.name, column.name)))


def with_inputs(model: Model, changed: Callable[[Column], Column]) -> Model:
    """The same trees, with a change to each column that data must have."""

    def here(column: Column) -> Column:
        if column.origin:
            return replace(column, origin=here(column.origin))
        return changed(column)

    features = tuple(map(here, model.features))
    by, exposure = (here(each) if each else None for each in (model.by, model.exposure))
    return replace(model, features=features, target=here(model.target), by=by, exposure=exposure)
