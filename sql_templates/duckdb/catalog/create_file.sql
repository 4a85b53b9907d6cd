{# In: a `path` that does not exist. Out: an empty database there, which DuckDB 1.4 and later can open. #}
ATTACH {{ path | literal }} AS created (TYPE duckdb, STORAGE_VERSION 'v1.4.0');
DETACH created;
