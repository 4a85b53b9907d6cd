{#- In: a `table` of bins and scores, and for each score the `trees` that it does not hold yet. Out: the `kept` columns,
    and the scores with those added; or without `kept`, the statement that adds them in place. -#}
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
{% if not kept %}
UPDATE {{ table }} SET {% for k in range(trees | length) %}s{{ k }} = {{ score(k) }}{{ ", " if not loop.last }}{% endfor %}
{% else %}
SELECT draw, {{ kept | join(", ") }}{% for k in range(trees | length) %}, {{ score(k) }} AS s{{ k }}{% endfor %}

FROM {{ table }}
{% endif %}
