{# In: a table's `name` as SQL. Out: whether there is a table or view of that name. #}
SELECT to_regclass({{ name | literal }}) IS NOT NULL
