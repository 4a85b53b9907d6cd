{# Whether database_name and schema_name are where the leading `parts` of a table's name point. #}
{% macro is_place(parts) %}
{% set names = parts | map("lower") | map("literal") | list %}
{% if not parts %}
(database_name = current_database() AND schema_name = current_schema())
{% elif parts | length == 1 %}
(database_name = current_database() AND lower(schema_name) = {{ names[0] }}
    OR lower(database_name) = {{ names[0] }} AND schema_name = 'main')
{% else %}
(lower(database_name) = {{ names[0] }} AND lower(schema_name) = {{ names[1] }})
{% endif %}
{% endmacro %}
