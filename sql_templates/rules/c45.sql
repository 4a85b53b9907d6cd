{#- C4.5's version of standard.sql, as J48 has it. The rest of its rules are in sqltree/learn/exact/c45.py. -#}
{% import "criteria/terms.sql" as terms %}

{# A threshold needs a tenth of the known weight for each class on both sides, held between `min_leaf` and 25. #}
{% macro min_side(total, is_ordered) -%}
{% set tenth = "0.1e0 * " ~ total.size ~ " / n_classes" %}
{% if is_ordered -%}
CASE WHEN {{ tenth }} <= min_leaf + 1e-6 THEN min_leaf ELSE least({{ tenth }}, 25e0) END - 1e-6
{%- else -%}
min_leaf * (1 - 1e-9)
{%- endif %}
{%- endmacro %}

{# The gap is tested in doubles, where they can tell the values apart. J48 compares `n`, a count of rows, with a weight. #}
{% macro may_cut_between(low, high, total) -%}
{{ high }} > {{ low }} AND {{ total.n }} >= 2 * min_side
      AND (CAST({{ low }} AS DOUBLE) + 1e-5 < CAST({{ high }} AS DOUBLE) OR abs(CAST({{ low }} AS DOUBLE)) >= 9e15)
{%- endmacro %}

{% macro may_branch(total) %}n_large > 1{% endmacro %}

{% macro penalty(n_cuts) %}log2({{ n_cuts }}){% endmacro %}

{# The rows that lack the value count as one more branch. #}
{% macro split_info(total) -%}
({{ terms.xlogx("weight") }} - branch_logs - {{ terms.xlogx("greatest(weight - " ~ total.w ~ ", 0)") }}) / weight
{%- endmacro %}
