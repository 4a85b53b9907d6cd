{#- The Gini index:  Gini(D) = 1 - Σ p²,  where p = c / |D| is a class's share of the rows D. -#}
{% import "criteria/terms.sql" as terms %}

{# |D| Gini(D). Of two classes, 1 - p² - q² is 2 p q. #}
{% macro loss(D) -%}
{% if D.classes | length == 2 -%}
2 * {{ D.classes | join(" * ") }} / {{ terms.nonzero(D.w) }}
{%- else -%}
({{ D.w }} - {{ terms.sum_of_squares(D) }} / {{ terms.nonzero(D.w) }})
{%- endif %}
{%- endmacro %}

{# The least that a unit of one class adds to the loss of D, which holds `c` of that class, whatever else of a
   bin joins D with it. The bin holds `own` of the class, and weighs `size`. #}
{% macro unit_cost(D, c, own, size) -%}
({{ D.w }} - 2 * {{ c }} + {{ terms.sum_of_squares(D) }} / {{ terms.nonzero(D.w) }}) / {{ terms.nonzero(D.w ~ " + " ~ size) }}
{%- endmacro %}

{% macro least_loss(bin, before, after, total) %}{{ terms.class_by_class(loss, unit_cost, bin, before, after) }}{% endmacro %}
