{#- The log loss of two classes. `y` is 1 for the positive class, and the score is its log odds. -#}
{% macro probability(score) %}(1 / (1 + exp(least(700e0, -({{ score }}))))){% endmacro %}
{% macro loss(y, score) %}-ln(greatest(1e-15, {{ probability("(2 * " ~ y ~ " - 1) * " ~ score) }})){% endmacro %}
{% macro gradient(y, score) %}({{ probability(score) }} - {{ y }}){% endmacro %}
{% macro hessian(y, score) %}{{ probability(score) }} * (1 - {{ probability(score) }}){% endmacro %}
