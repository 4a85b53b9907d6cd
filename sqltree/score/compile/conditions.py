"""Constraints on a column as SQL predicates."""

import math
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from decimal import ROUND_FLOOR, Context, Decimal

from sqltree.model import Column, Model, Threshold
from sqltree.model.rounding import as_float32, as_printed
from sqltree.model.rules import Constraint, Rule
from sqltree.model.values import threshold_text
from sqltree.sql.dialects import Dialect, dialect_named
from sqltree.sql.dialects.base import is_integer, is_number, is_temporal
from sqltree.sql.dialects.casts import as_trained
from sqltree.sql.dialects.embedded import DuckDB

NEVER, ALWAYS = "1 = 0", "1 = 1"
_WIDE = Context(prec=100)


class Conditions:
    """Writes predicates that are true of exactly the rows that pass; of the others, false or NULL.

    Each can stand beside AND as it is. `refer` gives the SQL for a column, by default its quoted name.
    """

    def __init__(self, model: Model, dialect: Dialect, refer: Callable[[Column], str] | None = None) -> None:
        self._model = model
        self.dialect = dialect
        self._named = refer or (lambda column: dialect.identifier(column.name))
        self._read: dict[Column, str] = {}

    def refer(self, column: Column) -> str:
        """The SQL for a feature, which the table holds itself or which is a part of one of its dates."""
        if column.origin:
            return self.dialect.date_part(column, self.refer(column.origin))
        if column not in self._read:
            self._read[column] = as_trained(self.dialect, column, self._named(column))
        return self._read[column]

    def other_spellings(self, column: Column) -> dict[str, list[str]]:
        """For a category such as 01234 or Yes, the texts of the number or boolean that a table may hold."""
        return {} if self.dialect.is_plain else self._model.other_spellings.get(column, {})

    def missing(self, column: Column) -> str:
        return self.passes(Constraint(column, known=False, missing=True))

    def any_nan(self, columns: Iterable[Column]) -> str:
        """Empty if none of them can be NaN."""
        return " OR ".join(filter(None, (self._is_nan(each, self.refer(each)) for each in columns)))

    def without_nan(self) -> "Conditions":
        """Shorter predicates, for the rows of which `any_nan` is not true."""
        return _WithoutNan(self._model, self.dialect, self._named)

    def passes(self, constraint: Constraint) -> str:
        column, constraint = constraint.column, self._storable(constraint)
        sql = self.refer(column)
        is_nan = self._is_nan(column, sql)
        is_missing = [f"{sql} IS NULL", *([is_nan] if is_nan else [])]
        if not constraint.known:
            return _any(is_missing) if constraint.missing else NEVER

        tests = self._comparisons(constraint, self._operand(column, sql))
        if not tests and constraint.missing:
            return ALWAYS
        stops_nan = constraint.upper is not None or constraint.allowed is not None
        stops_nan |= constraint.lower is not None and self.dialect.nan_is_unordered
        not_nan = self._not_nan(column, sql)
        if constraint.missing:
            known = " AND ".join(tests)
            others = is_missing if stops_nan or not_nan else is_missing[:1]
            return _any([f"({known})" if len(tests) > 1 else known, *others])
        # Not every engine makes NULL of `NULL NOT IN (...)`.
        if not tests or len(self._spellings(column, constraint.excluded)) > 1:
            tests.insert(0, f"{sql} IS NOT NULL")
        if not_nan or (is_nan and not stops_nan):
            tests.append(not_nan or f"NOT {is_nan}")
        return " AND ".join(tests)

    def _storable(self, constraint: Constraint) -> Constraint:
        """Without the categories that no row of the engine can have, such as an infinite date."""
        column = constraint.column
        if not is_temporal(column):
            return constraint
        allowed, excluded = (
            tuple(each for each in categories if self.dialect.holds(column, each))
            for categories in (constraint.allowed or (), constraint.excluded)
        )
        if constraint.allowed is None:
            return replace(constraint, excluded=excluded)
        return replace(constraint, allowed=allowed, known=constraint.known and bool(allowed))

    def _operand(self, column: Column, sql: str) -> str:
        return self.dialect.operand(column, sql, self._model.named_categories.get(column, ()))

    def _category(self, column: Column, text: str) -> str:
        return self.dialect.category(column, text)

    def _is_nan(self, column: Column, sql: str) -> str | None:
        """Any number may be NaN, since a column of whole numbers with gaps is often stored as floats."""
        if not is_number(column) or column.part:
            return None
        if not_nan := self._not_nan(column, sql):
            return f"NOT {not_nan}"
        if self.dialect.nan_is_unordered:
            return f"({sql} <> {sql})"
        return self.dialect.nan.format(sql) if self.dialect.nan else None

    def _not_nan(self, column: Column, sql: str) -> str | None:
        """The test that must go with every comparison, where comparing NaN can give either answer."""
        return self.dialect.not_nan.format(sql) if self.dialect.not_nan and column.is_float else None

    def _spellings(self, column: Column, categories: tuple[str, ...]) -> list[str]:
        others = self.other_spellings(column)
        return [*categories, *(text for category in categories for text in others.get(category, ()))]

    def _comparisons(self, constraint: Constraint, operand: str) -> list[str]:
        column = constraint.column
        tests = [
            f"{operand} {self._compared_with(column, operator, bound)}"
            for operator, bound in ((">", constraint.lower), ("<=", constraint.upper))
            if bound is not None
        ]
        for is_negated, categories in ((False, constraint.allowed), (True, constraint.excluded)):
            if texts := self._spellings(column, categories or ()):
                tests.append(self._among(column, operand, texts, is_negated))
        return tests

    def _among(self, column: Column, operand: str, texts: list[str], is_negated: bool) -> str:
        listed = ", ".join(self._category(column, text) for text in texts)
        if len(texts) == 1:
            return f"{operand} {'<>' if is_negated else '='} {listed}"
        return f"{operand} {'NOT IN' if is_negated else 'IN'} ({listed})"

    def _compared_with(self, column: Column, operator: str, threshold: Threshold) -> str:
        dialect = self.dialect
        if column.kind != "numeric":
            return f"{operator} {dialect.temporal_bound(column, threshold_text(column, threshold))}"
        if threshold == -math.inf:  # Some engines cannot spell it.
            return f"{'<' if operator == '<=' else '>='} {dialect.bound(-sys.float_info.max)}"
        if isinstance(threshold, float):
            return f"{operator} {self._float_bound(column, threshold)}"
        exact = Decimal(threshold)
        if is_integer(column) and exact != int(exact) and exact == float(exact):
            return f"{operator} {dialect.bound(float(exact))}"
        return f"{operator} {dialect.exact_bound(comparable(column, exact))}"

    def _float_bound(self, column: Column, threshold: float) -> str:
        """C4.5 cuts at a training value such as 0.1, which a 32-bit column holds as a little more."""
        dialect = self.dialect
        if column.sql_type == "FLOAT":
            return dialect.float32_bound(threshold)
        bound = dialect.bound(threshold)
        if dialect.is_float32 and self._model.options["algorithm"] == "c45":
            single = as_float32(threshold)
            if as_printed(single) <= threshold < single:
                is_single = dialect.is_float32.format(self.refer(column))
                return f"CASE WHEN {is_single} THEN {dialect.float32_bound(single)} ELSE {bound} END"
        return bound


class _WithoutNan(Conditions):
    def _is_nan(self, column: Column, sql: str) -> None:
        return None

    def _not_nan(self, column: Column, sql: str) -> None:
        return None


class TypedConditions(_WithoutNan):
    """Over columns that `sqltree.data` has typed: categories are text, and NaN has become NULL."""

    def refer(self, column: Column) -> str:
        return self._named(column)

    def _storable(self, constraint: Constraint) -> Constraint:
        return constraint

    def _operand(self, column: Column, sql: str) -> str:
        return sql

    def _category(self, column: Column, text: str) -> str:
        return self.dialect.text(text)

    def _among(self, column: Column, operand: str, texts: list[str], is_negated: bool) -> str:
        if isinstance(self.dialect, DuckDB) and len(texts) > 1:
            return ("NOT " if is_negated else "") + self.dialect.among(operand, texts)
        return super()._among(column, operand, texts, is_negated)

    def _spellings(self, column: Column, categories: tuple[str, ...]) -> list[str]:
        return list(categories)


def comparable(column: Column, threshold: Decimal) -> Decimal:
    """The threshold; or, where its extra place would overflow the column's type, the value just below it."""
    digits, places = 38, 0
    if not is_integer(column):
        digits, places = map(int, column.sql_type.removeprefix("DECIMAL").strip("()").split(","))
    if digits < 38:
        return threshold
    return threshold.quantize(Decimal(1).scaleb(-places), ROUND_FLOOR, _WIDE)


def _any(tests: list[str]) -> str:
    return tests[0] if len(tests) == 1 else f"({' OR '.join(tests)})"


def where_sql(model: Model, rule: Rule) -> str:
    """A DuckDB predicate for exactly the rows of the rule's node."""
    conditions = Conditions(model, dialect_named("duckdb"))
    return " AND ".join(conditions.passes(constraint) for constraint in rule.constraints) or "TRUE"
