{# In: the last part of a name. Out: a row for each view of that name, with its statement, and for each table. #}
SELECT sql FROM duckdb_views() WHERE lower(view_name) = lower({{ name | literal }})
UNION ALL
SELECT NULL FROM duckdb_tables() WHERE lower(table_name) = lower({{ name | literal }})
