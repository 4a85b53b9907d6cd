{#- In: `sources`, the rows for each of some `columns` of bins or category codes, by feature.
    Out: their cells, with the sums `names`, and for each class if `by_class`.
    A GROUP BY on a few small integers is counted in an array. Where that would be mostly empty (`sparse`), a DOUBLE
    makes DuckDB hash instead. -#}
{% import "count/sums.sql" as sums %}
{% for f, column in columns.items() %}
{% set key = "CAST(" ~ column ~ " AS DOUBLE)" if f in sparse else column %}
SELECT node, {{ f }} AS f, CAST({{ key }} AS INTEGER) AS v, {{ "y, " if by_class }}{{ sums.of_rows(stats, names) }}
FROM {{ sources[f] }} GROUP BY node, {{ "y, " if by_class }}{{ key }}
{{ "UNION ALL" if not loop.last }}
{% endfor %}
