{#- In: the shared `rows`, and for each of their scores the `trees` that it does not hold yet. Out: the rows with those
    added, or `in_place` the statement that adds them. -#}
{% import "engine.sql" as engine %}
{% macro step(node) -%}
{% if not node.children -%}
{{ node.step | literal }}
{%- else -%}
{% set known = engine.item(node.lefts, node.column ~ " + 1", "INTEGER") ~ " = 1" if node.lefts else node.column ~ " <= " ~ node.cut -%}
CASE WHEN {{ known }}{{ " OR " ~ node.column ~ " IS NULL" if node.missing_left }} THEN {{ step(node.children[0]) }} ELSE {{ step(node.children[1]) }} END
{%- endif %}
{%- endmacro %}
{% macro score(k) %}s{{ k }}{% for root in trees[k] %}

  + {{ step(root) }}{% endfor %}{% endmacro %}
{% if in_place %}
UPDATE {{ rows.table }} SET {% for k in range(trees | length) %}s{{ k }} = {{ score(k) }}{{ ", " if not loop.last }}{% endfor %}
{% else %}
SELECT draw, {{ rows.fixed_columns | join(", ") }}{% for k in range(trees | length) %}, {{ score(k) }} AS s{{ k }}{% endfor %}

FROM {{ rows.table }}
{% endif %}
