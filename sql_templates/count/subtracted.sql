{#- In: the `counted` cells of some `features`, those of the level above (`parents`), and `families` (node, derived,
    sign, shift). Out: those cells, and by histogram subtraction each derived node's: its parent's less its siblings'. -#}
{% import "count/sums.sql" as sums %}
SELECT * FROM counted
UNION ALL
SELECT * FROM (
  SELECT {{ stats.keys("derived AS node") }}, f, v
    {%- for name in stats.bin %}, sum(sign * {{ sums.recentred(name) }}) AS {{ name }}{% endfor %}

  FROM (
    SELECT * FROM {{ parents }} WHERE f BETWEEN {{ features | min }} AND {{ features | max }}
    UNION ALL
    SELECT * FROM counted
  ) AS members JOIN {{ families }} USING (node)
  GROUP BY derived, {{ stats.keys("f, v") }}
) AS differences
WHERE {{ stats.cell_weight }} > 0
