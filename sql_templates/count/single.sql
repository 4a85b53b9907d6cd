{#- In: `feature_values`, of which few repeat. Out: a cell for each row, which spares the grouping. -#}
{% import "count/sums.sql" as sums %}
SELECT {{ stats.keys("node, f, v") }}{% for name in names %}, {{ sums.term(stats, name) }} AS {{ name }}{% endfor %}

FROM feature_values
