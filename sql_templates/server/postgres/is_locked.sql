{# In: a table's `name` as SQL. Out: a row if this session holds a lock on it. #}
SELECT 1 FROM pg_locks WHERE pid = pg_backend_pid() AND relation = to_regclass({{ name | literal }})
