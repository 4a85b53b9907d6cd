{#- In: `open_cells`, the `histogram`, and the `runs` of closed bins (pair, first_bin, last_bin, v) around the open
    ones. Bin -1 is the missing values. Out: the open cells, and one cell for each run. -#}
{% import "count/sums.sql" as sums %}
{% import "split/pairs.sql" as pairs %}
SELECT * FROM open_cells
UNION ALL
SELECT {{ stats.keys("node, f, CAST(r.v AS " ~ key.shared_type ~ ") AS v") }}, {{ sums.of_cells(names) }}
FROM {{ histogram }} AS h
JOIN {{ runs }} AS r ON pair = {{ pairs.number(level) }} AND coalesce(h.v, -1) >= first_bin AND coalesce(h.v, -1) < last_bin + 1
GROUP BY {{ stats.keys("node, f, r.v") }}
