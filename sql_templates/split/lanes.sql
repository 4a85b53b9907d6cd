{#- In: `lanes`, the same query for each of some shares of the work. Out: all their rows.
    One thread takes a stream of running sums from end to end, so there is a stream for each thread. DuckDB would run
    the arms of a union in turn, but it fills materialised steps side by side. -#}
{% for select in lanes %}
(WITH lane AS MATERIALIZED (
{{ select }}
) SELECT * FROM lane)
{{ "UNION ALL" if not loop.last }}
{% endfor %}
