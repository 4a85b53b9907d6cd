{#- What the criteria share. A criterion's template has these macros:

      loss(D)                                 |D| times the impurity of the rows D, so that branches simply add up;
                                              NULL if D may not be a branch
      least_loss(bin, before, after, total)   no cut inside the bin leaves a smaller loss
      row_term()                              only if a node's impurity needs the mean of one more function of y

    D names the columns that describe a set of rows (see sqltree/learn/matrix/statistics.py):

      D.w         its weight, |D|
      D.classes   with few classes, the weight c of each
      D.q, D.h    with many, Σ c² and Σ c log2 c
      D.s         in a regression, the weighted sum of y - centre, where `centre` is the node's mean -#}

{# An empty set has no loss, and this gives that without a branch. #}
{% macro nonzero(x) %}({{ x }} + 1e-300){% endmacro %}

{% macro xlogx(x) %}{{ x }} * log2{{ nonzero(x) }}{% endmacro %}

{% macro sum_of_squares(D) -%}
{% if D.classes %}({{ D.classes | sum_of("{0} * {0}") }}){% else %}{{ D.q }}{% endif %}
{%- endmacro %}

{% macro sum_of_xlogx(D) -%}
{% if D.classes %}({{ D.classes | sum_of(xlogx("{0}")) }}){% else %}{{ D.h }}{% endif %}
{%- endmacro %}

{# The bin's rows of one class, on whichever side takes them more cheaply. #}
{% macro class_cost(unit_cost, own, before, c_before, after, c_after, size) -%}
{{ own }} * least({{ unit_cost(before, c_before, own, size) }}, {{ unit_cost(after, c_after, own, size) }})
{%- endmacro %}

{# A bound for classes: the loss of the rows on both sides of the bin, and the least cost of each of its classes.
   With many classes, split/many_classes/bin_costs.sql has summed those costs. #}
{% macro class_by_class(loss, unit_cost, bin, before, after) -%}
{{ loss(before) }} + {{ loss(after) }}
{%- for own in bin.classes %}

  + {{ class_cost(unit_cost, own, before, before.classes[loop.index0], after, after.classes[loop.index0], bin.w) }}
{%- else %} + bin_cost{% endfor %}
{%- endmacro %}
