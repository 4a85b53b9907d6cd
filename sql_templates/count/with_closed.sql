{#- In: `open_cells`, the `histogram`, and the `runs` of closed bins (pair, first_bin, last_bin, low) around the open
    ones. Bin -1 is the missing values. Out: the open cells, and one cell for each run, at its least value. -#}
{% import "count/sums.sql" as sums %}
{% import "split/pairs.sql" as pairs %}
SELECT * FROM open_cells
UNION ALL
SELECT {{ stats.keys("node, f, CAST(low AS " ~ key_type ~ ") AS v") }}, {{ sums.of_cells(stats.cell) }}
FROM {{ histogram }}
JOIN {{ runs }} ON pair = {{ pairs.number(level) }} AND coalesce(v, -1) BETWEEN first_bin AND last_bin
GROUP BY {{ stats.keys("node, f, low") }}
