{#- Entropy:  Ent(D) = - Σ p log2 p,  where p = c / |D| is a class's share of the rows D. -#}
{% import "criteria/terms.sql" as terms %}

{# |D| Ent(D) = |D| log2 |D| - Σ c log2 c #}
{% macro loss(D) %}({{ terms.xlogx(D.w) }} - {{ terms.sum_of_xlogx(D) }}){% endmacro %}

{# As in gini.sql. #}
{% macro unit_cost(D, c, own, size) -%}
log2(({{ D.w }} + {{ own }} + 1e-150) / ({{ c }} + {{ own }} + 1e-150))
{%- endmacro %}

{% macro least_loss(bin, before, after, total) %}{{ terms.class_by_class(loss, unit_cost, bin, before, after) }}{% endmacro %}
