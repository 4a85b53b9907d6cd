{# In: `engine`, a dialect's name; a `source` of rows; `columns`, named expressions over it; any of its own columns to
   do `without`, by the engine's `word` for that. Out: a statement that makes the `table` of all these. #}
{% if engine != "tsql" %}
CREATE TABLE {{ table }}{{ " ENGINE = MergeTree ORDER BY tuple()" if engine == "clickhouse" }} AS
{% endif %}
SELECT *{% if without %} {{ word }} ({{ without | join(", ") }}){% endif %},
{{ columns }}
{% if engine == "tsql" %}
INTO {{ table }}
{% endif %}
FROM {{ source }}
