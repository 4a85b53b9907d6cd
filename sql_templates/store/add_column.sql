{# In: a stored `table` of an earlier format, and a `column` that it lacks. Out: it has the column, all NULL. #}
ALTER TABLE {{ table.name | identifier }} ADD COLUMN {{ column.name | identifier }} {{ column.sql_type | type }};
