{#- The pinball loss: an answer that is too low costs `quantile` for each unit, and one too high costs the rest.
    It has no curvature, so its slopes only choose the splits, and each leaf then takes the quantile of its residuals. -#}

{% macro predicted(source) %}(SELECT *, (s0 - y) / {{ scale | literal }} AS error FROM {{ source }}) AS predicted{% endmacro %}

{% macro row_loss() %}error * {{ slope(0) }}{% endmacro %}

{% macro slope(k) %}CASE WHEN error > 0 THEN {{ (1 - quantile) | literal }} WHEN error < 0 THEN {{ (0 - quantile) | literal }} ELSE 0e0 END{% endmacro %}

{% macro curvature(k) %}1e0{% endmacro %}

{% macro figure() %}error * error{% endmacro %}
