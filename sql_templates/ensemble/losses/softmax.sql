{#- The log loss of many classes, -ln p(y), where p(k) = exp(s_k) / Σ exp(s). -#}

{% macro predicted(source) -%}
(SELECT *, {{ range(n_scores) | sum_of("e{0}") }} AS odds FROM (
  SELECT *{% for k in range(n_scores) %}, exp(s{{ k }} - top) AS e{{ k }}{% endfor %}

  FROM (SELECT *, greatest(s0{% for k in range(n_scores) %}, s{{ k }}{% endfor %}) AS top FROM {{ source }}) AS topped
) AS raised) AS predicted
{%- endmacro %}

{% macro row_loss() -%}
-ln(greatest(1e-15, CASE y{% for k in range(n_scores) %} WHEN {{ k }} THEN e{{ k }}{% endfor %} ELSE 0e0 END / odds))
{%- endmacro %}

{% macro slope(k) %}e{{ k }} / odds - CAST(y = {{ k }} AS INTEGER){% endmacro %}

{# All scores step at once, and only their differences count: Friedman's factor K / (K - 1) allows for that. #}
{% macro curvature(k) %}{{ (n_scores / ((n_scores - 1) or 1)) | literal }} * e{{ k }} / odds * (1 - e{{ k }} / odds){% endmacro %}

{% macro figure() %}CAST(y = CASE top{% for k in range(n_scores) %} WHEN s{{ k }} THEN {{ k }}{% endfor %} END AS INTEGER){% endmacro %}
