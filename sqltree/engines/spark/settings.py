"""The settings of the engine's own session, which follow what each statement reads."""

import math
from typing import Any

LONG_CASE = 400
"""Whole-stage compilation would make one method of a tree with more arms, too long for Java to optimise."""

_ALWAYS = {
    "ansi.enabled": "true",
    "session.timeZone": "UTC",
    "variable.substitute": "false",
    "parser.escapedStringLiterals": "false",
    # Estimated sizes multiply at each join, and would have small tables spread out again.
    "maxSinglePartitionBytes": str(2**63 - 1),
    "constraintPropagation.enabled": "false",
    # So that a level finds the code of the level above already compiled.
    "codegen.useIdInClassName": "false",
    # Java never optimises a longer method; Spark then compiles its expressions apart.
    "codegen.hugeMethodLimit": "8000",
    "codegen.aggregate.fastHashMap.capacityBit": "18",
}
_VARYING = ("autoBroadcastJoinThreshold", "shuffle.partitions", "adaptive.enabled", "codegen.wholeStage")


class Settings:
    """Names here lack their prefix, `spark.sql.`."""

    def __init__(self, session: Any, small_rows: int) -> None:
        self._session, self._small_rows = session, small_rows
        self._usual = {name: session.conf.get(f"spark.sql.{name}") for name in _VARYING}
        self._in_force = dict(self._usual)
        self._put(_ALWAYS)

    def adapt_to(self, sql: str, n_rows: int | None) -> None:
        """`n_rows` is the size of the largest work table that is read, or None if the user's data is."""
        settings = dict(self._usual)
        if n_rows is not None:
            # A broadcast passes through the driver, so only the tables that came from there are broadcast.
            settings["autoBroadcastJoinThreshold"] = "-1"
            if (most := settings["shuffle.partitions"]).isdecimal():
                settings["shuffle.partitions"] = str(
                    min(int(most), math.ceil(n_rows / self._small_rows) or 1)
                )
            if n_rows <= self._small_rows:  # It is over sooner than Spark could plan it again on the way.
                settings |= {"adaptive.enabled": "false", "codegen.wholeStage": "false"}
        if sql.count("WHEN ") > LONG_CASE:
            settings["codegen.wholeStage"] = "false"
        self._put(settings)

    def _put(self, settings: dict[str, str]) -> None:
        for name, value in settings.items() - self._in_force.items():
            self._session.conf.set(f"spark.sql.{name}", value)
            self._in_force[name] = value
