{#- In: `sequences` and their `totals`. Out: each cell with the next value, and the sums up to its own (upto_).

    DuckDB streams a window without partitions, which is several times faster than computing one with them. So all
    sequences are sorted into one, and each ends with a row that takes its totals away again. The sums are exact,
    so they come back to 0. Each running sum is costly, so whole counts below `base` go two to a double. -#}
{% set base = 2 ** 26 %}
{% set in_lane = "(pair + pair // %d) %% %d = %d" | format(level.stride, n_lanes, lane) if n_lanes > 1 else "" %}
{% set ends = [in_lane, "variant = 0" if adds_variants else ""] | select | list %}
{% set groups = stats.running | batch(2 if level.matrix.has_whole_counts and level.matrix.n_rows < base else 1) | list %}
SELECT *
{% for low, high in groups | selectattr("1", "defined") %}
  , floor({{ low }}_{{ high }} / {{ base }}) AS upto_{{ high }}, {{ low }}_{{ high }} - upto_{{ high }} * {{ base }} AS upto_{{ low }}
{% endfor %}
FROM (
  SELECT *, lead(v) OVER () AS next_v
{% for names in groups %}
    , sum({{ names | join(" + " ~ base ~ " * ") }}) OVER (ROWS UNBOUNDED PRECEDING) AS {{ "upto_" if names | length == 1 }}{{ names | join("_") }}
{% endfor %}
  FROM (
    SELECT {{ keys }}, v, {{ (stats.running + extra) | join(", ") }} FROM sequences{{ " WHERE " ~ in_lane if in_lane }}
    UNION ALL
    SELECT {{ keys }}, NULL{% for c in stats.running %}, -t_{{ c }}{% endfor %}{{ ", NULL" * extra | length }} FROM totals{{ " WHERE " ~ ends | join(" AND ") if ends }}
    ORDER BY {{ keys | ascending }}, v ASC NULLS LAST
  )
)
WHERE CASE WHEN next_v < v THEN error('DuckDB did not keep the order of sorted rows') ELSE v IS NOT NULL END
