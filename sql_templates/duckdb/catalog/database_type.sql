{# Out: one row. The kind of the current database: duckdb, or the extension that attached it. #}
SELECT lower(type) FROM duckdb_databases() WHERE database_name = current_database()
