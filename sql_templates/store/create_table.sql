{# In: a `table` of the stored format. Out: that table, empty, with its comments. #}
CREATE TABLE {{ table.name | identifier }} (
{% for column in table.columns %}
    {{ column.name | identifier }} {{ column.sql_type | type }}{{ " NOT NULL" if column.required }}{{ "," if not loop.last }}
{% endfor %}
);
{% include "store/comments.sql" %}
