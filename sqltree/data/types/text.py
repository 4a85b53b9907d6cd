"""Gives untyped text the type that holds for every one of its cells."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress

from sqltree.data.sources.source import Source
from sqltree.data.types.expressions import INSTANT, NO_TYPE, Typed, spell, stored
from sqltree.data.types.survey import SHAPES
from sqltree.errors import SqlTreeError, warn
from sqltree.sql.engine import Engine
from sqltree.sql.failures import StatementError

_PLAIN = {"whole", "code", "point", "point_or_thousands", "float"}
_POINT = {"point", "styled_point", "comma_thousands"}
_COMMA = {"comma", "point_thousands", "address"}
_EITHER = {"point_or_thousands", "comma_or_thousands"}
NUMBERS = _PLAIN | _POINT | _COMMA | _EITHER | {"styled_whole"}
_FRACTIONS = {
    ".": {"point", "styled_point", "point_or_thousands", "float"},
    ",": {"comma", "comma_or_thousands", "float"},
}
_ISO = {"date": "DATE", "timestamp": "TIMESTAMP", "instant": INSTANT}
_DATES = {*_ISO, "local_date"}

_DAYS = [
    *(f"{first}{mark}{second}{mark}%Y" for mark in "/-." for first, second in (("%d", "%m"), ("%m", "%d"))),
    *(f"%d{mark}{month}{mark}%Y" for mark in " -" for month in ("%b", "%B")),
    *(f"{month} %d{comma} %Y" for comma in (",", "") for month in ("%b", "%B")),
]
_YEAR_FIRST = ["%Y/%m/%d", "%Y-%m-%d", "%Y.%m.%d"]
_CLOCKS = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"]

FEW_NUMBERS = 20
"""Up to this many different numbers beside some words are simply categories, as in `2, 4, more`."""
STRAY_SHARE = 0.05


class Misfit(SqlTreeError):
    """A column's cells do not all have the type that was asked for."""


class Ambiguous(SqlTreeError):
    """A column's cells have two readings, and an option must say which."""


def read_column(engine: Engine, source: Source, name: str, *, lenient: bool = False) -> Typed:
    """Any column, in its own type or the one that its text allows. `lenient` leaves doubtful text as text."""
    if name not in source.surveys:
        return stored(engine, name, source.types[name])
    text = TextColumn(engine, source, name)
    with suppress(*([Ambiguous] if lenient else [])):
        if value := text.inferred():
            return value
    if not lenient:
        text.check_strays()
    return text.as_written()


class TextColumn:
    def __init__(self, engine: Engine, source: Source, name: str) -> None:
        self._engine = engine
        self._source = source
        self._name = name
        self._survey = source.surveys[name].shapes
        self._is_clean = source.surveys[name].is_clean
        self._shapes = set(self._survey)
        self._cell = spell(engine, "cell", name, [] if self._is_clean else source.surveys[name].missing)

    def inferred(self) -> Typed | None:
        """None where the column is text."""
        if not self._shapes:
            return Typed("NULL", NO_TYPE)
        if self._shapes == {"boolean"}:
            return self._cast("BOOLEAN")
        with suppress(Misfit):
            if self._shapes == {"time"}:
                return self.time()
            return self.date()
        # A leading zero marks a code. So does a row of digits too long for any number type.
        is_code = "code" in self._shapes or self._longest("whole") > 38
        is_code |= self._shapes == {"address"} and self._source.options.decimal != ","
        with suppress(Misfit):
            return None if is_code else self.number()
        return None

    def as_written(self) -> Typed:
        return Typed(self._cell if self._is_clean else spell(self._engine, "words", self._cell), "VARCHAR")

    # Numbers

    def number(self) -> Typed:
        self._refuse_shapes(self._shapes - NUMBERS, "a number")
        mark = self._decimal_mark()
        if others := self._shapes & (_COMMA if mark == "." else _POINT):
            misfit = self._misfit(self._example(others), f"a number with decimal={mark!r}")
            raise Ambiguous(f"{misfit} Correct it, change `decimal`, or list the column in `categorical`.")
        is_plain = self._shapes <= (_PLAIN if mark == "." else _PLAIN - _EITHER)
        digits = self._cell if is_plain else spell(self._engine, "digits", self._cell, mark)
        sql_type = self._number_type(digits, has_fractions=bool(self._shapes & _FRACTIONS[mark]))
        return Typed(spell(self._engine, "converted", digits, "VARCHAR", sql_type), sql_type)

    def _number_type(self, digits: str, has_fractions: bool) -> str:
        """BIGINT or DOUBLE, unless that would make different numbers equal."""
        longest = self._longest(*self._shapes)
        if longest <= (15 if has_fractions else 18):
            return "DOUBLE" if has_fractions else "BIGINT"
        query = self._engine.render("data/number_sizes.sql", relation=self._source.relation, digits=digits)
        [(fits_bigint, fits_double, before, after)] = self._engine.rows(query)
        if fits_bigint and not has_fractions:
            return "BIGINT"
        return "DOUBLE" if (fits_double and has_fractions) or before + after > 38 else f"DECIMAL(38,{after})"

    def _decimal_mark(self) -> str:
        """The option; else what this column shows; else what the other columns of numbers show."""
        options = self._source.options
        if options.decimal:
            return options.decimal
        own, doubtful = _marks([self._survey]), self._shapes & _EITHER
        if "address" in self._shapes and "." not in own:
            return ","
        if "." in own or not (own or doubtful):
            return "."
        elsewhere = _marks(s.shapes for s in self._source.surveys.values() if s.shapes.keys() <= NUMBERS)
        if options.delimiter == "," and "." in elsewhere:
            return "."  # Here "1,5" may be a list of two.
        if len(marks := own or elsewhere) == 1:
            return marks.pop()
        if doubtful == {"point_or_thousands"} and options.delimiter != ";":
            return "."
        example = self._example(doubtful)
        raise Ambiguous(
            f"{example!r} in column {self._name!r} of {self._source.label} could be "
            f"{example.replace(',', '.')} or {re.sub('[.,]', '', example)}. "
            "Say which mark starts the fraction with decimal='.' or decimal=','."
        )

    # Dates and times

    def time(self) -> Typed:
        self._refuse_shapes(self._shapes - {"time"}, "a time of day")
        return self._checked([self._cast("TIME")], "a time of day")[0]

    def date(self) -> Typed:
        if given := self._source.options.date_format:
            try:
                readings = [self._parsed([given])]
                if (
                    readings[0].sql_type == "DATE"
                ):  # One format serves the dates and the timestamps of a file.
                    readings.append(self._parsed([given + clock for clock in _CLOCKS]))
                return self._checked(readings, f"a date of the form {given!r}")[0]
            except StatementError as error:
                raise SqlTreeError(f"date_format {given!r} cannot be used. {error}") from error
            except Misfit as misfit:
                if "local_date" in self._shapes and self._shapes <= _DATES:
                    raise Ambiguous(f"{misfit} Change date_format.") from None
        self._refuse_shapes(self._shapes - _DATES, "a date")
        if "local_date" in self._shapes:
            return self._local_date()
        sql_type = [sql_type for shape, sql_type in _ISO.items() if shape in self._shapes][-1]
        if sql_type == "TIMESTAMP" and self._longest("timestamp") > len("2000-01-01 00:00:00.000000"):
            sql_type = "TIMESTAMP_NS"
        return self._checked([self._cast(sql_type)], "a date")[0]

    def _local_date(self) -> Typed:
        """Tries every usual order of day, month and year that is punctuated as the column is."""
        example = self._survey["local_date"].example
        day = re.sub(r"[ T]\d+:.*", "", example)
        formats = _DAYS + _YEAR_FIRST
        if not re.search(r"\d{4}", day):
            formats = [form.replace("%Y", "%y") for form in formats if form != "%Y.%m.%d"]
        formats = [form for form in formats if re.sub(r"%.", "", form) == re.sub(r"\w", "", day)]
        clocks = _CLOCKS if day != example or self._longest(*_DATES) > len(day) + 7 else [""]
        readings = {self._parsed([form + clock for clock in clocks]): form for form in formats}
        if not readings:
            self._refuse_shapes({"local_date"}, "a date")
        first, *others = self._checked(list(readings), "a date")
        if others:
            raise Ambiguous(
                f"Dates such as {example!r} in column {self._name!r} of {self._source.label} can be read "
                "in more than one way. Say which with "
                f"date_format={readings[first]!r} or {readings[others[0]]!r}."
            )
        return first

    def _parsed(self, formats: list[str]) -> Typed:
        sql_type = "TIMESTAMP" if re.search("%-?[HIcXT]", formats[-1]) else "DATE"
        sql_type = INSTANT if re.search("%[zZ]", formats[-1]) else sql_type
        return Typed(spell(self._engine, "parsed", self._cell, formats, sql_type), sql_type)

    def _checked(self, readings: list[Typed], what: str) -> list[Typed]:
        """The readings that hold for every cell, less those that only repeat the first of them."""
        query = self._engine.render(
            "data/readings.sql",
            relation=self._source.relation,
            cell=self._cell,
            readings=[reading.sql for reading in readings],
        )
        results = dict(zip(readings, self._engine.rows(query)[0], strict=True))
        fitting = {result["digest"]: r for r, result in reversed(results.items()) if not result["n_misfits"]}
        if not fitting:
            raise self._misfit(min(results.values(), key=lambda result: result["n_misfits"])["misfit"], what)
        return [reading for reading in readings if reading in fitting.values()]

    # Text that was probably meant as something else

    def check_strays(self) -> None:
        """Refuses a column of numbers or dates that a few stray words would turn into categories."""
        total = self._count(self._shapes)
        where = f"Column {self._name!r} of {self._source.label}"
        for what, shapes in (("numbers", NUMBERS - {"code"}), ("dates", _DATES)):
            strays = self._shapes - shapes
            n_strays = self._count(strays)
            is_rare = n_strays < STRAY_SHARE * total
            if "code" in strays or not (is_rare or n_strays == 1 < total):
                continue
            n_distinct = self._n_distinct(shapes)
            if not strays:
                if n_distinct > FEW_NUMBERS and what == "dates":
                    self._refuse_as_dates()
                continue
            message = (
                f"{where} holds {what}, but also {self._example(strays)!r}"
                + (f" and other text, in {n_strays:,} of {total:,} rows" if n_strays > 1 else "")
                + ". Correct it, list it in null_values if it means missing, "
                "or list the column in `categorical`."
            )
            if is_rare and n_distinct > FEW_NUMBERS:
                raise SqlTreeError(message)
            if n_distinct > 5 or (n_strays == 1 and self._shapes & (_POINT | _COMMA | _DATES)):
                warn(f"{message} It was read as categories.")
                return
        numeric = (NUMBERS - {"code"}) | {"amount"}
        mostly = "code" not in self._shapes and self._count(numeric) > total / 2 and self._shapes - NUMBERS
        if mostly and (self._shapes <= numeric or self._n_distinct(numeric) > FEW_NUMBERS):
            warn(
                f"{where} was read as categories, because {self._example(self._shapes - NUMBERS)!r} is not a "
                "plain number. Correct it, list it in null_values if it means missing, or list the column in "
                "categorical."
            )

    def _refuse_as_dates(self) -> None:
        try:
            self.date()
        except Misfit as misfit:
            raise SqlTreeError(
                f"{misfit} Correct it, give date_format, or list it in `categorical`."
            ) from None

    def _n_distinct(self, shapes: Collection[str]) -> int:
        query = self._engine.render(
            "data/some_distinct.sql",
            relation=self._source.relation,
            cell=self._cell,
            pattern="|".join(f"({SHAPES[shape]})" for shape in sorted(shapes)),
            most=FEW_NUMBERS + 1,
        )
        return int(self._engine.rows(query)[0][0])

    def _cast(self, sql_type: str) -> Typed:
        return Typed(spell(self._engine, "attempted", self._cell, sql_type), sql_type)

    def _count(self, shapes: Iterable[str]) -> int:
        return sum(self._survey[shape].count for shape in shapes if shape in self._survey)

    def _longest(self, *shapes: str) -> int:
        return max((self._survey[shape].longest for shape in shapes if shape in self._survey), default=0)

    def _example(self, shapes: Iterable[str]) -> str:
        return min(self._survey[shape].example for shape in shapes)

    def _refuse_shapes(self, shapes: Collection[str], what: str) -> None:
        if shapes:
            raise self._misfit(self._example(shapes), what)

    def _misfit(self, example: str, what: str) -> Misfit:
        return Misfit(
            f"Column {self._name!r} of {self._source.label} holds {example!r}, which is not {what}."
        )


def _marks(columns: Iterable[Iterable[str]]) -> set[str]:
    """The decimal marks that the cells leave no doubt about."""
    shapes = {shape for column in columns for shape in column} - {"address"}
    return {mark for mark, telling in ((".", _POINT), (",", _COMMA)) if shapes & telling}
