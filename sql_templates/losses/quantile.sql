{#- The pinball loss: an answer that is too low costs `quantile` for each unit, and one too high costs the rest.
    It has no hessian, so its gradients only choose the splits, and each leaf then takes the quantile of its residuals. -#}
{% macro loss(y, score) %}({{ score }} - {{ y }}) * {{ gradient(y, score) }}{% endmacro %}
{% macro gradient(y, score) -%}
CASE WHEN {{ score }} > {{ y }} THEN {{ (1 - quantile) | literal }} WHEN {{ score }} < {{ y }} THEN {{ (0 - quantile) | literal }} ELSE 0e0 END
{%- endmacro %}
{% macro hessian(y, score) %}1e0{% endmacro %}
