"""Spark's types under DuckDB's names, which are the ones that models and the rest of sqltree use."""

_DUCKDB = {
    "STRING": "VARCHAR",
    "INT": "INTEGER",
    "TIMESTAMP": "TIMESTAMP WITH TIME ZONE",
    "TIMESTAMP_NTZ": "TIMESTAMP",
    "BINARY": "BLOB",
    "VOID": '"NULL"',
}


def duckdb_type(spark: str) -> str:
    """From the likes of `decimal(9,2)`, `string collate UNICODE` or `array<int>`."""
    name = spark.upper()
    family = name.replace("<", " ").replace("(", " ").partition(" ")[0]
    if family == "ARRAY":
        return duckdb_type(name[len("ARRAY<") : -1]) + "[]"
    if family in ("CHAR", "VARCHAR"):
        return "VARCHAR"
    if family == "INTERVAL" and not any(unit in name for unit in ("DAY", "HOUR", "MINUTE", "SECOND")):
        return "CALENDAR INTERVAL"  # Spark cannot turn months into seconds.
    return name if family == "DECIMAL" else _DUCKDB.get(family, family)
