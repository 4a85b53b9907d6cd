{# In: `engine`, a dialect's name; for each class its `labels` constant and its `blends` expression; `tie`.
   Out: an expression for the first class whose probability is within `tie` of the highest.
   Each blend is written once, which takes the engine's own way of naming a value inside an expression. #}
{% set names = [] %}
{% for blend in blends %}
{% set position = loop.index0 if engine in ("spark", "snowflake") else loop.index %}
{% set _ = names.append({
    "duckdb": "p[%d]", "clickhouse": "p[%d]", "spark": "p[%d]", "snowflake": "p[%d]::FLOAT",
}.get(engine, "sqltree_p%d") % position) %}
{% endfor %}
{# Snowflake's lambda gives a VARIANT, so there it picks a position, and a CASE around it the label. #}
{% set answers = range(labels | length) | list if engine == "snowflake" else labels %}
{% set first_within_tie %}
CASE
{% for name in names[:-1] %}
{% set later = names[loop.index:] %}
{% if engine in ("tsql", "sqlite") or later | length == 1 %}
  WHEN {% for other in later %}{{ name }} >= {{ other }} - {{ tie }}{{ "" if loop.last else " AND " }}{% endfor %} THEN {{ answers[loop.index0] }}
{% else %}
  WHEN {{ name }} >= greatest({{ later | join(", ") }}) - {{ tie }} THEN {{ answers[loop.index0] }}
{% endif %}
{% endfor %}
  ELSE {{ answers[-1] }}
END
{%- endset %}
{% set listed = blends | join(",\n") %}
{% set named %}
{% for blend in blends %}{{ blend }} AS {{ names[loop.index0] }}{{ "" if loop.last else ",\n" }}{% endfor %}
{% endset %}
{% if engine == "duckdb" %}
list_transform([[
{{ listed }}
]], lambda p: {{ first_within_tie }})[1]
{% elif engine == "clickhouse" %}
arrayMap(p -> {{ first_within_tie }}, [[
{{ listed }}
]])[1]
{% elif engine == "spark" %}
transform(array(array(
{{ listed }}
)), p -> {{ first_within_tie }})[0]
{% elif engine == "snowflake" %}
CASE TRANSFORM(ARRAY_CONSTRUCT(ARRAY_CONSTRUCT(
{{ listed }}
)), p -> {{ first_within_tie }})[0]::INT
{% for label in labels %}
  WHEN {{ loop.index0 }} THEN {{ label }}
{% endfor %}
END
{% elif engine == "mysql" %}
(SELECT {{ first_within_tie }} FROM JSON_TABLE(JSON_ARRAY(
{{ listed }}
), '$' COLUMNS (
{% for name in names %}
  {{ name }} DOUBLE PATH '$[{{ loop.index0 }}]'{{ "" if loop.last else "," }}
{% endfor %}
)) AS sqltree_blend)
{% elif engine == "tsql" %}
(SELECT {{ first_within_tie }} FROM (VALUES (
{{ listed }}
)) AS sqltree_blend ({{ names | join(", ") }}))
{% elif engine == "bigquery" %}
(SELECT {{ first_within_tie }} FROM UNNEST([STRUCT(
{{ named }}
)]))
{% else %}
{# The OFFSET keeps the planner from copying a blend to each place that names it. #}
(SELECT {{ first_within_tie }} FROM (SELECT
{{ named }}
LIMIT 1 OFFSET 0) AS sqltree_blend)
{% endif %}
