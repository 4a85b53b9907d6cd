{#- In: `feature_values`. Out: a cell for each different value, with the sums `names`. -#}
{% import "count/sums.sql" as sums %}
SELECT {{ stats.keys("node, f, v") }}, {{ sums.of_rows(stats, names) }}
FROM feature_values
GROUP BY {{ stats.keys("node, f, v") }}
