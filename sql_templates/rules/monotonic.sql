{#- What `monotonic` asks of a cut. sqltree/learn/tree/isotonic.py does the rest, once the tree is pruned. -#}
{% import "criteria/terms.sql" as terms %}

{# The mean target of the rows D, or their share of the second class. #}
{% macro value(D) %}{{ D.classes[1] if D.classes else D.s }} / {{ terms.nonzero(D.w) }}{% endmacro %}

{# `signs` has 1 or -1 for each constrained feature. Being missing is neither above nor below any value. #}
{% macro keeps_direction(left, right, signs, stride) -%}
(next_v IS NULL OR ({{ value(right) }} - {{ value(left) }})
        * CASE pair % {{ stride }}{% for f, sign in signs.items() %} WHEN {{ f }} THEN {{ sign }}{% endfor %} ELSE 0 END >= -1e-9 * sqrt(total_variation / weight))
{%- endmacro %}
