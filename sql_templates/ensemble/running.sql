{#- In: the `ordered` cells. Out: for each, the sums up to it, the next place, and the sums of the missing values. -#}
SELECT node, f, place, lead(place) OVER (PARTITION BY node, f ORDER BY place, cell) AS next_place{{ ", low, high" if directions }}
{% for sum in sums %}
  , all_{{ sum }}, sum({{ sum }}) OVER so_far AS upto_{{ sum }}
{% if cells.has_missing %}
  , first_value(CASE WHEN place = -1e300 THEN {{ sum }} ELSE 0e0 END) OVER so_far AS missing_{{ sum }}
{% endif %}
{% endfor %}
FROM ordered
WINDOW so_far AS (PARTITION BY node, f ORDER BY place, cell ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)
