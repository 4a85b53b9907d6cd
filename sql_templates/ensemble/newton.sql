{#- What a boosted tree minimises: the loss to second order. Rows whose slopes sum to G, and whose curvatures sum to H,
    are best served by the step -G / (H + l2), and that changes their loss by -G² / 2 (H + l2). -#}

{% macro curvature(D) %}({{ D.h }} + {{ objective.l2 | literal }}){% endmacro %}

{# Under monotonic constraints, the step must lie between its node's `low` and `high`. #}
{% macro value(D) %}greatest(low, least(high, -{{ D.g }} / {{ curvature(D) }})){% endmacro %}

{% macro loss(D) -%}
{% if directions -%}
({{ value(D) }} * ({{ D.g }} + 0.5e0 * {{ curvature(D) }} * {{ value(D) }}))
{%- else -%}
(-0.5e0 * {{ D.g }} * {{ D.g }} / {{ curvature(D) }})
{%- endif %}
{%- endmacro %}

{% macro category_rank(D) %}{{ D.g }} / ({{ D.h }} + {{ objective.category_l2 | literal }}){% endmacro %}
