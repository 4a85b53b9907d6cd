"""Gives each training column a generated name, a type, and the SQL that reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqltree.data.date_parts import derived_columns, part_of
from sqltree.data.ids import is_pandas_index
from sqltree.data.roles import Roles
from sqltree.data.sources.source import Source
from sqltree.data.types.conform import conformed, read_as, surveyed_for
from sqltree.data.types.expressions import NO_TYPE, Typed, as_text, expression
from sqltree.data.types.held import with_held_text
from sqltree.data.types.inference import read_column
from sqltree.data.types.missing import without
from sqltree.data.types.survey import surveyed_with
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError
from sqltree.model import Column
from sqltree.model.notation import Notation


@dataclass(frozen=True, slots=True)
class FeatureOptions:
    """What is to become of features, by their names."""

    levels: Mapping[str, list[object]]
    parts: Mapping[str | None, Sequence[str]]
    may_be_ids: frozenset[str]
    may_be_keys: Sequence[str]
    has_blank_class: bool
    """Whether `classes` lists the empty text."""


class TypedColumns:
    """The generated names are those of a Dataset, and key0, key1, ... for the columns of an entity."""

    def __init__(
        self, engine: Engine, source: Source, roles: Roles, task: str, options: FeatureOptions
    ) -> None:
        self._engine = engine
        self.source = source
        self._roles = roles
        self._task = task
        self._options = options
        self.left_out: dict[str, str] = {}
        self.columns: dict[str, Column] = {}
        self.values: dict[str, str] = {}
        self._add_target()
        self._blank_skipped_rows()
        values = [name for name in roles.features if name not in roles.categorical]
        values += filter(None, [*options.parts, *map(roles.special.get, ("time", "weight", "exposure"))])
        self.source = with_held_text(engine, self.source, dict.fromkeys(values))
        for key, role in (("w", "weight"), ("exposure", "exposure")):
            if name := roles.special.get(role):
                self._add(key, name, self._as_number(name), is_categorical=False)
        for key, role in (("g", "by"), ("fold", "fold")):
            if name := roles.special.get(role):
                self._add(key, name, self._testable(name, role, as_label=True), is_categorical=True)
        for position, name in enumerate(roles.features):
            self._add_feature(f"x{position}", name)
        self._add_date_parts()
        self._add_time()
        self._add_keys()

    def _add(self, key: str, name: str, value: Typed, is_categorical: bool) -> None:
        kind = "categorical" if is_categorical or value.kind is None else value.kind
        self.columns[key] = Column(name, kind, value.sql_type, notation=value.notation)
        self.values[key] = as_text(self._engine, value) if kind == "categorical" else value.sql

    def _as_number(self, name: str) -> Typed:
        found = self.source.surveys.get(name)
        unit = max(found.units, key=len, default="") if found else ""
        column = Column(name, "numeric", "DOUBLE", notation=Notation(unit=unit or None))
        source = surveyed_for(self._engine, self.source, [column], {})
        value = read_as(self._engine, source, column)
        notation = value.notation
        if name == self._roles.special.get("exposure"):  # Exported SQL must know how a table holds it.
            notation = read_column(self._engine, source, name, "number").notation
        return Typed(conformed(self._engine, source, column, value=value), "DOUBLE", notation)

    def _testable(self, name: str, role: str, as_label: bool) -> Typed:
        kind = "label" if as_label else "feature" if role == "a feature" else "number"
        return self._checked(name, role, read_column(self._engine, self.source, name, kind))

    def _checked(self, name: str, role: str, value: Typed) -> Typed:
        if value.sql_type == NO_TYPE:
            return Typed(expression(self._engine, "converted", "NULL", NO_TYPE, "VARCHAR"), "VARCHAR")
        if value.kind is None:
            raise SqlTreeError(
                f"Column {name!r} holds {value.sql_type} values, so it cannot be given as {role}. "
                "Derive a column of numbers, dates or text from it."
            )
        return value

    def _add_target(self) -> None:
        name = self._roles.special["target"]
        role = {"classification": "label", "regression": "number", "auto": "target"}[self._task]
        if role != "label":
            self.source = with_held_text(self._engine, self.source, [name])
        value = self._checked(name, "target", read_column(self._engine, self.source, name, role))
        if self._task == "regression" and value.kind != "numeric":
            value = self._as_number(name)
        if self._task == "auto" and value.kind not in ("numeric", "categorical"):
            raise SqlTreeError(
                f"The target {name!r} holds {value.sql_type} values. Predict a number instead, such as "
                "the days since some date, or set task='classification' to treat each value as a class."
            )
        if value.sql_type == "VARCHAR" and self.source.types[name] == "VARCHAR":
            value = self._without_blanks(name, value)
        self._add("y", name, value, is_categorical=value.kind != "numeric")

    def _without_blanks(self, name: str, value: Typed) -> Typed:
        """In a table, as in a file, a row whose class is empty text has no target."""
        found, engine = self.source.surveys.get(name), self._engine
        if (found and found.origin != "table") or self._options.has_blank_class:
            return value
        is_blank = f"CASE WHEN {value.sql} = '' THEN 1 END"
        if not engine.run("data/any_value.sql", relation=self.source.relation, value=is_blank):
            return value
        notation = replace(value.notation, sentinels=("", *value.notation.sentinels))
        return replace(without(engine, value, [""]), notation=notation)

    def _blank_skipped_rows(self) -> None:
        """A row with no target, such as one of units under the header, must decide no column's type."""
        engine, source, target = self._engine, self.source, self.columns["y"].name
        roles, options = self._roles, self._options
        used = {*roles.special.values(), *roles.features, *roles.entity, *options.may_be_keys, *options.parts}
        names = [name for name in source.types if name in used]
        texts = [name for name in names if source.types[name] == "VARCHAR" and name != target]
        mixed = [name for name in texts if name in source.surveys and len(source.surveys[name].shapes) > 1]
        texts = [name for name in texts if name in mixed or name not in source.surveys]
        if not texts or (target in source.surveys and not source.surveys[target].absent):
            return
        is_skipped = f"CASE WHEN {self.values['y']} IS NULL THEN 1 END"
        if engine.run("data/any_value.sql", relation=source.relation, value=is_skipped):
            values = {"names": names, "texts": texts, "target": self.values["y"]}
            relation = f"({engine.render('data/blanked.sql', relation=source.relation, **values)})"
            missing = {name: source.surveys[name].missing for name in mixed}
            surveys = surveyed_with(engine, relation, source.surveys, missing, afresh=True)
            self.source = replace(source, relation=relation, surveys=surveys)

    def _add_feature(self, key: str, name: str) -> None:
        is_categorical = name in self._roles.categorical
        if self._roles.are_chosen:
            self._add(key, name, self._testable(name, "a feature", as_label=is_categorical), is_categorical)
        elif name in self.source.unnamed:
            self.left_out[name] = "it has no name in the header, as row numbers do not"
        elif is_pandas_index(name, self.source.types[name]) and not is_categorical:
            self.left_out[name] = "it is the index that pandas saved, as row numbers are"
        else:
            value = read_column(self._engine, self.source, name, "label" if is_categorical else "feature")
            if value.kind is None and value.sql_type != NO_TYPE:
                self.left_out[name] = f"a tree cannot test {_in_words(value.sql_type)}"
            else:
                self._add(key, name, value, is_categorical)

    def _add_date_parts(self) -> None:
        keys = [key for key in self.columns if key.startswith("x")]
        dates = {self.columns[key]: self.values[key] for key in keys}
        features, others = list(dates), []
        for name in self._options.parts:
            if name is not None and name not in (column.name for column in features):
                self._add("origin", name, self._testable(name, "date_parts", as_label=False), False)
                others.append(self.columns.pop("origin"))
                dates[others[-1]] = self.values.pop("origin")
        derived = derived_columns(self.source, self._options.parts, features, others)
        for position, column in enumerate(derived, len(self._roles.features)):
            self.columns[f"x{position}"] = column
            self.values[f"x{position}"] = part_of(self._engine, column, dates[column.input])

    def _add_time(self) -> None:
        if name := self._roles.special.get("time"):
            self._add("moment", name, self._testable(name, "time", as_label=False), is_categorical=False)
            if self.columns["moment"].kind in ("categorical", "time"):
                raise SqlTreeError(
                    f"`time` must name a column of dates, timestamps or numbers, and {name!r} is not one."
                )

    def _add_keys(self) -> None:
        """The columns of the entity; or else those that may be its key and are no features."""
        for position, name in enumerate(self._roles.entity):
            self._add(f"key{position}", name, self._testable(name, "entity", as_label=True), True)
        for position, name in enumerate(self._options.may_be_keys):
            if name not in self._roles.features:
                value = read_column(self._engine, self.source, name, "label")
                if value.kind is not None:
                    self._add(f"key{position}", name, value, is_categorical=False)


def _in_words(sql_type: str) -> str:
    family = "list" if sql_type.endswith("]") else sql_type.partition("(")[0].lower()
    return f"{family} values"
