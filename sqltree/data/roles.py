"""Which column is the target, the weight, the group or a feature."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from sqltree.data.sources.source import Source
from sqltree.errors import SqlTreeError

MAX_FEATURES = 5_000

Names = str | Iterable[str] | None


@dataclass(frozen=True, slots=True)
class Roles:
    """Every name is as the source spells it."""

    special: dict[str, str]
    """The column for "target", and for any of "weight", "exposure", "by", "time" and "fold"."""
    features: list[str]
    are_chosen: bool
    """Whether the user listed the features."""
    categorical: frozenset[str]
    entity: list[str]
    excluded: frozenset[str]


def as_list(names: Names, option: str) -> list[str]:
    if names is None or isinstance(names, str):
        return [] if names is None else [names]
    if not isinstance(names, Iterable):
        raise SqlTreeError(f"{option} must be a list of column names, not {names!r}.")
    return [str(name) for name in names]


def roles_for(
    special: dict[str, str | None],
    features: Names,
    exclude: Names,
    categorical: Names,
    entity: Names,
    derives: bool = False,
) -> Callable[[Source], Roles]:
    """Gives the roles in a source as often as it is asked, though the names came from an iterator.

    If the caller `derives` features from other columns, no column need be one itself.
    """
    chosen = None if features is None else as_list(features, "features")
    lists = (
        chosen,
        as_list(exclude, "exclude"),
        as_list(categorical, "categorical"),
        as_list(entity, "entity"),
    )
    return lambda source: _assign(source, special, *lists, derives)


def _assign(
    source: Source,
    special: dict[str, str | None],
    features: list[str] | None,
    exclude: list[str],
    categorical: list[str],
    entity: list[str],
    derives: bool,
) -> Roles:
    def resolved(names: list[str]) -> list[str]:
        return [source.require(name) for name in names]

    taken: dict[str, str] = {}
    for role, given in special.items():
        if given is None and role != "target":
            continue
        if not isinstance(given, str | int):
            raise SqlTreeError(f"{role} must be the name of a column, not a {type(given).__name__}.")
        name = source.require(given)
        if name in taken:
            raise SqlTreeError(f"Column {name!r} cannot be both {taken[name]} and {role}.")
        taken[name] = role

    roles = {role: name for name, role in taken.items()}
    # The time may be a feature too, and so may the entity's key if the user says so.
    taken.pop(roles.get("time", ""), None)
    keys = list(dict.fromkeys(resolved(entity)))
    if roles["target"] in keys:
        raise SqlTreeError(f"Column {roles['target']!r} cannot be both target and entity.")
    if features is None:
        hidden = taken.keys() | (set(keys) - set(resolved(categorical)))
        names = [name for name in source.types if name not in hidden]
    else:
        names = list(dict.fromkeys(resolved(features)))
        if name := next((each for each in names if each in taken), ""):
            raise SqlTreeError(
                f"Column {name!r} is given as {taken[name]}, so it cannot be among the features."
            )
    excluded = set(resolved(exclude))
    names = [name for name in names if name not in excluded]
    if not names and not derives:
        raise SqlTreeError(
            f"No column of {source.label} is left to learn from. "
            + ("It has only one column." if len(source.types) == 1 else "Check `features` and `exclude`.")
        )
    if len(names) > MAX_FEATURES:
        raise SqlTreeError(
            f"There are {len(names):,} features in {source.label}, and the limit is {MAX_FEATURES:,}. "
            "If they are one-hot columns, pass the categories themselves; else choose some with `features`."
        )
    is_chosen = features is not None
    return Roles(roles, names, is_chosen, frozenset(resolved(categorical)), keys, frozenset(excluded))
