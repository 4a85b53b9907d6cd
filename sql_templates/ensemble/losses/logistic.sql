{#- The log loss of two classes, -ln p(y), where the second has the probability p = 1 / (1 + exp(-s)). -#}

{% macro predicted(source) %}(SELECT *, 1 / (1 + exp(least(700e0, -s0))) AS p FROM {{ source }}) AS predicted{% endmacro %}

{% macro row_loss() %}-ln(greatest(1e-15, CASE y WHEN 0 THEN 1 - p WHEN 1 THEN p ELSE 0e0 END)){% endmacro %}

{% macro slope(k) %}p - y{% endmacro %}

{% macro curvature(k) %}p * (1 - p){% endmacro %}

{% macro figure() %}CAST(y = CAST(s0 > 0 AS INTEGER) AS INTEGER){% endmacro %}
