"""The part of a dialect that spells the day of a timestamp, and the month, weekday or hour of a date."""

from sqltree.model import Column


class DateParts:
    weekday = "EXTRACT(ISODOW FROM {})"
    """From 1 for Monday to 7, whatever the session's first day of the week is."""
    extract = "EXTRACT({part} FROM {sql})"
    as_day = "CAST({} AS DATE)"
    in_utc: str
    """An instant as the time on a clock in UTC, whatever the session's zone is."""
    is_zoned: str | None = None
    """The test that a value's type has a time zone, where the engine can tell."""
    as_instant = "CAST({} AS TIMESTAMP)"
    """A date or timestamp of any type in a form that `in_utc` accepts."""

    def date_part(self, column: Column, sql: str) -> str:
        """The whole number that is `column`, a part of the date `sql`. An instant's parts are in UTC."""
        assert column.origin and column.part
        if "ZONE" in column.origin.sql_type:
            sql = self.in_utc.format(sql)
        return self.naive_part(column.part, sql)

    def naive_part(self, part: str, sql: str) -> str:
        if part == "weekday":
            return self.weekday.format(sql)
        return self.extract.format(part=part.upper(), sql=sql)

    def day(self, sql: str, parsed: str | None) -> str:
        """A column that was a DATE in training, and may be a timestamp here. With a zone, its day is UTC's.

        `parsed` is the date read from text, if training had it as text.
        """
        return parsed or self._utc_day(sql, self.as_instant.format(sql), self.as_day.format(sql))

    def _utc_day(self, sql: str, instant: str, otherwise: str) -> str:
        if self.is_zoned is None:
            return otherwise
        day = self.as_day.format(self.in_utc.format(instant))
        return f"(CASE WHEN {self.is_zoned.format(sql)} THEN {day} ELSE {otherwise} END)"
