{#- Spark's spelling of split/running.sql. A window without partitions would run on one core. -#}
{% set order = "PARTITION BY " ~ keys ~ " ORDER BY v" %}
SELECT {{ keys }}, v, {{ (stats.running + extra) | join(", ") }}, lead(v) OVER ({{ order }}) AS next_v
  {%- for c in stats.running %}, sum({{ c }}) OVER ({{ order }} ROWS UNBOUNDED PRECEDING) AS upto_{{ c }}{% endfor %}

FROM sequences
WHERE v IS NOT NULL
