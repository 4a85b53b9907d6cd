{#- Which splits are allowed, and how they are measured, for all but C4.5. `size` is a weight or a count of rows,
    whichever `min_leaf` is. -#}
{% import "criteria/terms.sql" as terms %}

{# The least size of a branch among the rows that have the value. Those that lack it will join every branch. #}
{% macro min_side(total, is_ordered) %}min_leaf * (1 - 1e-9) * {{ total.size }} / size{% endmacro %}

{% macro may_cut_between(low, high, total) %}{{ high }} > {{ low }}{% endmacro %}

{% macro may_branch(total) %}n_branches > 1 AND smallest >= {{ min_side(total, false) }}{% endmacro %}

{# What is taken off |D| times the gain of the best of `n_cuts` thresholds. #}
{% macro penalty(n_cuts) %}0{% endmacro %}

{# The entropy of the branches' weights. #}
{% macro split_info(total) %}({{ terms.xlogx(total.w) }} - branch_logs) / {{ terms.nonzero(total.w) }}{% endmacro %}
