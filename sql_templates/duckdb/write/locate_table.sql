{# In: the parts of a name. Out: the database, schema and name of each table or view that it can mean. #}
{% from "duckdb/write/catalog.sql" import is_place %}
SELECT *
FROM (
    SELECT database_name, schema_name, table_name FROM duckdb_tables()
    UNION ALL
    SELECT database_name, schema_name, view_name FROM duckdb_views() WHERE NOT internal
)
WHERE lower(table_name) = lower({{ parts[-1] | literal }})
    AND ({{ is_place(parts[:-1]) }}{{ " OR database_name = 'temp'" if parts | length == 1 }})
