{# In: an `action` on a stored `table`, whose whole `name` is given, and in which each model is a partition.
   Out: that statement. #}
{% set columns = table.types | map("identifier") | join(", ") %}
{% if action == "existing" %}
SHOW TABLES LIKE 'sqltree_*'
{% elif action == "create" %}
CREATE TABLE {{ name }} (
{% for column in table.columns %}
    {{ column.name | identifier }} {{ column.sql_type | type }} COMMENT {{ column.comment | literal }}{{ "," if not loop.last }}
{% endfor %}
) USING parquet PARTITIONED BY (model) COMMENT {{ table.comment | literal }}
{% elif action == "widen" %}
ALTER TABLE {{ name }} ADD COLUMNS (
{% for column in added %}
    {{ column.name | identifier }} {{ column.sql_type | type }} COMMENT {{ column.comment | literal }}{{ "," if not loop.last }}
{% endfor %}
)
{% elif action == "partitions" %}
SHOW PARTITIONS {{ name }}
{% elif action == "write" and not source %}
ALTER TABLE {{ name }} ADD PARTITION (model = {{ model | literal }})
{% elif action == "write" %}
INSERT OVERWRITE {{ name }} PARTITION (model = {{ model | literal }}) ({{ columns }})
SELECT /*+ COALESCE(1) */ {{ columns }} FROM {{ source }}
{% elif action == "rename" %}
ALTER TABLE {{ name }} PARTITION (model = {{ model | literal }}) RENAME TO PARTITION (model = {{ to | literal }})
{% elif action == "remove" %}
ALTER TABLE {{ name }} DROP PARTITION (model = {{ model | literal }})
{% elif action == "overlay" %}
{# In our own session only, the table as it will be once the `drafts`, which end in `mark`, are renamed. #}
{% set listed = "CAST(array(" ~ drafts | map("literal") | join(", ") ~ ") AS ARRAY<STRING>)" %}
CREATE TEMPORARY VIEW {{ table.name | identifier }} AS
SELECT replace(model, {{ mark | literal }}) AS model, {{ columns }}
FROM {{ name }}
WHERE array_contains({{ listed }}, model)
    OR NOT (endswith(model, {{ mark | literal }}) OR exists({{ listed }}, draft -> lower(draft) = lower(model) || {{ mark | literal }}))
{% endif %}
