{# In: a stored `table`. Out: it and its columns have the comments of today's format. #}
COMMENT ON TABLE {{ table.name | identifier }} IS {{ table.comment | literal }};
{% for column in table.columns %}
COMMENT ON COLUMN {{ table.name | identifier }}.{{ column.name | identifier }} IS {{ column.comment | literal }};
{% endfor %}
