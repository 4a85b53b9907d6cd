{#- Spark's spelling of ensemble/running.sql. A window without partitions would run on one core. -#}
{% set order = "PARTITION BY sequence ORDER BY place, cell" %}
SELECT sequence, place, lead(place) OVER ({{ order }}) AS next_place
  {%- for sum in sums %}, sum({{ sum }}) OVER ({{ order }} ROWS UNBOUNDED PRECEDING) AS upto_{{ sum }}{% endfor %}

FROM ordered
