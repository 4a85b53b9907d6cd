{#- The log loss of many classes, one class at a time. `y` is 1 for the row's own class, and the scores are kept
    normalised, so that each is the logarithm of a probability. -#}
{% macro loss(y, score) %}{{ y }} * least(35e0, -{{ score }}){% endmacro %}
{% macro gradient(y, score) %}(exp({{ score }}) - {{ y }}){% endmacro %}

{# All scores step at once, and only their differences count: Friedman's factor K / (K - 1) allows for that. #}
{% macro hessian(y, score) %}{{ (n_scores / ((n_scores - 1) or 1)) | literal }} * exp({{ score }}) * abs(1 - exp({{ score }})){% endmacro %}
