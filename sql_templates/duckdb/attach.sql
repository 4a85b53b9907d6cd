{# In: an existing file's `path`, the `name` to give it, and `read_only`. Out: it is the current database.
   Without TYPE, DuckDB would take a CSV or SQLite file for a database, and lose what is saved in it. #}
ATTACH {{ path | literal }} AS {{ name | identifier }} (TYPE duckdb{{ ", READ_ONLY" if read_only }});
USE {{ name | identifier }}.main;
