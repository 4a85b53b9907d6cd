{#- In: the `draws`, the `pool` that holds their cells, the `open` nodes and, unless each may try every feature, the
    `offers` (node, f). Out: the sums of the drawn rows in each cell of each open node. -#}
{% import "engine.sql" as engine %}
SELECT node, cell{% for sum in sums %}, sum({{ sum }}) AS {{ sum }}{% endfor %}

FROM (
  SELECT d.node{% for sum in sums %}, d.{{ sum }}{% endfor %}, {{ engine.element("p.cells", "o.f + 1") if offers else engine.each("p.cells") }} AS cell
  FROM {{ draws }} AS d
  JOIN {{ offers or open }} AS o ON o.node = d.node
  JOIN {{ pool }} AS p ON p.i = d.i
  WHERE d.w > 0
) AS spread
GROUP BY node, cell
