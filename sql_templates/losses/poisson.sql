{#- Half the Poisson deviance of a count y whose mean is exp(score):  y ln(y / mean) - y + mean. -#}
{% macro mean(score) %}exp(greatest(-700e0, least(30e0, {{ score }}))){% endmacro %}
{% macro loss(y, score) %}({{ y }} * (ln({{ y }} + 1e-300) - {{ score }}) - {{ y }} + {{ mean(score) }}){% endmacro %}
{% macro gradient(y, score) %}({{ mean(score) }} - {{ y }}){% endmacro %}
{% macro hessian(y, score) %}{{ mean(score) }}{% endmacro %}
