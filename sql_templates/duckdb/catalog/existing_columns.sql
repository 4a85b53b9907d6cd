{# Out: the table, name and type of each column of the stored tables that the current schema holds.
   Asking the catalog cannot fail, as probing a table would, and so cannot abort a caller's transaction. #}
SELECT table_name, column_name, data_type
FROM duckdb_columns()
WHERE database_name = current_database() AND schema_name = current_schema()
    AND starts_with(table_name, 'sqltree_')
