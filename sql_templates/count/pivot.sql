{#- In: `by_class`, cells with a weight for each class. Out: the same with a column for each class. -#}
SELECT node, f, v
  {%- for c in stats.classes %}, sum(CASE WHEN y = {{ loop.index0 }} THEN w ELSE 0 END) AS {{ c }}{% endfor %}
  {{- ", sum(n) AS n" if stats.counts_rows }}
FROM by_class
GROUP BY node, f, v
