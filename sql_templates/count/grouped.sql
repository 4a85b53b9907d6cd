{#- In: `feature_values`. Out: a cell for each different value. -#}
{% import "count/sums.sql" as sums %}
SELECT {{ stats.keys("node, f, v") }}, {{ sums.of_rows(stats, stats.cell) }}
FROM feature_values
GROUP BY {{ stats.keys("node, f, v") }}
