{#- What boosting's statements share about a row of the binned table. Import it with context. -#}
{% import loss as formulas with context %}
{% from "histogram/cells.sql" import whole_weight %}

{# The target as the loss sees it, for the score `k`. #}
{% macro target(label, k) -%}
{% if link in ("logistic", "softmax") %}CASE WHEN {{ label }} = {{ positive if link == "logistic" else k }} THEN 1e0 ELSE 0e0 END
{%- else %}(({{ label }} - {{ centre | literal }}) / {{ scale | literal }}){% endif %}
{%- endmacro %}

{# The `binned` rows with `steepness`: the size of the weighted gradient under the first fit's `stored` scores. #}
{% macro with_steepness(binned, stored) -%}
{% if link == "softmax" %}
(SELECT *, {{ whole_weight("w", "y", factors, unit) }} * abs({{ formulas.gradient("1", "own_score - log_total0") }}) AS steepness FROM (
  SELECT *, CASE y{% for name in stored[0] %} WHEN {{ loop.index0 }} THEN {{ name }}{% endfor %} ELSE top0 END AS own_score
  {%- for names in stored %}, top{{ loop.index0 }} + ln({{ names | sum_of("exp({0} - top" ~ loop.index0 ~ ")") }}) AS log_total{{ loop.index0 }}{% endfor %}

  FROM (SELECT *{% for names in stored %}, greatest({{ names[0] }}, {{ names | join(", ") }}) AS top{{ loop.index0 }}{% endfor %} FROM {{ binned }}) AS with_top
) AS normalised)
{%- else %}
(SELECT *, {{ whole_weight("w", "y", factors, unit) }} * abs({{ formulas.gradient(target("y", 0), stored[0][0]) }}) AS steepness FROM {{ binned }})
{%- endif %}
{%- endmacro %}
