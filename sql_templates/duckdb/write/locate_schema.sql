{# In: the leading parts of a table's name. Out: for each schema that they can mean, whether it is read-only. #}
{% from "duckdb/write/catalog.sql" import is_place %}
SELECT readonly
FROM duckdb_schemas() JOIN duckdb_databases() USING (database_name)
WHERE {{ is_place(parts) }}
