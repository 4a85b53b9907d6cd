"""Turns data and the roles of its columns into the Dataset that the learner reads."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace
from typing import Literal

from sqltree.data.counts import refuse_counts_as_classes
from sqltree.data.date_parts import DateParts, parts_by_column
from sqltree.data.entities import Naming, find_entity_key, naming
from sqltree.data.ids import find_ids
from sqltree.data.labels import (
    distinct_values,
    in_given_order,
    is_likely_id,
    other_spellings,
    refuse_classes_alike,
    refuse_id_as_target,
    warn_of_spellings,
)
from sqltree.data.ordinals import Ordered, declared_categories, given_levels
from sqltree.data.profile import Profile, check_exposure, check_rows, profile, work_relation
from sqltree.data.roles import Names, Roles, roles_for
from sqltree.data.sources.opening import open_source
from sqltree.data.sources.source import Request, Source, listed
from sqltree.data.specs import Data, without_options
from sqltree.data.typed_columns import FeatureOptions, TypedColumns
from sqltree.data.types.expressions import FLOATS, Typed, as_text, cast, expression
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError, unknown, warn
from sqltree.model import LoadReport, Task
from sqltree.model.dataset import Dataset

MAX_CLASSES = 1_000
MAX_GROUPS = 10_000
MAX_FOLDS = 1_000
MAX_CATEGORIES = 200_000
AUTO_CLASSES = 20
"""A target of at most this many different whole numbers holds classes."""

_TASKS = ("auto", "classification", "regression")
_LIMITS = {
    "y": (MAX_CLASSES, "classes", "Is it an id, and not the target? For an amount, use task='regression'."),
    "g": (MAX_GROUPS, "groups", "Is it an id or an amount? by needs a column such as a region or a product."),
    "fold": (MAX_FOLDS, "folds", "Is it an id? A column of folds holds a few values, such as 0 to 9."),
}


def read_training(
    engine: Engine,
    data: Data,
    target: str,
    *,
    features: Names = None,
    exclude: Names = None,
    categorical: Names = None,
    task: str = "auto",
    classes: Iterable[object] | None = None,
    weight: str | None = None,
    by: str | None = None,
    fold: str | None = None,
    entity: Names | Literal[False] = None,
    time: str | None = None,
    exposure: str | None = None,
    ordered: Ordered = None,
    date_parts: DateParts = None,
    is_multiway: bool = False,
    expects_classes: bool = False,
) -> Dataset:
    """Reads the data twice at most: once to count, and once more for its categories and classes.

    Features with no values are left out, so there may be none. A row whose `by` is missing has a NULL `g`.
    Ids and counters are left out too, unless an option names them. Where `entity` is None, a key that
    repeats is taken for it. `expects_classes` says that another option has no meaning for a regression.
    """
    if task not in _TASKS:
        raise unknown("task", task, _TASKS)
    special = {"target": target, "weight": weight, "exposure": exposure, "by": by, "time": time, "fold": fold}
    derives = isinstance(date_parts, Mapping) and bool(date_parts)
    roles_in = roles_for(special, features, exclude, categorical, entity or None, derives)

    def needed(header: Source) -> list[str]:
        roles = roles_in(header)
        keys = _may_be_keys(header, roles, roles.categorical) if entity is None else roles.entity
        dates = filter(None, parts_by_column(header, date_parts))
        return [*roles.special.values(), *roles.features, *keys, *dates]

    source = open_source(engine, data, Request([str(target)], columns=needed))
    roles = roles_in(source)
    if classes is not None or roles.special["target"] in roles.categorical:
        if task == "regression":
            raise SqlTreeError("task='regression' has no classes. Leave out `classes`, or change `task`.")
        task = "classification"
    if isinstance(classes, Iterator):
        classes = list(classes)
    given = given_levels(source, roles, ordered)
    named = roles.categorical | given.keys()
    declared = {
        name: levels
        for name, levels in declared_categories(without_options(data), is_multiway).items()
        if name in roles.features and name not in named
    }
    options = FeatureOptions(
        levels={name: levels for name, levels in declared.items() if levels is not None} | given,
        parts=parts_by_column(source, date_parts),
        may_be_ids=frozenset()
        if roles.are_chosen
        else frozenset(roles.features) - named - {roles.special.get("time")},
        may_be_keys=_may_be_keys(source, roles, named) if entity is None else [],
        has_blank_class=isinstance(classes, Iterable) and any(str(each) == "" for each in classes),
    )
    roles = replace(roles, categorical=frozenset({*named, *declared}))
    return _Reader(engine, source, roles, task, options).dataset(classes, expects_classes)


def _may_be_keys(source: Source, roles: Roles, named: Set[str]) -> list[str]:
    """A column that is no feature costs its reading, so it must be named like a key, or be excluded text."""
    features = set(roles.features)
    taken = {*roles.special.values(), *named, *(features if roles.are_chosen else ())}
    excluded_text = {name for name in roles.excluded if source.types[name] == "VARCHAR"}
    return [
        name
        for name in source.types
        if name not in taken and (name in features or name in excluded_text or naming(name) >= Naming.KEY)
    ]


class _Reader:
    """Checks what the typed columns hold, and decides the task, the entity and which features stay."""

    def __init__(
        self, engine: Engine, source: Source, roles: Roles, task: str, options: FeatureOptions
    ) -> None:
        typed = TypedColumns(engine, source, roles, task, options)
        self._engine, self._source, self._roles = engine, typed.source, roles
        self._task, self._options = task, options
        self._columns, self._values, self._left_out = typed.columns, typed.values, typed.left_out

    def dataset(self, classes: Iterable[object] | None, expects_classes: bool) -> Dataset:
        engine, source, columns = self._engine, self._source, self._columns
        everything = work_relation(engine, source.relation, self._values, materialise=not source.is_cheap)
        categorical_keys = [key for key, column in columns.items() if key == "y" or not column.is_ordered]
        may_be_ids = self._options.may_be_ids
        numbers = [key for key, each in columns.items() if each.kind == "numeric" and each.name in may_be_ids]
        found = profile(
            engine,
            everything,
            list(columns),
            numeric_target=columns["y"].is_ordered,
            distinct=categorical_keys,
            ranged=numbers,
        )
        weight = self._roles.special.get("weight")
        is_amount = columns["y"].is_ordered and self._task != "classification"
        check_rows(found, source.label, columns["y"].name, weight, is_regression=is_amount)
        for key, column in columns.items():
            columns[key] = replace(column, n_missing=found.n_missing(key))
        if "exposure" in columns:
            check_exposure(found, source.label, columns["exposure"].name)
        if "moment" in columns and (n_missing := found.n_missing("moment")):
            raise SqlTreeError(
                f"The time {columns['moment'].name!r} is missing in {n_missing:,} of {found.n_rows:,} rows, "
                "so they are neither earlier nor later than the others. Fill it in, or leave those rows out."
            )
        if source.is_cheap:
            everything = work_relation(engine, source.relation, self._values | self._without_nan())

        y = Typed("y", columns["y"].sql_type)
        texts = {key: key for key in categorical_keys if not key.startswith("key")}
        if not is_amount or self._may_hold_classes(found):
            texts["y"] = as_text(engine, y) if columns["y"].is_ordered else "y"
        else:
            del texts["y"]
        entity = self._entity(everything, found)
        entity_names = tuple(columns[key].name for key in entity)
        if not self._roles.entity and entity:
            texts.pop(entity[0], None)
        for key in self._leave_out_ids(everything, found):
            texts.pop(key, None)
        labels = self._labels(everything, texts, found)
        task: Task = "classification"
        if "y" not in labels or (is_amount and len(labels["y"]) > AUTO_CLASSES):
            task = "regression"
            labels.pop("y", None)
        elif is_amount and not expects_classes:
            refuse_counts_as_classes(engine, everything, columns["y"].name)

        kept = self._usable_features(found)
        texts |= self._merge_spellings(labels, texts, classes)
        if "y" in labels and classes is None:
            refuse_classes_alike(columns["y"].name, labels["y"])
            if self._task == "auto" and not is_amount:
                refuse_id_as_target(columns["y"].name, len(labels["y"]), found.n_rows)
        self._warn_of_labels(labels, found)
        for key in kept:
            if (levels := self._options.levels.get(columns[key].name)) is not None:
                labels[key] = in_given_order(columns[key], labels[key], levels, "ordered")
                columns[key] = replace(columns[key], categories=labels[key], is_ordinal=True)
        final = {f"x{position}": texts.get(key, key) for position, key in enumerate(kept)}
        final["y"] = cast(engine, y, "DOUBLE").sql if task == "regression" else texts["y"]
        final |= {
            key: texts.get(key, key) for key in ("w", "exposure", "g", "moment", "fold") if key in columns
        }
        if entity:
            final["entity"] = engine.render("data/entity.sql", columns=entity)
        target = replace(columns["y"], kind="numeric" if task == "regression" else "categorical")
        target = replace(target, n_missing=found.n_read - found.n_rows)
        present = labels.get("y", ())
        features = tuple(columns[key] for key in kept)
        left_out = {name: self._left_out[name] for name in source.types if name in self._left_out}
        return Dataset(
            relation=work_relation(engine, everything, final, with_target=found.n_rows < found.n_read),
            n_rows=found.n_rows,
            features=features,
            categories=tuple(labels.get(key, ()) for key in kept),
            target=target,
            task=task,
            classes=present if classes is None else in_given_order(target, present, classes),
            weighted=weight is not None,
            weight=weight,
            source=source.label,
            report=LoadReport(found.n_read, target.n_missing, features, left_out),
            by=columns.get("g"),
            groups=labels.get("g", ()),
            entity=entity_names,
            time=columns.get("moment"),
            exposure=columns.get("exposure"),
        )

    def _entity(self, relation: str, found: Profile) -> list[str]:
        """The generated names of the columns that tell whose row it is. The load report names them."""
        columns = self._columns
        if self._roles.entity:
            keys = [key for key in columns if key.startswith("key")]
            reason = "the entity, whose rows are held out together"
            self._left_out |= {
                name: reason for name in self._roles.entity if name not in self._roles.features
            }
            return keys
        candidates = {key: each for key, each in columns.items() if each.name in self._options.may_be_keys}
        features = [key for key in columns if key.startswith("x")]
        key = find_entity_key(self._engine, relation, candidates, features, found)
        if key is None or features == [key.name]:
            return []
        if "moment" in columns:
            use = "Later rows are held out. To judge on new entities too, name it as `entity`"
        else:
            use = "It is taken as the entity, whose rows are held out together"
        self._left_out[columns[key.name].name] = (
            f"a key that repeats, with {key.n_values:,} values in {found.n_rows:,} rows. {use}"
        )
        return [key.name]

    def _leave_out_ids(self, relation: str, found: Profile) -> list[str]:
        """Comes before categories are fetched, so that an id's never are."""
        features = {key: self._columns[key] for key in self._usable_features(found)}
        reasons = find_ids(self._engine, relation, features, self._options.may_be_ids, found)
        self._left_out |= {features[key].name: reason for key, reason in reasons.items()}
        if reasons and len(reasons) == len(features):
            raise SqlTreeError(
                f"Each feature is a likely id: {listed(column.name for column in features.values())}. "
                "A tree could only memorise it. To learn from one all the same, list it in `features`."
            )
        return list(reasons)

    def _merge_spellings(
        self, labels: dict[str, tuple[str, ...]], texts: Mapping[str, str], classes: object
    ) -> dict[str, str]:
        """Makes one label of `Yes` and `yes`, and returns the SQL for the columns in which it did."""
        merged = {}
        for key, values in labels.items():
            column = self._columns[key]
            named = classes if key == "y" else self._options.levels.get(column.name)
            if column.sql_type == "VARCHAR" and (spellings := other_spellings(values, named)):
                pairs = tuple(text for pair in spellings.items() for text in pair)
                self._columns[key] = replace(column, notation=replace(column.notation, spellings=pairs))
                labels[key] = tuple(sorted({spellings.get(each, each) for each in values}))
                merged[key] = expression(self._engine, "respelled", texts[key], spellings)
        return merged

    def _without_nan(self) -> dict[str, str]:
        """Features that need no test for NaN. Left bare, their ranges come from the metadata."""
        return {
            key: expression(self._engine, "column", column.name, None)
            for key, column in self._columns.items()
            if key.startswith("x")
            and column.is_ordered
            and self._source.types.get(column.name) in FLOATS
            and not (column.n_missing or column.notation.sentinels)
        }

    def _may_hold_classes(self, found: Profile) -> bool:
        is_few = found.about_distinct("y") <= 3 * AUTO_CLASSES
        return self._task == "auto" and is_few and bool(found.figures["whole_y"])

    def _labels(self, relation: str, texts: Mapping[str, str], found: Profile) -> dict[str, tuple[str, ...]]:
        """The estimates come first, so that the millions of values of an id are never fetched."""
        if "fold" in texts and (n_missing := found.n_missing("fold")):
            raise SqlTreeError(f"The fold {self._columns['fold'].name!r} is missing in {n_missing:,} rows.")
        texts = {key: text for key, text in texts.items() if self._fits(key, found.about_distinct(key) // 2)}
        labels: dict[str, tuple[str, ...]] = {}
        if "y" in texts and self._columns["y"].is_ordered:
            targets = self._engine.render("data/different_targets.sql", relation=relation)
            labels = self._distinct(f"({targets})", {"y": texts.pop("y")})
        labels |= self._distinct(relation, texts) if texts else {}
        return {key: values for key, values in labels.items() if self._fits(key, len(values))}

    def _distinct(self, relation: str, texts: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
        relation = work_relation(self._engine, relation, texts, with_target=True)
        return distinct_values(self._engine, relation, {key: self._columns[key].sql_type for key in texts})

    def _fits(self, key: str, n_values: int) -> bool:
        """Refuses a column of too many values; a feature that was not asked for is left out instead."""
        name = self._columns[key].name
        limit, what, advice = _LIMITS.get(key, (MAX_CATEGORIES, "categories", "Is it an id? Leave it out."))
        if n_values <= limit:
            return True
        if key in _LIMITS or self._roles.are_chosen:
            raise SqlTreeError(
                f"Column {name!r} has more than {limit:,} {what}, which is the limit. {advice}"
            )
        self._left_out[name] = f"it has more than {limit:,} categories"
        return False

    def _usable_features(self, found: Profile) -> list[str]:
        features = {key: column for key, column in self._columns.items() if key.startswith("x")}
        for column in features.values():
            if column.n_missing == found.n_rows:
                self._left_out[column.name] = "all its values are missing"
        return [key for key, column in features.items() if column.name not in self._left_out]

    def _warn_of_labels(self, labels: Mapping[str, tuple[str, ...]], found: Profile) -> None:
        for key, values in labels.items():
            column = self._columns[key]
            n_known = found.n_rows - column.n_missing
            if key != "fold" and is_likely_id(len(values), n_known):
                advice = (
                    _LIMITS[key][2]
                    if key in _LIMITS
                    else "A tree can only memorise it: list it in `exclude`."
                )
                warn(
                    f"Column {column.name!r} is a likely id, with {len(values):,} different values in "
                    f"{n_known:,} rows. {advice}"
                )
            elif column.sql_type == "VARCHAR":
                warn_of_spellings(column.name, values)
