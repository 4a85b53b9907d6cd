{#- Half the Poisson deviance of a count y whose mean is exp(s):  y ln(y / mean) - y + mean. -#}

{% macro predicted(source) -%}
(SELECT *, exp(greatest(-700e0, least(700e0, s0))) / {{ scale | literal }} AS mean, y / {{ scale | literal }} AS seen FROM {{ source }}) AS predicted
{%- endmacro %}

{% macro row_loss() %}seen * (ln(seen + 1e-300) - ln(mean + 1e-300)) - seen + mean{% endmacro %}

{% macro slope(k) %}mean - seen{% endmacro %}

{% macro curvature(k) %}mean{% endmacro %}

{% macro figure() %}(mean - seen) * (mean - seen){% endmacro %}
