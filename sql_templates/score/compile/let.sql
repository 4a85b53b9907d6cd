{# In: `engine`, a dialect's name; a `step` of score/steps.py; a `body` over its names, which is of `type`.
   Out: one expression, which computes each of the step's numbers once, in the engine's own way of naming a value. #}
{% set listed = step.values | join(",\n") %}
{% set named %}
{% for value in step.values %}{{ value }} AS {{ step.names[loop.index0] }}{{ "" if loop.last else ",\n" }}{% endfor %}
{% endset %}
{% if engine == "duckdb" %}
list_transform([{{ step.listed or "[\n" ~ listed ~ "\n]" }}], lambda {{ step.name }}: {{ body }})[1]
{% elif engine == "clickhouse" %}
arrayMap({{ step.name }} -> {{ body }}, [[
{{ listed }}
]])[1]
{% elif engine == "spark" %}
transform(array({{ step.listed or "array(\n" ~ listed ~ "\n)" }}), {{ step.name }} -> {{ body }})[0]
{% elif engine == "snowflake" %}
TRANSFORM(ARRAY_CONSTRUCT(ARRAY_CONSTRUCT(
{{ listed }}
)), {{ step.name }} -> {{ body }})[0]::{{ type }}
{% elif engine == "mysql" %}
(SELECT {{ body }} FROM JSON_TABLE(JSON_ARRAY(
{{ listed }}
), '$' COLUMNS (
{% for name in step.names %}
  {{ name }} DOUBLE PATH '$[{{ loop.index0 }}]'{{ "" if loop.last else "," }}
{% endfor %}
)) AS {{ step.name }})
{% elif engine == "tsql" %}
(SELECT {{ body }} FROM (VALUES (
{{ listed }}
)) AS {{ step.name }} ({{ step.names | join(", ") }}))
{% elif engine == "bigquery" %}
(SELECT {{ body }} FROM UNNEST([STRUCT(
{{ named }}
)]))
{% else %}
{# The OFFSET keeps the planner from copying a value to each place that names it. #}
(SELECT {{ body }} FROM (SELECT
{{ named }}
LIMIT 1 OFFSET 0) AS {{ step.name }})
{% endif %}
