{#- What a forest's tree minimises: a criterion of single trees. -#}
{% import objective.criterion.template as criterion %}

{% macro loss(D) %}({{ criterion.loss(D) }}){% endmacro %}

{# Only asked for under monotonic constraints, and so for a number or for two classes. #}
{% macro value(D) %}greatest(low, least(high, {{ D.classes[1] if D.classes else D.s }} / ({{ D.w }} + 1e-300))){% endmacro %}

{# Of many classes, the node's heaviest gives the order. #}
{% macro category_rank(D) -%}
{% if D.classes | length > 2 -%}
CASE o.heaviest{% for c in D.classes %} WHEN {{ loop.index0 }} THEN {{ c }}{% endfor %} END / {{ D.w }}
{%- else -%}
{{ D.classes[-1] if D.classes else D.s }} / {{ D.w }}
{%- endif %}
{%- endmacro %}
