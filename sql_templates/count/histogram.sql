{#- In: `sources`, the rows for each of some `columns` of bins or category codes, by feature.
    Out: their cells, with the sums `names`, and for each class if `by_class`.
    A GROUP BY on a few small integers is counted in an array. Where that would be mostly empty (`sparse`), a DOUBLE
    makes DuckDB hash instead. -#}
{% import "count/sums.sql" as sums %}
{% set group = "slot" if is_packed else "node, y" if by_class else "node" %}
{% set named = "%d + slot // %d AS node, slot %% %d AS y" | format(nodes[0], stats.n_classes, stats.n_classes) if is_packed else group %}
{% for f, column in columns.items() %}
{% set key = "CAST(" ~ column ~ " AS DOUBLE)" if f in sparse else column %}
SELECT {{ named }}, {{ f }} AS f, CAST({{ key }} AS INTEGER) AS v, {{ sums.of_rows(stats, names) }}
FROM {{ sources[f] }} GROUP BY {{ group }}, {{ key }}
{{ "UNION ALL" if not loop.last }}
{% endfor %}
