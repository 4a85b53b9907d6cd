{# In: a work `table`, a column's `name` and a `sql_type`. Out: the column has that type. #}
ALTER TABLE {{ table }} ALTER COLUMN {{ name | identifier }} TYPE {{ sql_type }}
